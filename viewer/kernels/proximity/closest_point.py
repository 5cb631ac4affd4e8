"""The closest point of a scene, by branch and bound through the TLAS and each BLAS.

One search is a chain of cache misses and unpredictable branches. So many are under way at once, and each
round takes all of them one step, grouped by the kind of step (Laine, Karras and Aila 2013, "Megakernels
Considered Harmful: Wavefront Path Tracing on GPUs").

Distances are measured in the world, so they hold under any transform.
"""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, Blas
from viewer.kernels.bvh.nodes import EMPTY, NODE_BYTES, leaf_range
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import CACHE_LINE, load, pointer, prefetch, record, store
from viewer.kernels.proximity.candidates import (
    TIE,
    corners_of,
    keep,
    list_candidates,
    prefetch_corners,
    rank_of,
    ranked,
    seen_from_point,
    test_candidates,
)
from viewer.kernels.proximity.closest_records import CLOSEST_QUERY, SEARCH, SEARCHES, ClosestQuery, Search
from viewer.kernels.proximity.primitives import closest_on_ellipsoid
from viewer.kernels.proximity.search_stack import clear_stack, pop, push_children, push_root
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import broadcast, make_vector, where
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import columns_of, cross, dot, magnitude, vector_at
from viewer.kernels.tlas.layout import SHAPE, TLAS
from viewer.kernels.traverse.rays import HIT_RECORD

_PADDING = 2.0**-46
"""Of the coordinates that a box is placed with. It widens the box, so that no tie is missed."""
_SEED_PADDING = 2.0**-40
"""Of the coordinates of a point, for the rounding in its distance to the answer before."""
_NEARLY_UNIFORM = 0.9
"""A transform whose least squared stretch is this share of its largest is traversed in its own frame."""
_LONGEST_RUN = 64
"""Of points for one search. Longer runs would leave a few searches to finish alone."""
_BLAS_BYTES, _SEARCH_BYTES, _RECORD_BYTES = BLAS.itemsize, SEARCH.itemsize, HIT_RECORD.itemsize


@compiled
def find_closest(query_address: Address, rows: Address, count: int) -> None:
    """Answers `count` int32 rows of the query's points. It is quickest if each lies near the one before."""
    query = record(query_address, CLOSEST_QUERY, 0)
    query.rows, query.count, query.next_place = rows, count, 0
    query.run_length = min(max(count // (4 * SEARCHES), 1), _LONGEST_RUN)
    running, nodes, leaves, between = 0, 0, 0, min(count, SEARCHES)
    for index in range(between):
        query.between_bvhs[index] = _idle_search(query, index)
    while nodes + leaves + between:
        # Each stage of fetching the leaves has other work between it and the next.
        candidates = list_candidates(query, leaves)
        for index in range(nodes):
            push_children(record(query.at_nodes[index], SEARCH, 0))
        prefetch_corners(query.candidates, candidates)
        for index in range(between):
            if _change_bvh(query, record(query.between_bvhs[index], SEARCH, 0)):
                query.running[running] = query.between_bvhs[index]
                running += 1
        test_candidates(query, candidates)
        running, nodes, leaves, between = _sort_searches(query, running)


@inlined
def _idle_search(query: ClosestQuery, index: Int) -> Address:
    search = record(query.searches, SEARCH, index)
    search.keys = query.stacks + 8 * query.stack_size * index
    search.children = search.keys + 4 * query.stack_size
    search.blas, search.child, search.object_id, search.row = 0, EMPTY, -1, -1
    search.place, search.last_place, search.part, search.last_part = 0, 0, 0, 0
    return query.searches + _SEARCH_BYTES * index


@inlined
def _sort_searches(query: ClosestQuery, running: int) -> tuple[int, int, int, int]:
    """Each takes its next child and starts to fetch it. Those between BVHs leave `running`."""
    for index in range(running):
        pop(record(query.running[index], SEARCH, 0))
    nodes = leaves = between = 0
    for index in range(running):
        address = query.running[index]
        search = record(address, SEARCH, 0)
        child = search.child
        is_node, is_leaf = int(child >= 0), int((child < EMPTY) & (search.blas != 0))
        needed = where(child >= 0, search.nodes + NODE_BYTES * child, search.order + 4 * leaf_range(child)[0])
        for line in range(0, NODE_BYTES, CACHE_LINE):
            prefetch(needed + line * is_node)
        query.running[np.uint64(nodes + leaves)] = query.between_bvhs[np.uint64(between)] = address
        query.at_nodes[np.uint64(nodes)] = query.at_leaves[np.uint64(leaves)] = address
        nodes, leaves, between = nodes + is_node, leaves + is_leaf, between + 1 - is_node - is_leaf
    return nodes + leaves, nodes, leaves, between


@inlined
def _change_bvh(query: ClosestQuery, search: Search) -> bool:
    """At the end of a BVH, or at a leaf of the TLAS. False if no point is left to search for."""
    tlas = record(query.tlas, TLAS, 0)
    is_one_leaf = tlas.first_child < 0  # Then the TLAS needs no stack.
    if search.child != EMPTY:
        _take_parts(search, search.child)
    is_done = search.child == EMPTY and not search.blas
    while True:
        if is_done:
            if not _next_point(query, search):
                return False
            clear_stack(search)
            if is_one_leaf:
                _take_parts(search, tlas.first_child)
            else:
                push_root(search, tlas.root)
        while search.part < search.last_part:
            position, corners = search.part // 3, 3 - search.part % 3
            search.part += 1
            if _enter_part(query, search, np.int64(pointer(tlas.order, np.int32)[position]), corners):
                return True
        if not is_one_leaf:
            break
        is_done = True
    search.blas = 0
    point = load(search.point, 0, 4)
    offset = point - load(tlas.bvh_centre, 0, 4)
    store(search.offset, 0, offset)
    search.nodes, search.order, search.stretch = tlas.nodes, tlas.order, 1.0
    search.padding = _PADDING * (magnitude(offset) + magnitude(point))
    return True


@inlined
def _take_parts(search: Search, leaf: Int) -> None:
    start, end = leaf_range(leaf)
    search.part, search.last_part = 3 * start, 3 * end


@inlined
def _next_point(query: ClosestQuery, search: Search) -> bool:
    """Writes the answer for the last one, which is a point of the scene and so bounds the next."""
    seed = broadcast(math.nan, 4)
    if search.row >= 0 and search.rank < 0 and search.is_seeded:
        search.place -= 1  # Rounding has made the bound too tight: try again with none.
    elif search.row >= 0:
        seed = _write_answer(query, search)
    if search.place == search.last_place:
        if query.next_place == query.count:
            return False
        search.place = query.next_place
        search.last_place = query.next_place = min(query.next_place + query.run_length, query.count)
    search.row = row = np.int64(pointer(query.rows, np.int32)[search.place])
    search.place += 1
    prefetch(query.points + 24 * pointer(query.rows, np.int32)[min(search.place, query.count - 1)])
    prefetch(query.records + _RECORD_BYTES * row)
    prefetch(query.distances + 8 * row)
    prefetch(query.closest + 24 * row)
    point = vector_at(query.points + 24 * row, 8)
    store(search.point, 0, point)
    bound = math.sqrt(dot(seed - point, seed - point)) + _SEED_PADDING * (magnitude(seed) + magnitude(point))
    search.is_seeded = bound < query.max_distance
    search.distance = distance = bound if bound < query.max_distance else query.max_distance
    search.limit, search.rank = distance * distance * (1 + TIE), -1
    return True


@inlined
def _write_answer(query: ClosestQuery, search: Search) -> Vec3:
    """Returns the closest point, or NaN."""
    row, (number, corners, element) = search.row, ranked(search.rank)
    found, point = record(query.records, HIT_RECORD, row), broadcast(math.nan, 4)
    found.object_id, found.triangle, found.front = number, element if corners else -1, search.facing > 0
    pointer(query.distances, np.float64)[row] = search.distance if number >= 0 else math.inf
    pointer(query.corners, np.uint8)[row] = corners
    if query.sides:
        pointer(query.sides, np.float64)[row] = search.side
    if number >= 0:
        point = _world_point(query, search, number, corners, element)
    for axis in range(3):
        found.weights[axis] = search.weights[axis] + 0.0
        pointer(query.closest, np.float64)[3 * row + axis] = point[axis]
    return point


@inlined
def _world_point(query: ClosestQuery, search: Search, number: Int, corners: Int, element: Int) -> Vec3:
    """With the very digits of a hit's `point`, while the corners are still in the cache."""
    u, v, w = search.weights[0], search.weights[1], search.weights[2]
    local = make_vector((u, v, w, 0.0))
    if corners:
        first, second, third = corners_of(record(_blas_of(query, number, corners), BLAS, 0), element)
        a, b, c = make_vector((*first, 0.0)), make_vector((*second, 0.0)), make_vector((*third, 0.0))
        heaviest = where((u >= v) & (u >= w), a, where(v >= w, b, c))
        local = heaviest + ((a - heaviest) * u + (b - heaviest) * v + (c - heaviest) * w)
    x, y, z, position = columns_of(query.matrices, number)
    return x * local[0] + y * local[1] + z * local[2] + position


@inlined
def _blas_of(query: ClosestQuery, number: Int, corners: Int) -> Address:
    slot = pointer(query.shape_ids, np.int32)[number]
    if corners == 3:
        return record(record(query.tlas, TLAS, 0).shapes, SHAPE, slot).blas
    return (query.line_blases if corners == 2 else query.point_blases) + slot * _BLAS_BYTES


@inlined
def _enter_part(query: ClosestQuery, search: Search, number: Int, corners: Int) -> bool:
    """Whether the object has a BLAS of such elements, which the search is then in."""
    slot = pointer(query.shape_ids, np.int32)[number]
    if slot < 0 or not pointer(query.hittable, np.uint8)[number]:
        return False
    shape, address = record(record(query.tlas, TLAS, 0).shapes, SHAPE, slot), _blas_of(query, number, corners)
    if not (corners == 3 if shape.is_sphere else record(address, BLAS, 0).count > 0):
        return False
    x, y, z, position = columns_of(query.matrices, number)
    if number != search.object_id:
        _take_axes(search, x, y, z)
    search.object_id = number
    store(search.position, 0, position - load(search.point, 0, 4))
    if shape.is_sphere:
        _test_sphere(query, search, shape.radius)
        return False
    search.blas = address
    _enter_blas(search, record(address, BLAS, 0))
    return True


@inlined
def _take_axes(search: Search, x: Vec3, y: Vec3, z: Vec3) -> None:
    store(search.axes, 0, x)
    store(search.axes, 4, y)
    store(search.axes, 8, z)
    search.determinant = dot(x, cross(y, z))
    store(search.inverse, 0, cross(y, z) / search.determinant)
    store(search.inverse, 4, cross(z, x) / search.determinant)
    store(search.inverse, 8, cross(x, y) / search.determinant)
    # Gershgorin's bound on the least eigenvalue of the metric.
    least = min(dot(x, x), dot(y, y), dot(z, z)) - abs(dot(x, y)) - abs(dot(y, z)) - abs(dot(z, x))
    search.least_stretch = least if least > _NEARLY_UNIFORM * max(dot(x, x), dot(y, y), dot(z, z)) else 0.0


@inlined
def _enter_blas(search: Search, blas: Blas) -> None:
    position, centre = load(search.position, 0, 4), blas.centre
    if search.least_stretch:
        x, y, z = load(search.inverse, 0, 4), load(search.inverse, 4, 4), load(search.inverse, 8, 4)
        local = -make_vector((dot(x, position), dot(y, position), dot(z, position), 0.0))
        offset, size = local - load(centre, 0, 4), magnitude(local)
    else:
        offset = seen_from_point(search, (centre[0], centre[1], centre[2]))
        size = magnitude(offset) + magnitude(position)
    store(search.offset, 0, offset)
    search.nodes, search.order = blas.nodes, blas.order
    search.stretch, search.padding = search.least_stretch, _PADDING * size
    push_root(search, blas.root)


@inlined
def _test_sphere(query: ClosestQuery, search: Search, radius: float) -> None:
    x, y, z = load(search.axes, 0, 4), load(search.axes, 4, 4), load(search.axes, 8, 4)
    found = closest_on_ellipsoid(x * radius, y * radius, z * radius, load(search.position, 0, 4)) * radius
    local = found[0], found[1], found[2]
    normal = cross(y, z) * found[0] + cross(z, x) * found[1] + cross(x, y) * found[2]
    reach, rank = seen_from_point(search, local), rank_of(search.object_id, 0, False, 0)
    keep(query, search, (math.sqrt(dot(reach, reach)), 0.0), (reach, normal, 1.0), rank, local)
    search.limit = min(search.limit, dot(reach, reach) * (1 + TIE))
