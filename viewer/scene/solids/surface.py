"""The surface of a mesh's material, without the faces that its shells bury in each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Floats
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.kernels.solids.exposure import CROSSING_QUERY, exposed_parts
from viewer.kernels.solids.winding import winding_query
from viewer.kernels.workers import share
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.integrals import Integrals, integrals_of
from viewer.scene.solids.solid import shell_bvh, solid_of

MOST_SELF_TESTED = 250_000
"""A single shell of more triangles is taken not to pass through itself: the search would take seconds."""
_TRIANGLES_A_JOB = 8192


class _Exposed(NamedTuple):
    weights: Floats | float
    """Of the solid's triangles: 0 for one that is buried or split."""
    fragments: Floats
    """Three corners and a weight (k, 10) for each exposed part of those that are split."""


def solid_integrals(mesh: Mesh, origin: Floats, linear: Floats | None = None) -> Integrals:
    """Of what is inside the mesh, in one row."""
    weights, fragments = _exposed(mesh)
    whole = integrals_of(mesh.vertices, solid_of(mesh).triangles, weights, origin, linear=linear)
    if not len(fragments):
        return whole
    corners = fragments[:, :9].reshape(-1, 3).copy()
    triangles = np.arange(len(corners), dtype=np.int32).reshape(-1, 3)
    parts = integrals_of(corners, triangles, fragments[:, 9], origin, linear=linear)
    return Integrals(*map(np.add, whole, parts))


@per_geometry
def _exposed(mesh: Mesh) -> _Exposed:
    solid, whole = solid_of(mesh), _Exposed(1.0, np.empty((0, 10)))
    if not len(solid.triangles) or (solid.is_single_shell and len(solid.triangles) > MOST_SELF_TESTED):
        return whole
    bvh, weights = shell_bvh(mesh), np.empty(len(solid.triangles))
    fragments = [np.empty((0, 10))] * -(-len(weights) // _TRIANGLES_A_JOB)

    def work(jobs: Iterator[int]) -> None:
        (windings, _stack), segments = winding_query(bvh), np.empty((len(weights) + 1, 4))
        query = one_record(
            CROSSING_QUERY, limit=solid.tolerance, blas=address_of(bvh.blases), segments=address_of(segments)
        )
        for job in jobs:
            first = job * _TRIANGLES_A_JOB
            run = weights[first : first + _TRIANGLES_A_JOB]
            fragments[job] = exposed_parts(address_of(query), address_of(windings), first, run)

    share(len(fragments), work, lambda done: progress.report("Joining shells", done))
    exposed = _Exposed(weights, np.concatenate(fragments))
    return whole if solid.is_single_shell and not len(exposed.fragments) else exposed
