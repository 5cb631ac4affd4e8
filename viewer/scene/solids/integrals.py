"""Areas, volumes and centroids of sets of triangles."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.kernels.solids.integrals import AREA, AREA_MOMENT, VOLUME, VOLUME_MOMENT, integrate


class Integrals(NamedTuple):
    """A row for each label. Volumes are signed, and are those of the cones from the origin."""

    area: Floats
    volume: Floats
    area_moment: Floats
    volume_moment: Floats


def integrals_of(
    vertices: Floats,
    triangles: Ints,
    weights: ArrayLike,
    origin: ArrayLike,
    labels: Ints | None = None,
    linear: Floats | None = None,
) -> Integrals:
    """About `origin`, after a `linear` map. Each triangle counts by its weight, which may flip it."""
    labels = np.zeros(len(triangles), np.int32) if labels is None else np.array(labels, np.int32)
    mesh = triangle_record(vertices, triangles)
    sums = integrate(
        address_of(mesh),
        np.full(len(triangles), weights, np.float64),
        labels,
        int(labels.max(initial=0)) + 1,
        np.array(origin, np.float64),
        np.eye(3) if linear is None else np.array(linear, np.float64, order="C"),
    )
    return Integrals(
        sums[:, AREA], sums[:, VOLUME], sums[:, AREA_MOMENT:VOLUME_MOMENT], sums[:, VOLUME_MOMENT:]
    )


def triangle_record(vertices: Floats, triangles: Ints) -> NDArray[Any]:
    """A Blas with no BVH, through which one compiled kernel reads float32 and float64 alike."""
    assert triangles.dtype == np.int32 and triangles.flags.c_contiguous and vertices.flags.c_contiguous
    return one_record(
        BLAS,
        vertices=address_of(vertices),
        vertex_bytes=3 * vertices.itemsize,
        elements=address_of(triangles),
        corners=3,
        count=len(triangles),
    )
