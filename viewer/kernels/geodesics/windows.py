"""Exact geodesics by window propagation (Chen and Han 1990), filtered as by Xin and Wang (2009), in A* order.

A window is an interval of an edge that one source sees along straight lines through the unfolded triangles
behind it. Its frame has the half-edge on the x axis, that half-edge's triangle above, and the source below.
A saddle, or a vertex on a hole or a non-manifold spot, is a further source for what lies in its shadow.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.geodesics.heap import MinHeap, heap_pop, heap_push
from viewer.kernels.geodesics.surface import (
    ROUNDING,
    GeodesicMesh,
    angle_around,
    crossing,
    facing,
    far_side,
    next_of,
    norm,
    position,
    separation,
    unfolded,
)
from viewer.kernels.records import Int

WINDOW = np.dtype(
    [("half_edge", np.int32), ("previous", np.int32)]
    + [(name, np.float64) for name in ("low", "high", "source_x", "depth", "source_distance")]
)
# A step of a path is a window's row, or the vertex v as -2 - v, or one of these.
START, NONE = -1, -(2**31)
_SHADOW_MARGIN = 1e-7
"""In radians. It keeps rounding from leaving a gap behind a vertex."""


class PathQuery(NamedTuple):
    start_triangle: Int
    start: tuple[float, float, float]
    end_triangle: Int
    end: tuple[float, float, float]
    estimates: np.ndarray
    """From each vertex to the end. If empty, the straight distance is used, and the path is exact."""


class _Search(NamedTuple):
    mesh: GeodesicMesh
    query: PathQuery
    windows: np.ndarray
    distances: np.ndarray
    """The shortest known to each vertex."""
    arrivals: np.ndarray
    """The step before each vertex."""
    heap: MinHeap
    """Windows and vertices, by the least length of a path through them."""
    pushed: np.ndarray
    """(1,): the entries that the heap has had. Each uses up a row of `windows`."""


@compiled
def shortest_path(
    mesh: GeodesicMesh, query: PathQuery, windows: np.ndarray, heap: MinHeap
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The path's points (k, 3) from the end back, the vertices beside it, and whether `windows` had room.

    There are no points if no path was found. `heap` is empty, and as large as `windows`.
    """
    distances, arrivals = np.full(len(mesh.vertices), np.inf), np.empty(len(mesh.vertices), np.int32)
    search = _Search(mesh, query, windows, distances, arrivals, heap, np.zeros(1, np.int64))
    for half_edge in range(3 * query.start_triangle, 3 * query.start_triangle + 3):
        _reach_ends(search, half_edge, query.start, 0.0, np.int64(START))
        _light_side(search, half_edge, query.start, 0.0, np.int64(START))
    best = np.inf
    last: Int = np.int64(NONE)
    while heap.size[0] and search.pushed[0] < len(windows):
        bound, step = heap_pop(heap)
        if bound >= best:
            break
        length = _advance(search, step) if step >= 0 else _radiate(search, -2 - step, bound)
        if length < best:
            best, last = length, step
    points, beside = _traced(search, last)
    return points, beside, search.pushed[0] < len(windows)


@inlined
def _radiate(search: _Search, vertex: Int, bound: float) -> float:
    """Make a vertex a source. Returns the length of the path that ends straight from it, if one can."""
    mesh, query, distance = search.mesh, search.query, search.distances[vertex]
    here, length = position(mesh.vertices, vertex), np.inf
    if bound > distance + _estimate(search, vertex):  # It has since been reached by a shorter way.
        return length
    fan, step = mesh.fans[mesh.fan_starts[vertex] : mesh.fan_starts[vertex + 1]], -2 - vertex
    arrival, entered = np.int64(search.arrivals[vertex]), np.int64(-1)
    for leaving in fan:
        side = next_of(np.int64(leaving))
        if leaving // 3 == query.end_triangle:
            length = distance + separation(here, query.end)
        by_window = arrival >= 0 and search.windows[arrival].half_edge == side
        if by_window or mesh.corners[side] == -2 - arrival:
            entered = np.int64(leaving)
        if mesh.usable[leaving // 3]:
            _reach_ends(search, side, here, distance, step)
    # A search that is led by estimates must be free to bend wherever they lead.
    total = np.inf if entered < 0 or len(query.estimates) else angle_around(mesh, vertex, entered)
    if total == np.inf:
        for leaving in fan:
            _light_side(search, next_of(np.int64(leaving)), here, distance, step)
    elif total > 2 * math.pi - _SHADOW_MARGIN:
        _light_shadow(search, vertex, entered, _point_before(search, arrival, here), total)
    return length


@inlined
def _light_shadow(search: _Search, vertex: Int, spoke: Int, came_from: tuple, total: float) -> None:
    """A shortest path leaves a vertex with an angle of at least pi to either side of where it came from."""
    mesh = search.mesh
    here, rim = position(mesh.vertices, vertex), position(mesh.vertices, mesh.corners[next_of(spoke)])
    x, y = unfolded(here, rim, separation(here, rim), came_from)
    turned, least, most = -math.atan2(y, x), math.pi - _SHADOW_MARGIN, total - math.pi + _SHADOW_MARGIN
    while turned < most:
        origin, side, next_spoke = far_side(mesh, vertex, spoke)
        length, x, depth = facing(mesh, here, side, origin)
        before, after = math.atan2(x, depth), math.atan2(length - x, depth)
        foot, turned = turned + before, turned + before + after
        if turned > least:
            low = max(x + depth * math.tan(max(least - foot, -before)), 0.0)
            high = min(x + depth * math.tan(min(most - foot, after)), length)
            _cross(search, side, origin, length, low, high, x, depth, search.distances[vertex], -2 - vertex)
        spoke = np.int64(mesh.twins[next_spoke])


@inlined
def _light_side(search: _Search, side: Int, source: tuple, distance: float, step: Int) -> None:
    """Open a whole side to a source within its own triangle."""
    origin = np.int64(search.mesh.corners[side])
    length, x, depth = facing(search.mesh, source, side, origin)
    _cross(search, side, origin, length, 0.0, length, x, depth, distance, step)


@inlined
def _reach_ends(search: _Search, side: Int, source: tuple, distance: float, step: Int) -> None:
    for half_edge in (side, next_of(side)):
        vertex = np.int64(search.mesh.corners[half_edge])
        _reach(search, vertex, distance + separation(source, position(search.mesh.vertices, vertex)), step)


@inlined
def _advance(search: _Search, row: Int) -> float:
    """Carry a window over its triangle. Returns the length of the path to the end through it, if any."""
    mesh, query, window = search.mesh, search.query, search.windows[row]
    half_edge, low, high = np.int64(window.half_edge), window.low, window.high
    source_x, depth, distance = window.source_x, window.depth, window.source_distance
    right_side = next_of(half_edge)
    left_side = next_of(right_side)
    first, second = np.int64(mesh.corners[half_edge]), np.int64(mesh.corners[right_side])
    apex = np.int64(mesh.corners[left_side])
    a, b = position(mesh.vertices, first), position(mesh.vertices, second)
    length = separation(a, b)
    if _is_beaten(search, first, second, length, low, high, source_x, depth, distance):
        return np.inf
    apex_x, apex_y = unfolded(a, b, length, position(mesh.vertices, apex))
    split, slack = crossing(source_x, depth, apex_x, apex_y), ROUNDING * (length + depth)
    if low - slack <= split <= high + slack:
        _reach(search, apex, distance + norm(apex_x - source_x, apex_y + depth), row)
    # Each far side is taken from its corner on the edge towards the apex; the right one is mirrored.
    for side, corner, near, far, ends_at_apex, from_x, to_x in (
        (left_side, first, low, high, split <= high, source_x, apex_x),
        (right_side, second, length - high, length - low, split >= low, length - source_x, length - apex_x),
    ):
        if (split > low) if side == left_side else (split < high):
            span = norm(to_x, apex_y)
            cos, sin = to_x / span, apex_y / span
            x, below = from_x * cos - depth * sin, from_x * sin + depth * cos
            begin = max(near, 0.0) * depth / (below - near * sin)
            stop = span if ends_at_apex else min(far * depth / (below - far * sin), span)
            if below > 0 and 0 <= begin < stop:
                _cross(search, side, corner, span, begin, stop, x, below, distance, row)
    if half_edge // 3 == query.end_triangle:
        x, y = unfolded(a, b, length, query.end)
        if low - slack <= crossing(source_x, depth, x, y) <= high + slack:
            return distance + norm(x - source_x, y + depth)
    return np.inf


@inlined
def _cross(
    search: _Search,
    side: Int,
    origin: Int,
    length: float,
    low: float,
    high: float,
    source_x: float,
    depth: float,
    distance: float,
    previous: Int,
) -> None:
    """Make a window into each other triangle on an edge. The numbers count from its vertex `origin`."""
    mesh, query = search.mesh, search.query
    other = np.int64(mesh.corners[side] + mesh.corners[next_of(side)] - origin)
    if _is_beaten(search, origin, other, length, low, high, source_x, depth, distance):
        return
    if len(query.estimates):  # Linear along the edge, so the best crossing follows from its slope.
        slope = (query.estimates[other] - query.estimates[origin]) / length
        at = min(max(source_x - depth * slope / math.sqrt(max(1 - slope * slope, ROUNDING)), low), high)
        rest = query.estimates[origin] + slope * at
    else:
        x, y = unfolded(position(mesh.vertices, origin), position(mesh.vertices, other), length, query.end)
        at = min(max(crossing(source_x, depth, x, y), low), high)
        rest = norm(x - at, y)
    bound = distance + norm(at - source_x, depth) + rest
    half_edge = mesh.radial[side]
    while half_edge != side and search.pushed[0] < len(search.windows):
        if mesh.usable[half_edge // 3]:
            window, is_reversed = search.windows[search.pushed[0]], mesh.corners[half_edge] != origin
            window.half_edge, window.previous = half_edge, previous
            window.low, window.high = (length - high, length - low) if is_reversed else (low, high)
            window.source_x = length - source_x if is_reversed else source_x
            window.depth, window.source_distance = depth, distance
            heap_push(search.heap, bound, search.pushed[0])
            search.pushed[0] += 1
        half_edge = mesh.radial[half_edge]


@inlined
def _is_beaten(
    search: _Search,
    first: Int,
    second: Int,
    length: float,
    low: float,
    high: float,
    source_x: float,
    depth: float,
    distance: float,
) -> bool:
    """Whether the whole window is nearer by way of an end of its edge."""
    to_low, to_high = distance + norm(low - source_x, depth), distance + norm(high - source_x, depth)
    margin = ROUNDING * to_low
    return (
        search.distances[first] + high < to_high - margin
        or search.distances[second] + length - low < to_low - margin
    )


@inlined
def _reach(search: _Search, vertex: Int, distance: float, step: Int) -> None:
    if distance < search.distances[vertex] * (1 - ROUNDING) and search.pushed[0] < len(search.windows):
        search.pushed[0] += 1
        search.distances[vertex], search.arrivals[vertex] = distance, step
        heap_push(search.heap, distance + _estimate(search, vertex), -2 - vertex)


@inlined
def _estimate(search: _Search, vertex: Int) -> float:
    query = search.query
    if len(query.estimates):
        return query.estimates[vertex]
    return separation(position(search.mesh.vertices, vertex), query.end)


@inlined
def _point_before(search: _Search, step: Int, point: tuple) -> tuple[float, float, float]:
    """A step's vertex, or where the line from a point back to a window's source crosses its edge."""
    mesh = search.mesh
    if step < 0:
        return position(mesh.vertices, -2 - step)
    window = search.windows[step]
    a = position(mesh.vertices, mesh.corners[window.half_edge])
    b = position(mesh.vertices, mesh.corners[next_of(window.half_edge)])
    length = separation(a, b)
    x, y = unfolded(a, b, length, point)
    t = min(max(crossing(window.source_x, window.depth, x, y), window.low), window.high) / length
    return a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])


@compiled
def _traced(search: _Search, step: Int) -> tuple[np.ndarray, np.ndarray]:
    if step == NONE:
        return np.empty((0, 3)), np.empty(0, np.int64)
    corners = search.mesh.corners
    points = [search.query.end]
    beside: list[Int] = [np.int64(corners[3 * search.query.end_triangle])]
    while step != START:
        points.append(_point_before(search, step, points[-1]))
        beside.append(-2 - step if step < 0 else corners[search.windows[step].half_edge])
        step = search.arrivals[-2 - step] if step < 0 else search.windows[step].previous
    points.append(search.query.start)
    return np.array(points), np.array(beside)
