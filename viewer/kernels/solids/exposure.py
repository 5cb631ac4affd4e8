"""The surface of the union of shells that touch or overlap.

Each triangle is split into convex fragments along the triangles that meet it. The winding numbers on the two
sides of a fragment then tell whether it is buried (Zhou et al. 2016, "Mesh Arrangements for Solid Geometry").
"""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, Blas, corner_at
from viewer.kernels.bvh.nodes import Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.proximity.boxes import box_gaps
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import make_vector, maximum, minimum
from viewer.kernels.simd.types import Float64x8, Vec3
from viewer.kernels.simd.vec3 import cross, dot
from viewer.kernels.solids.winding import WINDING_QUERY, WindingQuery, winding_at


class CrossingQuery:
    """For the segments in which other triangles meet the plane of one."""

    low: StoredVec3  # of the triangle's box, from the BVH's centre
    high: StoredVec3
    origin: StoredVec3  # and the axes of the triangle's frame
    x: StoredVec3
    y: StoredVec3
    normal: StoredVec3
    limit: float  # the tolerance
    blas: Address
    segments: Address  # float64 (count, 2, 2), with room for one more than there are triangles
    count: Int


CROSSING_QUERY = dtype_of(CrossingQuery)


@compiled
def exposed_parts(address: Address, winding_address: Address, first: int, weights: Numbers) -> Numbers:
    """Set the weight of each triangle from `first` on: the share of the union's surface that it stands for.

    One that is split gets 0, and its fragments are returned, as three corners and a weight each (k, 10).
    """
    query, windings = record(address, CROSSING_QUERY, 0), record(winding_address, WINDING_QUERY, 0)
    blas, found = record(query.blas, BLAS, 0), [0.0][:0]
    for row in range(len(weights)):
        weights[row], query.count = 0, 0
        a, b, c = _corner(blas, first + row, 0), _corner(blas, first + row, 1), _corner(blas, first + row, 2)
        if not _set_frame(query, a, b, c):
            continue
        _traverse(query, blas.nodes, blas.order, blas.root, windings.stack)
        x, y = load(query.x, 0, 4), load(query.y, 0, 4)
        whole = np.array(((0.0, 0.0), (dot(b - a, x), 0.0), (dot(c - a, x), dot(c - a, y))))
        waiting = [(whole, 0)]
        while waiting:
            polygon, segment = waiting.pop()
            while segment < query.count and not _divides(query, segment, polygon):
                segment += 1
            if segment < query.count:
                for side in (-1.0, 1.0):
                    waiting.append((_part_beside(query, segment, polygon, side), segment + 1))
                continue
            middle = a + x * polygon[:, 0].mean() + y * polygon[:, 1].mean()
            weight = _exposure(windings, middle, load(query.normal, 0, 4) * (2 * query.limit))
            if polygon is whole:
                weights[row] = weight
            elif weight:
                for blade in range(2, len(polygon)):
                    for corner in (0, blade - 1, blade):
                        point = a + x * polygon[corner, 0] + y * polygon[corner, 1]
                        for axis in range(3):
                            found.append(point[axis])
                    found.append(weight)
    return np.array(found).reshape(-1, 10)


@inlined
def _corner(blas: Blas, triangle: Int, corner: Int) -> Vec3:
    return make_vector((*corner_at(blas, triangle, corner), 0.0))


@inlined
def _set_frame(query: CrossingQuery, a: Vec3, b: Vec3, c: Vec3) -> bool:
    """False for a triangle with no area."""
    normal, centre = cross(b - a, c - a), load(record(query.blas, BLAS, 0).centre, 0, 4)
    if not dot(normal, normal) > 0:
        return False
    normal, x = normal / math.sqrt(dot(normal, normal)), (b - a) / math.sqrt(dot(b - a, b - a))
    store(query.low, 0, minimum(minimum(a, b), c) - centre)
    store(query.high, 0, maximum(maximum(a, b), c) - centre)
    store(query.origin, 0, a)
    store(query.x, 0, x)
    store(query.y, 0, cross(normal, x))
    store(query.normal, 0, normal)
    return True


@inlined
def _exposure(windings: WindingQuery, point: Vec3, step: Vec3) -> float:
    """Layers that coincide share the change from inside to outside between them."""
    behind: Int = 0
    before: Int = 0
    for side in (-1.0, 1.0):
        behind, before = before, winding_at(windings, point + step * side)
    return (int(behind != 0) - int(before != 0)) / (behind - before) if behind != before else 0.0


@inlined
def _bound_boxes(query: CrossingQuery, node: Node) -> Float64x8:
    return box_gaps(node, query.low, query.high)


@inlined
def _visit_triangle(query: CrossingQuery, triangle: Int) -> None:
    blas, origin, normal = record(query.blas, BLAS, 0), load(query.origin, 0, 4), load(query.normal, 0, 4)
    ends, count = pointer(query.segments + 32 * query.count, np.float64), 0
    for corner in range(3):
        start = _corner(blas, triangle, corner) - origin
        end = _corner(blas, triangle, (corner + 1) % 3) - origin
        low, high = dot(start, normal), dot(end, normal)
        if abs(low) > query.limit:
            if low * high > 0 or abs(high) <= query.limit:
                continue
            start = start + (end - start) * (low / (low - high))
        ends[2 * count], ends[2 * count + 1] = (
            dot(start, load(query.x, 0, 4)),
            dot(start, load(query.y, 0, 4)),
        )
        count += 1
    # One point only touches, and three lie in the plane.
    query.count += count == 2 and math.hypot(ends[2] - ends[0], ends[3] - ends[1]) > query.limit


_traverse = traversal_with(_bound_boxes, _visit_triangle)


@inlined
def _along_and_across(
    query: CrossingQuery, segment: Int, polygon: Numbers, corner: Int
) -> tuple[float, float]:
    """A corner's place along a segment as a share of it, and its signed distance from the segment's line."""
    ends = pointer(query.segments + 32 * segment, np.float64)
    span_x, span_y = ends[2] - ends[0], ends[3] - ends[1]
    x, y, squared = polygon[corner, 0] - ends[0], polygon[corner, 1] - ends[1], span_x**2 + span_y**2
    return (x * span_x + y * span_y) / squared, (y * span_x - x * span_y) / math.sqrt(squared)


@inlined
def _divides(query: CrossingQuery, segment: Int, polygon: Numbers) -> bool:
    """Whether the segment runs through the polygon's interior."""
    left, right, enters, leaves = 0.0, 0.0, math.inf, -math.inf
    last_along, last_across = _along_and_across(query, segment, polygon, len(polygon) - 1)
    for corner in range(len(polygon)):
        along, across = _along_and_across(query, segment, polygon, corner)
        left, right = max(left, across), max(right, -across)
        if (across > 0) != (last_across > 0):
            crossing = along + (last_along - along) * across / (across - last_across)
            enters, leaves = min(enters, crossing), max(leaves, crossing)
        last_along, last_across = along, across
    return min(left, right) > query.limit and enters < 1 and leaves > 0


@compiled
def _part_beside(query: CrossingQuery, segment: Int, polygon: Numbers, side: float) -> Numbers:
    """What lies on one side of the segment's line (Sutherland and Hodgman 1974)."""
    part, count = np.empty((2 * len(polygon), 2)), 0
    last = side * _along_and_across(query, segment, polygon, len(polygon) - 1)[1]
    for corner in range(len(polygon)):
        across = side * _along_and_across(query, segment, polygon, corner)[1]
        if (across > 0) != (last > 0):
            for axis in range(2):
                step = polygon[corner - 1, axis] - polygon[corner, axis]
                part[count, axis] = polygon[corner, axis] + step * across / (across - last)
            count += 1
        if across > 0:
            part[count, 0], part[count, 1] = polygon[corner, 0], polygon[corner, 1]
            count += 1
        last = across
    return part[:count]
