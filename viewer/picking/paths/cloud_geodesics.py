"""The shortest path over the surface that a point cloud samples.

The shortest path through the graph of nearest neighbours zigzags, and is some percent too long. It is pulled
taut on planes fitted to the points around it (Ruggeri et al. 2006, "Approximating Geodesics on Point Set
Surfaces").
"""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, Triple, unit
from viewer.geometry.cloud_normals import local_planes
from viewer.geometry.polylines import evenly_spaced, length_of
from viewer.geometry.transforms import transform_points
from viewer.kernels.clouds.graph import incoming_links, search_route
from viewer.kernels.geodesics.heap import new_heap
from viewer.picking.features.graphs import PointGraph
from viewer.picking.patches.clouds import cloud_links
from viewer.progress import report
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

_NEIGHBOURS = 16
"""Of a fitted plane. More would smooth more noise, and round more of an edge."""
_OFF_CENTRE = 0.6
"""Of their radius. A place farther than this from its neighbours' centre is past the cloud's border."""
_MOST_STEPS = 200
_PATIENCE, _LEAST_GAIN = 6, 1e-5
"""It ends after this many steps in a row that shorten it by less than this share."""


def cloud_geodesic(
    mesh: Mesh, world_from_object: Floats, rows: tuple[int, int], start: Triple, end: Triple
) -> Floats | None:
    """The world points (k, 3) of the path between two of the mesh's points, or None if nothing joins them."""
    nodes, places, _ = cloud_links(mesh)
    if len(places) <= _NEIGHBOURS:
        raise ValueError("The cloud has too few points to show a surface")
    first, last = nodes[list(rows)].tolist()
    places = transform_points(world_from_object, places)
    route = None if min(first, last) < 0 else _route(mesh, places, first, last)
    if route is None:
        return None
    if len(route) <= 3:
        return np.array([start, end])
    surface = _SampledSurface(PointGraph(mesh), places, np.linalg.pinv(world_from_object))
    path, count = np.vstack([start, places[route[1:-1]], end]), max(len(route) * 2 // 3, 3)
    best, idle_steps = None, 0
    for _ in range(_MOST_STEPS):
        report("Straightening the path")
        path = evenly_spaced(path, count, closed=False)
        path[1:-1], normals, radii, inwards = surface.project(path[1:-1])
        is_shorter = best is None or length_of(path) < (1 - _LEAST_GAIN) * length_of(best)
        best, idle_steps = (path.copy(), 0) if is_shorter else (best, idle_steps + 1)
        if idle_steps == _PATIENCE:
            break
        # A border holds the path for as long as the path pulls against it.
        is_held = np.einsum("ij,ij->i", np.diff(path, 2, axis=0), inwards) < 0
        path[1:-1] += _straightening(path, normals, radii, is_held)
    return best


def _route(mesh: Mesh, places: Floats, first: int, last: int) -> Ints | None:
    report("Searching for the path")
    neighbours = cloud_links(mesh).neighbours
    heap = new_heap(2 * neighbours.size + 1)  # Pages that stay unused cost no memory.
    before = search_route(places, neighbours, *_incoming_links(mesh), last, first, heap)
    if before[first] < 0:
        return None
    route = [first]
    while route[-1] != last:
        route.append(before[route[-1]])
    return np.array(route)


@per_geometry
def _incoming_links(mesh: Mesh) -> tuple[Ints, Ints]:
    return incoming_links(cloud_links(mesh).neighbours)


class _SampledSurface:
    def __init__(self, graph: PointGraph, places: Floats, object_from_world: Floats) -> None:
        self._graph, self._places, self._object_from_world = graph, places, object_from_world

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The nearest places on it, their normals, the radii of their neighbourhoods, and the moves that
        brought those past a border back in."""
        local = transform_points(self._object_from_world, points)
        nodes = self._graph.nodes_around(local, _NEIGHBOURS)
        around, (centres, normals) = self._places[nodes], local_planes(self._places, nodes)
        radii = np.sqrt(2 * np.square(around - centres[:, None]).sum(axis=2).mean(axis=1))
        offsets = points - centres
        offsets -= normals * np.einsum("ij,ij->i", offsets, normals)[:, None]
        beyond = np.maximum(np.linalg.norm(offsets, axis=1) - _OFF_CENTRE * radii, 0)
        inwards = unit(offsets) * -beyond[:, None]
        return centres + offsets + inwards, normals, radii, inwards


def _straightening(path: Floats, normals: Floats, radii: Floats, is_held: Bools) -> Floats:
    """The sideways moves within the planes that make the sum of the squared steps least, cut to the planes'
    reach. The system is tridiagonal, so a long bend goes as fast as a short one."""
    from scipy.linalg import solve_banded

    sideways = unit(np.cross(normals, path[2:] - path[:-2])) * ~is_held[:, None]
    couplings = -np.einsum("ij,ij->i", sideways[:-1], sideways[1:])
    bands = np.array([np.append(0, couplings), np.full(len(sideways), 2.0), np.append(couplings, 0)])
    moves = solve_banded((1, 1), bands, np.einsum("ij,ij->i", np.diff(path, 2, axis=0), sideways))
    return sideways * moves.clip(-radii / 2, radii / 2)[:, None]
