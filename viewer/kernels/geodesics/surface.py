"""The mesh as the geodesic kernels see it, and the unfolding of its triangles into a plane."""

import math
from typing import NamedTuple

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int

ROUNDING = 1e-12


class GeodesicMesh(NamedTuple):
    vertices: np.ndarray
    """float64 (n, 3)."""
    corners: np.ndarray
    """The welded vertex at which each half-edge starts (3m,)."""
    radial: np.ndarray
    """The next half-edge around the same edge (3m,)."""
    twins: np.ndarray
    """The only other half-edge of the same edge (3m,), or a negative number."""
    usable: np.ndarray
    """Whether each triangle may be crossed."""
    fan_starts: np.ndarray
    """Where each vertex's half-edges begin in `fans` (n + 1,)."""
    fans: np.ndarray
    """The half-edges that leave each vertex in turn."""


@compiled
def vertex_fans(corners: np.ndarray, usable: np.ndarray, vertex_count: Int) -> tuple[np.ndarray, np.ndarray]:
    """`fan_starts` and `fans` over the usable triangles, by a counting sort."""
    starts = np.zeros(vertex_count + 2, np.int32)
    for half_edge in range(len(corners)):
        if usable[half_edge // 3]:
            starts[corners[half_edge] + 2] += 1
    for vertex in range(vertex_count):
        starts[vertex + 2] += starts[vertex + 1]
    fans = np.empty(starts[-1], np.int32)
    for half_edge in range(len(corners)):
        if usable[half_edge // 3]:
            fans[starts[corners[half_edge] + 1]] = half_edge
            starts[corners[half_edge] + 1] += 1
    return starts[:-1], fans


@compiled
def corridor_around(mesh: GeodesicMesh, vertices: np.ndarray, rings: Int) -> np.ndarray:
    """A mask of the triangles within a number of rings of some vertices."""
    mask, seen = np.zeros(len(mesh.usable), np.bool_), np.zeros(len(mesh.vertices), np.bool_)
    front = list(vertices)
    for _ in range(rings):
        reached = front[:0]
        for vertex in front:
            for leaving in mesh.fans[mesh.fan_starts[vertex] : mesh.fan_starts[vertex + 1]]:
                mask[leaving // 3] = True
                for neighbour in (mesh.corners[next_of(leaving)], mesh.corners[next_of(next_of(leaving))]):
                    if not seen[neighbour]:
                        seen[neighbour] = True
                        reached.append(np.int64(neighbour))
        front = reached
    return mask


@inlined
def next_of(half_edge: Int) -> Int:
    return half_edge - 2 if half_edge % 3 == 2 else half_edge + 1


@inlined
def position(vertices: np.ndarray, vertex: Int) -> tuple[float, float, float]:
    return vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2]


@inlined
def norm(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inlined
def separation(a: tuple, b: tuple) -> float:
    return math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)


@inlined
def unfolded(a: tuple, b: tuple, length: float, point: tuple) -> tuple[float, float]:
    """How far a point lies along the edge from a to b, and how far from its line."""
    ux, uy, uz = (b[0] - a[0]) / length, (b[1] - a[1]) / length, (b[2] - a[2]) / length
    x, y, z = point[0] - a[0], point[1] - a[1], point[2] - a[2]
    along = x * ux + y * uy + z * uz
    return along, separation((x, y, z), (along * ux, along * uy, along * uz))


@inlined
def crossing(source_x: float, depth: float, x: float, y: float) -> float:
    """Where the line from (source_x, -depth) to (x, y) meets the x axis."""
    return source_x + (x - source_x) * depth / (depth + y) if depth + y > 0 else x


@inlined
def far_side(mesh: GeodesicMesh, vertex: Int, spoke: Int) -> tuple[Int, Int, Int]:
    """In the triangle of a half-edge at a vertex: that half-edge's other end, the side opposite the vertex,
    and the triangle's other half-edge at the vertex. The triangle may wind either way."""
    following = next_of(spoke)
    if mesh.corners[spoke] == vertex:
        return np.int64(mesh.corners[following]), following, next_of(following)
    return np.int64(mesh.corners[spoke]), next_of(following), following


@inlined
def facing(mesh: GeodesicMesh, source: tuple, side: Int, origin: Int) -> tuple[float, float, float]:
    """A side's length, and where a source lies along it from its vertex `origin`, and how far off it."""
    other = mesh.corners[side] + mesh.corners[next_of(side)] - origin
    a, b = position(mesh.vertices, origin), position(mesh.vertices, other)
    length = separation(a, b)
    x, depth = unfolded(a, b, length, source)
    return length, x, max(depth, ROUNDING * length)


@inlined
def angle_around(mesh: GeodesicMesh, vertex: Int, first_spoke: Int) -> float:
    """The sum of the angles at a vertex. Infinite unless its triangles are usable and make one closed fan."""
    here, spoke, total = position(mesh.vertices, vertex), first_spoke, 0.0
    for left in range(mesh.fan_starts[vertex + 1] - mesh.fan_starts[vertex] - 1, -1, -1):
        origin, side, next_spoke = far_side(mesh, vertex, spoke)
        length, x, depth = facing(mesh, here, side, origin)
        total += math.atan2(depth * length, depth * depth - x * (length - x))
        spoke = np.int64(mesh.twins[next_spoke])
        if spoke < 0 or not mesh.usable[spoke // 3] or (spoke == first_spoke) != (left == 0):
            return np.inf
    return total
