"""The surface of a mesh's material, without the faces that its shells bury in each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Floats, unit
from viewer.kernels.connectivity.areas import triangle_areas
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.kernels.solids.exposure import CROSSING_QUERY, exposed_parts
from viewer.kernels.solids.winding import winding_query
from viewer.kernels.workers import share
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.integrals import Integrals, integrals_of
from viewer.scene.solids.solid import is_inside, shell_bvh, solid_of

_MOST_SEARCHED = 250_000
"""Searching a larger single shell takes seconds, so it is done only if a sample shows a buried face."""
_SAMPLES = 50_000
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
    if not len(solid.triangles):
        return whole
    if solid.is_single_shell and len(solid.triangles) > _MOST_SEARCHED and not _sample_is_buried(mesh):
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


def _sample_is_buried(mesh: Mesh) -> bool:
    """Whether material lies before any of some points that are spread evenly by area over the solid."""
    solid, random = solid_of(mesh), np.random.default_rng(0)
    areas = np.cumsum(triangle_areas(mesh.vertices, solid.triangles, solid.tolerance))
    rows = np.searchsorted(areas, (np.arange(_SAMPLES) + random.random(_SAMPLES)) * (areas[-1] / _SAMPLES))
    corners = mesh.vertices[solid.triangles.take(rows, axis=0, mode="clip")].astype(np.float64)
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    # Clear of the edges, where a step along the normal may cross the next face of a hollow.
    weights = 0.02 + 0.94 * random.dirichlet(np.ones(3), _SAMPLES)
    points = np.einsum("ij,ijk->ik", weights, corners) + 0.01 * solid.tolerance * normals
    return bool(is_inside(mesh, points).any())
