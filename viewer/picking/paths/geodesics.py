"""The shortest path between two points of one mesh."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, Triple
from viewer.geometry.polylines import length_of
from viewer.kernels.geodesics.heap import new_heap
from viewer.kernels.geodesics.marching import marched_distances
from viewer.kernels.geodesics.surface import GeodesicMesh, corridor_around, vertex_fans
from viewer.kernels.geodesics.windows import WINDOW, PathQuery, shortest_path
from viewer.scene.connectivity.adjacency import UNUSED, adjacency_of
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

# The windows of an exact search grow faster than the triangles that it covers, so it has a budget.
_EXACT_WINDOWS, _GUIDED_WINDOWS = 300_000, 300_000
_WEIGHTS = (1.004, 1.03, 1.2, 3.0)
"""Of the estimates in weighted A* (Pohl 1970). Each is tried if the one before floods its budget."""
_CORRIDOR_RINGS, _MOST_REFINEMENTS, _LEAST_GAIN = 4, 12, 1e-6
_NO_ESTIMATES = np.empty(0)


def geodesic(
    mesh: Mesh, vertices: Floats, triangles: tuple[int, int], start: Triple, end: Triple
) -> Floats | None:
    """The points (k, 3) of the path between points in two triangles, or None if nothing joins them.

    `vertices` stand in for the mesh's own, so that lengths are those of the world.
    """
    adjacency = adjacency_of(mesh)
    usable, fan_starts, fans = _fans(mesh)
    first, last = (int(adjacency.originals[triangle]) for triangle in triangles)
    if first == last:
        return np.array([start, end])
    if not (usable[first] and usable[last]):
        return None
    surface = GeodesicMesh(
        vertices,
        adjacency.triangles.ravel(),
        adjacency.radial.ravel(),
        adjacency.twins.ravel(),
        usable,
        fan_starts,
        fans,
    )
    query = PathQuery(first, start, last, end, _NO_ESTIMATES)
    points, _, is_complete = _search(surface, query, _EXACT_WINDOWS)
    if not is_complete:
        points = _guided(surface, query)
    return points[::-1] if len(points) else None


def _search(surface: GeodesicMesh, query: PathQuery, budget: int) -> tuple[Floats, Ints, bool]:
    return shortest_path(surface, query, np.empty(budget, WINDOW), new_heap(budget))


def _guided(surface: GeodesicMesh, query: PathQuery) -> Floats:
    """The same search, led by marched distances to the end, and then refined."""
    heap = new_heap(2 * len(surface.corners))
    estimates = marched_distances(surface, query.end_triangle, query.end, query.start_triangle, heap)
    if len(estimates) == 0:
        return np.empty((0, 3))
    for weight in _WEIGHTS:
        points, beside, _ = _search(surface, query._replace(estimates=weight * estimates), _GUIDED_WINDOWS)
        if len(points):
            return _refined(surface, query, points, beside)
    raise ValueError("The path crosses too many triangles; measure it in shorter stretches")


def _refined(surface: GeodesicMesh, query: PathQuery, points: Floats, beside: Ints) -> Floats:
    """Search exactly in a corridor around the path, until that no longer shortens it."""
    rings = _CORRIDOR_RINGS
    for _ in range(_MOST_REFINEMENTS):
        corridor = surface._replace(usable=corridor_around(surface, beside, rings))
        found, found_beside, is_complete = _search(corridor, query, _GUIDED_WINDOWS)
        if not is_complete and rings > 1:
            rings //= 2
            continue
        gain = 1 - length_of(found) / length_of(points) if len(found) else 0
        if gain > 0:
            points, beside = found, found_beside
        if gain < _LEAST_GAIN:
            break
    return points


@per_geometry
def _fans(mesh: Mesh) -> tuple[Bools, Ints, Ints]:
    """Which triangles a path may cross, and those around each vertex."""
    adjacency = adjacency_of(mesh)
    usable = adjacency.radial[:, 0] != UNUSED
    usable[adjacency.copies] = False
    return usable, *vertex_fans(adjacency.triangles.ravel(), usable, len(mesh.vertices))
