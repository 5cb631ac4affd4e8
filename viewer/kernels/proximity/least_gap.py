"""The closest pair of points of two meshes, by branch and bound: one traversal within another.

Lines and points are treated as triangles that repeat their last corner.
"""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.nodes import Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, record, store
from viewer.kernels.proximity.boxes import squared_gaps
from viewer.kernels.proximity.primitives import closest_on_triangle
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import maximum, minimum
from viewer.kernels.simd.types import Float64x8, Triple, Vec3
from viewer.kernels.simd.vec3 import cross, dot, matrix_times


class GapSide:
    """One of the two meshes."""

    columns: Annotated[Numbers, np.float64, (4, 4)]  # its three axes and its position
    middle: StoredVec3  # of the other side's box, or of the other side's current element
    half_size: StoredVec3
    corners: Annotated[Numbers, np.float64, (3, 4)]  # of its current element, placed
    blas: Address
    stack: Address
    element: Int
    best_element: Int
    weights: Annotated[Numbers, np.float64, 3]


class GapQuery:
    sides: Address  # two GapSides
    limit: float  # the squared distance of the best pair so far


GAP_SIDE, GAP_QUERY = dtype_of(GapSide), dtype_of(GapQuery)
_CANDIDATES = 15
"""Three corners, three edges through the other's plane, and nine pairs of edges."""


@compiled
def find_least_gap(address: Address) -> None:
    query = record(address, GAP_QUERY, 0)
    side = record(query.sides, GAP_SIDE, 0)
    blas = record(side.blas, BLAS, 0)
    _traverse_first(query, blas.nodes, blas.order, blas.root, side.stack)


@inlined
def _placed(side: GapSide, point: Triple) -> Vec3:
    return matrix_times(side.columns, point) + load(side.columns, 12, 4)


@inlined
def _bounds(side: GapSide, node: Node) -> Float64x8:
    centre = record(side.blas, BLAS, 0).centre
    offset = _placed(side, (centre[0], centre[1], centre[2])) - load(side.middle, 0, 4)
    x, y, z = load(side.columns, 0, 4), load(side.columns, 4, 4), load(side.columns, 8, 4)
    return squared_gaps(node, x, y, z, offset, load(side.half_size, 0, 4))


@inlined
def _bound_first(query: GapQuery, node: Node) -> Float64x8:
    return _bounds(record(query.sides, GAP_SIDE, 0), node)


@inlined
def _bound_second(query: GapQuery, node: Node) -> Float64x8:
    return _bounds(record(query.sides, GAP_SIDE, 1), node)


@inlined
def _take_element(side: GapSide, element: Int) -> None:
    blas, side.element = record(side.blas, BLAS, 0), element
    for corner in range(3):
        store(
            side.corners, 4 * corner, _placed(side, corner_at(blas, element, min(corner, blas.corners - 1)))
        )


@inlined
def _corner(side: GapSide, corner: Int) -> Vec3:
    return load(side.corners, 4 * (corner % 3), 4)


@inlined
def _candidate(own: GapSide, other: GapSide, number: Int) -> float:
    """A share along the edge from corner `number % 3`, where a closest pair may lie if it is from 0 to 1."""
    if number < 3:
        return 0.0
    start, other_start = _corner(own, number), _corner(other, number // 3)
    span, other_span = _corner(own, number + 1) - start, _corner(other, number // 3 + 1) - other_start
    if number < 6:
        normal = cross(other_span, _corner(other, 0) - other_start)
    else:  # The plane through the other edge and the common perpendicular of the two.
        normal = cross(other_span, cross(span, other_span))
    return dot(other_start - start, normal) / dot(span, normal)


@inlined
def _is_beyond_plane(own: GapSide, other: GapSide, limit: float) -> bool:
    origin = _corner(other, 0)
    normal = cross(_corner(other, 1) - origin, _corner(other, 2) - origin)
    a, b = dot(_corner(own, 0) - origin, normal), dot(_corner(own, 1) - origin, normal)
    c = dot(_corner(own, 2) - origin, normal)
    return max(min(a, b, c), -max(a, b, c), 0.0) ** 2 > limit * dot(normal, normal)


@inlined
def _visit_second(query: GapQuery, element: Int) -> None:
    first, second = record(query.sides, GAP_SIDE, 0), record(query.sides, GAP_SIDE, 1)
    _take_element(second, element)
    if _is_beyond_plane(first, second, query.limit) or _is_beyond_plane(second, first, query.limit):
        return
    for turn in range(2):
        own, other = record(query.sides, GAP_SIDE, turn), record(query.sides, GAP_SIDE, 1 - turn)
        for number in range(6 if turn else _CANDIDATES):
            share = _candidate(own, other, number)
            if not 0 <= share <= 1:
                continue
            point = _corner(own, number) + (_corner(own, number + 1) - _corner(own, number)) * share
            squared, weights = closest_on_triangle(
                _corner(other, 0) - point, _corner(other, 1) - point, _corner(other, 2) - point
            )
            if squared < query.limit:
                query.limit, own.best_element, other.best_element = squared, own.element, other.element
                other.weights[0], other.weights[1], other.weights[2] = weights
                own.weights[number % 3], own.weights[(number + 1) % 3] = 1 - share, share
                own.weights[(number + 2) % 3] = 0


_traverse_second = traversal_with(_bound_second, _visit_second)


@inlined
def _visit_first(query: GapQuery, element: Int) -> None:
    if query.limit == 0:
        return
    first, second = record(query.sides, GAP_SIDE, 0), record(query.sides, GAP_SIDE, 1)
    _take_element(first, element)
    a, b, c = _corner(first, 0), _corner(first, 1), _corner(first, 2)
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    store(second.middle, 0, (low + high) * 0.5)
    store(second.half_size, 0, (high - low) * 0.5)
    blas = record(second.blas, BLAS, 0)
    _traverse_second(query, blas.nodes, blas.order, blas.root, second.stack)


_traverse_first = traversal_with(_bound_first, _visit_first)
