"""Winding numbers about closed shells: the signed count of the triangles that lie above a point.

The signs are exact. Where the vertical meets an edge or a vertex, the point counts as moved by (e, e * e)
for a vanishing e (Edelsbrunner and Mücke 1990, "Simulation of Simplicity"), so each layer counts once.
"""

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH, Node
from viewer.kernels.bvh.traversal import STACK_ENTRY, traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of, one_record
from viewer.kernels.simd.functions import convert, fma, make_vector
from viewer.kernels.simd.types import Float64x8, Vec3
from viewer.kernels.simd.vectors import maximum


class WindingQuery:
    point: StoredVec3
    limit: float  # always 0
    blas: Address
    stack: Address
    factors: Address  # int8 for each triangle, by which it counts; 0 for no table
    ranks: Address  # int32 for each triangle; 0 for no table
    rank: Int  # only triangles of a lower rank count
    winding: Int


WINDING_QUERY = dtype_of(WindingQuery)


def winding_query(blas: Numbers, **fields: Int) -> tuple[Numbers, Numbers]:
    """A query on a table of one Blas, and the stack that must live as long as it."""
    stack = np.empty(int(blas["stack_size"][0]) + WIDTH, STACK_ENTRY)
    return one_record(WINDING_QUERY, blas=blas.ctypes.data, stack=stack.ctypes.data, **fields), stack


@compiled
def winding_numbers(address: Address, points: Numbers, ranks: Numbers, found: Numbers) -> None:
    """`ranks` has an entry for each point, or none."""
    query = record(address, WINDING_QUERY, 0)
    for row in range(len(points)):
        if len(ranks):
            query.rank = ranks[row]
        found[row] = winding_at(query, make_vector((points[row, 0], points[row, 1], points[row, 2], 0.0)))


@inlined
def winding_at(query: WindingQuery, point: Vec3) -> Int:
    blas = record(query.blas, BLAS, 0)
    query.point[0], query.point[1], query.point[2], query.winding = point[0], point[1], point[2], 0
    _traverse(query, blas.nodes, blas.order, blas.root, query.stack)
    return query.winding


@inlined
def _bound_boxes(query: WindingQuery, node: Node) -> Float64x8:
    """Positive for a box that the ray up from the point misses."""
    point = load(query.point, 0, 4) - load(record(query.blas, BLAS, 0).centre, 0, 4)
    gap = maximum(_planes(node, 0) - point[0], _planes(node, WIDTH) - point[1])
    for axis in range(3):
        gap = maximum(gap, (_planes(node, HIGH_PLANES + axis * WIDTH) - point[axis]) * -1.0)
    return maximum(gap, 0.0)


@inlined
def _planes(node: Node, start: Int) -> Float64x8:
    return convert(load(node.planes, start, 8), np.float64)


@inlined
def _visit_triangle(query: WindingQuery, triangle: Int) -> None:
    if query.ranks and pointer(query.ranks, np.int32)[triangle] >= query.rank:
        return
    blas, point = record(query.blas, BLAS, 0), load(query.point, 0, 4)
    a = make_vector((*corner_at(blas, triangle, 0), 0.0)) - point
    b = make_vector((*corner_at(blas, triangle, 1), 0.0)) - point
    c = make_vector((*corner_at(blas, triangle, 2), 0.0)) - point
    # Lane k holds the edge that faces corner k. Kahan's determinant has an exact sign.
    from_x, from_y = make_vector((b[0], c[0], a[0], 0.0)), make_vector((b[1], c[1], a[1], 0.0))
    to_x, to_y = make_vector((c[0], a[0], b[0], 0.0)), make_vector((c[1], a[1], b[1], 0.0))
    product = from_y * to_x
    areas = fma(from_x, to_y, -product) - fma(from_y, to_x, -product)
    side = _side(areas[0], b, c)
    if side != _side(areas[1], c, a) or side != _side(areas[2], a, b):
        return
    if side * (areas[0] * a[2] + areas[1] * b[2] + areas[2] * c[2]) > 0:
        query.winding += side * (pointer(query.factors, np.int8)[triangle] if query.factors else 1)


@inlined
def _side(area: float, start: Vec3, end: Vec3) -> Int:
    """1 if the point is to the left of an edge, -1 if to its right, and 0 if the edge is vertical."""
    if area == 0:
        area = start[1] - end[1] if start[1] != end[1] else end[0] - start[0]
    return 1 if area > 0 else -1 if area < 0 else 0


_traverse = traversal_with(_bound_boxes, _visit_triangle)
