"""Winding numbers about closed shells: the signed count of the triangles that a ray along an axis crosses.

The signs are exact. Where the ray meets an edge or a vertex, the point counts as moved by (e, e * e)
for a vanishing e (Edelsbrunner and Mücke 1990, "Simulation of Simplicity"), so each layer counts once.
Up to eight neighbouring points share a traversal, and each triangle is tested against all of them at once.
"""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.build import BlasSet
from viewer.kernels.bvh.nodes import WIDTH, Node
from viewer.kernels.bvh.traversal import STACK_ENTRY, traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import address_of, load, pointer, record, store
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of, one_record
from viewer.kernels.simd.functions import (
    absolute,
    broadcast,
    convert,
    fma,
    make_vector,
    maximum,
    minimum,
    where,
)
from viewer.kernels.simd.types import Float64x8, Vec3, Vec3x8

_LANES = 8


class WindingQuery:
    points: Annotated[Numbers, np.float64, (3, _LANES)]
    windings: Annotated[Numbers, np.float64, _LANES]
    point_ranks: Annotated[Numbers, np.float64, _LANES]  # only triangles of a lower rank count
    count: Int  # of the points
    half_size: StoredVec3  # of the mesh's box
    axis: Int  # of the rays
    direction: Int  # 1 or -1
    limit: float  # always 0
    blas: Address
    stack: Address
    factors: Address  # int8 for each triangle, by which it counts; 0 for no table
    ranks: Address  # int32 for each triangle; 0 for no table


WINDING_QUERY = dtype_of(WindingQuery)


def winding_query(bvh: BlasSet, **fields: Int) -> tuple[Numbers, Numbers]:
    """A query on a set of one Blas, and the stack that must live as long as it."""
    stack = np.empty(int(bvh.blases["stack_size"][0]) + WIDTH, STACK_ENTRY)
    half_size = bvh.nodes["planes"][bvh.blases["root"][0], 3:].max(axis=1)
    addresses = {"blas": address_of(bvh.blases), "stack": address_of(stack)}
    return one_record(WINDING_QUERY, half_size=(*half_size, 0), **addresses, **fields), stack


@compiled
def winding_numbers(address: Address, points: Numbers, rows: Numbers, ranks: Numbers, found: Numbers) -> None:
    """For these rows, of which each should lie near the one before. `ranks` may be empty."""
    query = record(address, WINDING_QUERY, 0)
    for first in range(0, len(rows), _LANES):
        query.count = min(_LANES, len(rows) - first)
        for lane in range(query.count):
            row = rows[first + lane]
            query.point_ranks[lane] = ranks[row] if len(ranks) else 0
            for axis in range(3):
                query.points[axis, lane] = points[row, axis]
        _count_crossings(query)
        for lane in range(query.count):
            found[rows[first + lane]] = query.windings[lane]


@inlined
def winding_at(query: WindingQuery, point: Vec3) -> Int:
    query.points[0, 0], query.points[1, 0], query.points[2, 0], query.count = point[0], point[1], point[2], 1
    _count_crossings(query)
    return int(query.windings[0])


@inlined
def _count_crossings(query: WindingQuery) -> None:
    blas = record(query.blas, BLAS, 0)
    first = make_vector((query.points[0, 0], query.points[1, 0], query.points[2, 0], 0.0))
    centred = first - load(blas.centre, 0, 4)
    # The shortest way out of the mesh's box meets the fewest nodes.
    ways = load(query.half_size, 0, 4) - absolute(centred)
    query.axis = 2 if ways[2] <= min(ways[0], ways[1]) else 1 if ways[1] <= ways[0] else 0
    query.direction = 1 if centred[query.axis] >= 0 else -1
    store(query.windings, 0, broadcast(0.0, 8))
    _traverse(query, blas.nodes, blas.order, blas.root, query.stack)


@inlined
def _axes(query: WindingQuery) -> tuple[Int, Int, Int]:
    """Of a right-handed frame whose z is the rays' axis."""
    return (0, 1, 2) if query.axis == 2 else (1, 2, 0) if query.axis == 0 else (2, 0, 1)


@inlined
def _bound_boxes(query: WindingQuery, node: Node) -> Float64x8:
    """0 for a box that any of the rays meets. The slots' order is of no use."""
    (x, y, z), centre = _axes(query), record(query.blas, BLAS, 0).centre
    low_x, high_x = _planes(node, x), _planes(node, x + 3)
    low_y, high_y = _planes(node, y), _planes(node, y + 3)
    far_side = _planes(node, z + 3 if query.direction > 0 else z)
    gaps = broadcast(np.inf, 8)
    for lane in range(query.count):
        at_x, at_y = query.points[x, lane] - centre[x], query.points[y, lane] - centre[y]
        aside = maximum(maximum(low_x - at_x, at_x - high_x), maximum(low_y - at_y, at_y - high_y))
        gaps = minimum(maximum(aside, (query.points[z, lane] - centre[z] - far_side) * query.direction), gaps)
    return maximum(gaps, 0.0)


@inlined
def _planes(node: Node, row: Int) -> Float64x8:
    return convert(load(node.planes, WIDTH * row, 8), np.float64)


@inlined
def _visit_triangle(query: WindingQuery, triangle: Int) -> None:
    a, b, c = _corner(query, triangle, 0), _corner(query, triangle, 1), _corner(query, triangle, 2)
    (area_a, side), (area_b, side_b), (area_c, side_c) = _edge(b, c), _edge(c, a), _edge(a, b)
    is_within = absolute(side + side_b + side_c) > 2
    side = side * query.direction
    crosses = is_within & (side * (area_a * a[2] + area_b * b[2] + area_c * c[2]) > 0)
    if query.ranks:
        crosses = crosses & (load(query.point_ranks, 0, 8) > pointer(query.ranks, np.int32)[triangle])
    if query.factors:
        side = side * pointer(query.factors, np.int8)[triangle]
    store(query.windings, 0, load(query.windings, 0, 8) + where(crosses, side, 0.0))


@inlined
def _corner(query: WindingQuery, triangle: Int, corner: Int) -> Vec3x8:
    """From each point, in the rays' frame."""
    x, y, z = corner_at(record(query.blas, BLAS, 0), triangle, corner)
    x, y, z = (x, y, z) if query.axis == 2 else (y, z, x) if query.axis == 0 else (z, x, y)
    rows, points = _axes(query), query.points
    return (
        x - load(points, _LANES * rows[0], 8),
        y - load(points, _LANES * rows[1], 8),
        z - load(points, _LANES * rows[2], 8),
    )


@inlined
def _edge(start: Vec3x8, end: Vec3x8) -> tuple[Float64x8, Float64x8]:
    """Twice the area that it spans with the point; and 1 if the point is to its left, -1 if to its right,
    and 0 if it runs along the ray."""
    product = start[1] * end[0]
    area = fma(start[0], end[1], -product) - fma(start[1], end[0], -product)  # Kahan's has an exact sign.
    moved = where(area != 0, area, where(start[1] != end[1], start[1] - end[1], end[0] - start[0]))
    return area, where(moved > 0, 1.0, where(moved < 0, broadcast(-1.0, 8), 0.0))


_traverse = traversal_with(_bound_boxes, _visit_triangle)
