"""The elements in the leaves that searches have reached: fetched in stages, and tested eight at once."""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, Blas, corner_at
from viewer.kernels.bvh.nodes import LEAF_SIZE, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.proximity.closest_records import MOST_CANDIDATES, SEARCH, Candidates, ClosestQuery, Search
from viewer.kernels.proximity.primitives import closest_on_triangle
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import absolute, shuffle, square_root, where
from viewer.kernels.simd.types import Float64x8, Triple, Vec3, Vec3x8
from viewer.kernels.simd.vec3 import cross, dot, matrix_times
from viewer.kernels.tlas.layout import TLAS
from viewer.kernels.tlas.visibility import is_hidden

TIE = 2.0**-50
"""Of the distances to an element's corners. Distances that differ by less than this are equal."""
_ON_EDGE = 1e-9
"""A barycentric weight below this."""
_OBJECT_SHIFT, _CORNERS_SHIFT, _ON_EDGE_SHIFT = 34, 32, 31


@inlined
def rank_of(object_id: Int, corners: Int, is_on_edge: bool, element: Int) -> Int:
    """Of equal distances the lowest rank wins: the lower object, the element with fewer corners, the triangle
    that holds the point within its edges, and the lower row, in that order."""
    return object_id << _OBJECT_SHIFT | corners << _CORNERS_SHIFT | is_on_edge << _ON_EDGE_SHIFT | element


@inlined
def ranked(rank: Int) -> tuple[Int, Int, Int]:
    """The object, the number of corners and the element. The object of the rank -1 is -1."""
    return rank >> _OBJECT_SHIFT, rank >> _CORNERS_SHIFT & 3, rank & (1 << _ON_EDGE_SHIFT) - 1


@inlined
def corners_of(blas: Blas, element: Int) -> tuple[Triple, Triple, Triple]:
    """A line or a point repeats its last."""
    if blas.corners == 3:
        return corner_at(blas, element, 0), corner_at(blas, element, 1), corner_at(blas, element, 2)
    last = corner_at(blas, element, blas.corners - 1)
    return corner_at(blas, element, 0), last, last


@inlined
def seen_from_point(search: Search, local: Triple) -> Vec3:
    return matrix_times(search.axes, local) + load(search.position, 0, 4)


@inlined
def list_candidates(query: ClosestQuery, leaves: Int) -> Int:
    """From that many of `at_leaves`. Returns their count."""
    found, tlas, count = query.candidates, record(query.tlas, TLAS, 0), 0
    for index in range(leaves):
        address = query.at_leaves[index]
        search = record(address, SEARCH, 0)
        blas, order = record(search.blas, BLAS, 0), pointer(search.order, np.int32)
        start, end = leaf_range(search.child)
        for position in range(start, start + LEAF_SIZE):  # A loop of one length is never mispredicted.
            element, at = np.int64(order[min(position, end - 1)]), np.uint64(count)
            prefetch(blas.elements + 4 * blas.corners * element)
            found.searches[at], found.elements[at] = address, element
            is_shown = not is_hidden(tlas, search.object_id, blas.corners, element)
            count += int((position < end) & is_shown)
    return count


@inlined
def prefetch_corners(found: Candidates, count: Int) -> None:
    for index in range(count):
        blas = record(record(found.searches[index], SEARCH, 0).blas, BLAS, 0)
        rows = pointer(blas.elements + 4 * blas.corners * found.elements[index], np.int32)
        for corner in (0, blas.corners >> 1, blas.corners - 1):
            prefetch(blas.vertices + rows[corner] * blas.vertex_bytes)


@inlined
def test_candidates(query: ClosestQuery, count: Int) -> None:
    found = query.candidates
    for index in range(count):
        search = record(found.searches[index], SEARCH, 0)
        a, b, c = corners_of(record(search.blas, BLAS, 0), found.elements[index])
        store(found.corners, 4 * index, seen_from_point(search, a))
        store(found.corners, 4 * (index + MOST_CANDIDATES), seen_from_point(search, b))
        store(found.corners, 4 * (index + 2 * MOST_CANDIDATES), seen_from_point(search, c))
    for first in range(0, count, 8):
        _measure_eight(found, first)
    # Only those within their search's final limit take the branches of `keep`.
    for index in range(count):
        search = record(found.searches[index], SEARCH, 0)
        search.limit = where(found.limits[index] < search.limit, found.limits[index], search.limit)
    kept = 0
    for index in range(count):
        found.nearest[np.uint64(kept)] = index
        kept += found.squares[index] <= record(found.searches[index], SEARCH, 0).limit
    for index in range(kept):
        _keep_candidate(query, np.uint64(found.nearest[index]))


@inlined
def _measure_eight(found: Candidates, first: Int) -> None:
    a, b, c = _transposed(found, 0, first), _transposed(found, 1, first), _transposed(found, 2, first)
    squares, weights = closest_on_triangle(a, b, c)
    slacks = TIE * (_magnitudes(a) + _magnitudes(b) + _magnitudes(c))
    reaches = square_root(squares) + slacks
    store(found.squares, first, squares)
    store(found.slacks, first, slacks)
    store(found.limits, first, reaches * reaches)
    for corner in range(3):
        store(found.weights, corner * MOST_CANDIDATES + first, weights[corner])


@inlined
def _transposed(found: Candidates, corner: Int, first: Int) -> Vec3x8:
    at = 4 * (corner * MOST_CANDIDATES + first)
    a, b = load(found.corners, at, 8), load(found.corners, at + 8, 8)
    c, d = load(found.corners, at + 16, 8), load(found.corners, at + 24, 8)
    first_xy, last_xy = shuffle(a, b, "048c159d"), shuffle(c, d, "048c159d")
    z = shuffle(shuffle(a, b, "26ae"), shuffle(c, d, "26ae"), "01234567")
    return shuffle(first_xy, last_xy, "012389ab"), shuffle(first_xy, last_xy, "4567cdef"), z


@inlined
def _magnitudes(vectors: Vec3x8) -> Float64x8:
    return absolute(vectors[0]) + absolute(vectors[1]) + absolute(vectors[2])


@inlined
def _keep_candidate(query: ClosestQuery, index: Int) -> None:
    found = query.candidates
    search, at = record(found.searches[index], SEARCH, 0), 4 * np.int64(index)
    corners = record(search.blas, BLAS, 0).corners
    u, v, w = found.weights[0, index], found.weights[1, index], found.weights[2, index]
    if corners < 3:  # Its last corner was repeated.
        v, w = v + w, 0.0
    a, b = load(found.corners, at, 4), load(found.corners, at + 4 * MOST_CANDIDATES, 4)
    c = load(found.corners, at + 8 * MOST_CANDIDATES, 4)
    normal, angle = cross(b - a, c - a), math.pi
    if query.sides and max(u, v, w) == 1:
        cosine = dot(b - a, c - a) if u == 1 else dot(c - b, a - b) if v == 1 else dot(a - c, b - c)
        angle = math.atan2(math.sqrt(dot(normal, normal)), cosine)
    rank = rank_of(
        search.object_id, corners, (corners == 3) & (min(u, v, w) < _ON_EDGE), found.elements[index]
    )
    distance, reach = math.sqrt(found.squares[index]), a * u + b * v + c * w
    keep(query, search, (distance, found.slacks[index]), (reach, normal, angle), rank, (u, v, w))


@inlined
def keep(
    query: ClosestQuery,
    search: Search,
    distance_and_slack: tuple[float, float],
    contact: tuple[Vec3, Vec3, float],
    rank: Int,
    weights: Triple,
) -> None:
    """`contact` is the way to the point, the normal there, and the angle that the element takes up around it.

    Those that tie make up the angle-weighted pseudonormal (Bærentzen and Aanæs 2005, "Signed Distance
    Computation Using the Angle Weighted Pseudonormal").
    """
    (distance, slack), (reach, normal, angle) = distance_and_slack, contact
    if not distance <= min(search.distance + slack, query.max_distance):
        return
    is_first = (search.rank < 0) | (distance < search.distance - slack)
    facing = -dot(normal, reach) * search.determinant
    if query.sides:
        share = angle * facing / (abs(search.determinant) * math.sqrt(dot(normal, normal))) if facing else 0.0
        search.side = where(is_first, share, search.side + share)
    if is_first | (rank < search.rank):
        search.distance, search.rank, search.facing = distance, rank, facing
        search.weights[0], search.weights[1], search.weights[2] = weights
