"""Winding numbers about closed shells: the signed count of the triangles that a ray along an axis crosses.

The signs are exact. Where the ray meets an edge or a vertex, the point counts as moved by (e, e * e)
for a vanishing e (Edelsbrunner and Mücke 1990, "Simulation of Simplicity"), so each layer counts once.
"""

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.build import BlasSet
from viewer.kernels.bvh.nodes import WIDTH, Node
from viewer.kernels.bvh.traversal import STACK_ENTRY, traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import address_of, load, pointer, record, store
from viewer.kernels.proximity.boxes import box_gaps
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of, one_record
from viewer.kernels.simd.functions import fma, make_vector
from viewer.kernels.simd.types import Float64x8, Vec3


class WindingQuery:
    point: StoredVec3
    centred: StoredVec3  # the point, from the BVH's centre
    low: StoredVec3  # of the box that the ray is, likewise
    high: StoredVec3
    half_size: StoredVec3  # of the mesh's box
    axis: Int  # of the ray
    direction: Int  # 1 or -1
    limit: float  # always 0
    blas: Address
    stack: Address
    factors: Address  # int8 for each triangle, by which it counts; 0 for no table
    ranks: Address  # int32 for each triangle; 0 for no table
    rank: Int  # only triangles of a lower rank count
    winding: Int


WINDING_QUERY = dtype_of(WindingQuery)


def winding_query(bvh: BlasSet, **fields: Int) -> tuple[Numbers, Numbers]:
    """A query on a set of one Blas, and the stack that must live as long as it."""
    stack = np.empty(int(bvh.blases["stack_size"][0]) + WIDTH, STACK_ENTRY)
    half_size = bvh.nodes["planes"][bvh.blases["root"][0], 3:].max(axis=1)
    addresses = {"blas": address_of(bvh.blases), "stack": address_of(stack)}
    return one_record(WINDING_QUERY, half_size=(*half_size, 0), **addresses, **fields), stack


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
    store(query.point, 0, point)
    store(query.centred, 0, point - load(blas.centre, 0, 4))
    # The shortest way out of the mesh's box meets the fewest nodes.
    x, y, z = abs(query.centred[0]), abs(query.centred[1]), abs(query.centred[2])
    x, y, z = query.half_size[0] - x, query.half_size[1] - y, query.half_size[2] - z
    query.axis = 2 if z <= min(x, y) else 1 if y <= x else 0
    query.winding, query.direction = 0, 1 if query.centred[query.axis] >= 0 else -1
    for axis in range(3):
        is_along = axis == query.axis
        query.low[axis] = -np.inf if is_along and query.direction < 0 else query.centred[axis]
        query.high[axis] = np.inf if is_along and query.direction > 0 else query.centred[axis]
    _traverse(query, blas.nodes, blas.order, blas.root, query.stack)
    return query.winding


@inlined
def _bound_boxes(query: WindingQuery, node: Node) -> Float64x8:
    return box_gaps(node, query.low, query.high)


@inlined
def _visit_triangle(query: WindingQuery, triangle: Int) -> None:
    if query.ranks and pointer(query.ranks, np.int32)[triangle] >= query.rank:
        return
    a, b, c = _corner(query, triangle, 0), _corner(query, triangle, 1), _corner(query, triangle, 2)
    # Lane k holds the edge that faces corner k. Kahan's determinant has an exact sign.
    from_x, from_y = make_vector((b[0], c[0], a[0], 0.0)), make_vector((b[1], c[1], a[1], 0.0))
    to_x, to_y = make_vector((c[0], a[0], b[0], 0.0)), make_vector((c[1], a[1], b[1], 0.0))
    product = from_y * to_x
    areas = fma(from_x, to_y, -product) - fma(from_y, to_x, -product)
    side = _side(areas[0], b, c)
    if side != _side(areas[1], c, a) or side != _side(areas[2], a, b):
        return
    side *= query.direction
    if side * (areas[0] * a[2] + areas[1] * b[2] + areas[2] * c[2]) > 0:
        query.winding += side * (pointer(query.factors, np.int8)[triangle] if query.factors else 1)


@inlined
def _corner(query: WindingQuery, triangle: Int, corner: Int) -> Vec3:
    """From the point, in a right-handed frame whose z is the ray's axis."""
    x, y, z = corner_at(record(query.blas, BLAS, 0), triangle, corner)
    x, y, z = x - query.point[0], y - query.point[1], z - query.point[2]
    return make_vector(
        (x, y, z, 0.0) if query.axis == 2 else (y, z, x, 0.0) if query.axis == 0 else (z, x, y, 0.0)
    )


@inlined
def _side(area: float, start: Vec3, end: Vec3) -> Int:
    """1 if the point is to the left of an edge, -1 if to its right, and 0 if it runs along the ray."""
    if area == 0:
        area = start[1] - end[1] if start[1] != end[1] else end[0] - start[0]
    return 1 if area > 0 else -1 if area < 0 else 0


_traverse = traversal_with(_bound_boxes, _visit_triangle)
