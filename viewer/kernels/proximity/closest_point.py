"""The closest point of a scene, by branch and bound through the TLAS and each BLAS.

Distances are measured in the world, so they hold under any transform.
"""

import math
from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.nodes import Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.proximity.boxes import squared_gaps, squared_gaps_to_point
from viewer.kernels.proximity.primitives import closest_on_ellipsoid, closest_on_segment, closest_on_triangle
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import broadcast, make_vector
from viewer.kernels.simd.types import Float64x8, Triple, Vec3
from viewer.kernels.simd.vec3 import columns_of, cross, dot, magnitude, vector_at
from viewer.kernels.tlas.layout import SHAPE, TLAS
from viewer.kernels.tlas.visibility import is_hidden
from viewer.kernels.traverse.rays import HIT_RECORD

_PADDING = 2.0**-46
"""Of the coordinates that a box is placed with. It widens the box, so that no tie is missed."""
_TIE = 2.0**-50
"""Of the distances to an element's corners. Distances that differ by less than this are equal."""
_ON_EDGE = 1e-9
"""A barycentric weight below this."""
_NEARLY_UNIFORM = 0.9
"""A transform whose least squared stretch is this share of its largest is traversed in its own frame."""


class ClosestQuery:
    points: Address  # float64 (n, 3)
    order: Address  # int32 rows, or 0 for the rows as they come
    max_distance: float
    distances: Address  # float64 for each point
    records: Address  # a HitRecord for each
    corners: Address  # uint8 for each: those of its element, and 0 on a sphere
    sides: Address  # float64 for each, or 0: positive in front of the closest point's pseudonormal
    tlas: Address
    line_blases: Address  # a Blas for each shape
    point_blases: Address
    matrices: Address  # each object's world_from_object (4, 4)
    shape_ids: Address  # int32
    hittable: Address  # bool
    stack: Address
    blas_stack: Address
    # Where the traversal is.
    point: StoredVec3
    object_id: Int
    blas: Address
    axes: Annotated[Numbers, np.float64, (3, 4)]
    position: StoredVec3  # of the object, seen from `point`
    local_point: StoredVec3
    least_stretch: float  # squared; 0 where `local_point` is not used
    determinant: float
    padding: float  # in the object's coordinates
    # The best so far.
    limit: float  # the largest squared distance that may still tie with it
    distance: float
    reach: StoredVec3  # from `point` to it
    best_object: Int  # -1 for none
    best_corners: Int
    best_on_edge: Int
    best_element: Int
    weights: Annotated[Numbers, np.float64, 3]  # on a sphere, the point in its own coordinates
    facing: float  # positive if its front faces `point`
    side: float  # the sum of those over all that tie, each weighted by its angle


CLOSEST_QUERY = dtype_of(ClosestQuery)
_BLAS_BYTES = BLAS.itemsize


@compiled
def find_closest(query_address: Address, start: int, stop: int) -> None:
    query = record(query_address, CLOSEST_QUERY, 0)
    tlas, query.best_object = record(query.tlas, TLAS, 0), -1
    for place in range(start, stop):
        row = np.int64(pointer(query.order, np.int32)[place]) if query.order else place
        point, query.distance = vector_at(query.points + 24 * row, 8), query.max_distance
        if query.best_object >= 0:  # The last answer is a point of the scene, so it bounds this one.
            reach = load(query.reach, 0, 4) + (load(query.point, 0, 4) - point)
            size = magnitude(reach) + magnitude(point) + magnitude(load(query.position, 0, 4))
            query.distance = min(query.distance, math.sqrt(dot(reach, reach)) + 1e-9 * size)
        store(query.point, 0, point)
        query.best_object = -1
        while True:
            query.limit = query.distance * query.distance * (1 + _TIE)
            _traverse_tlas(query, tlas.nodes, tlas.order, tlas.root, query.stack)
            if query.best_object >= 0 or query.distance == query.max_distance:
                break
            query.distance = query.max_distance
        _write_answer(query, row)


@inlined
def _write_answer(query: ClosestQuery, row: Int) -> None:
    found = record(query.records, HIT_RECORD, row)
    pointer(query.distances, np.float64)[row] = query.distance if query.best_object >= 0 else math.inf
    pointer(query.corners, np.uint8)[row] = query.best_corners
    found.object_id, found.triangle, found.front = query.best_object, query.best_element, query.facing > 0
    for corner in range(3):
        found.weights[corner] = query.weights[corner] + 0.0
    if query.sides:
        pointer(query.sides, np.float64)[row] = query.side


@inlined
def _bound_instances(query: ClosestQuery, node: Node) -> Float64x8:
    point = load(query.point, 0, 4)
    offset = point - load(record(query.tlas, TLAS, 0).bvh_centre, 0, 4)
    return squared_gaps_to_point(node, offset, _PADDING * (magnitude(offset) + magnitude(point)))


@inlined
def _bound_elements(query: ClosestQuery, node: Node) -> Float64x8:
    centre = record(query.blas, BLAS, 0).centre
    if query.least_stretch:
        local = load(query.local_point, 0, 4) - load(centre, 0, 4)
        return squared_gaps_to_point(node, local, query.padding) * query.least_stretch
    x, y, z = load(query.axes, 0, 4), load(query.axes, 4, 4), load(query.axes, 8, 4)
    offset = _from_point(query, (centre[0], centre[1], centre[2]))
    padding = _PADDING * (magnitude(offset) + magnitude(load(query.position, 0, 4)))
    return squared_gaps(node, x, y, z, offset, broadcast(padding, 4))


@inlined
def _from_point(query: ClosestQuery, local: Triple) -> Vec3:
    x, y, z = load(query.axes, 0, 4), load(query.axes, 4, 4), load(query.axes, 8, 4)
    return x * local[0] + y * local[1] + z * local[2] + load(query.position, 0, 4)


@inlined
def _keep(
    query: ClosestQuery,
    reach: Vec3,
    normal: Vec3,
    angle: float,
    size: float,
    element: tuple[Int, Int, Triple],
) -> None:
    """Equal distances go to the lower object, the element with fewer corners, the triangle that holds the
    point within its edges, and the lower row, in that order.

    Those that tie make up the angle-weighted pseudonormal (Bærentzen and Aanæs 2005, "Signed Distance
    Computation Using the Angle Weighted Pseudonormal").
    """
    distance, slack, (corners, row, weights) = math.sqrt(dot(reach, reach)), _TIE * size, element
    if not distance <= min(query.distance + slack, query.max_distance):
        return
    is_first = query.best_object < 0 or distance < query.distance - slack
    facing = -dot(normal, reach) * query.determinant
    if query.sides:
        share = angle * facing / (abs(query.determinant) * math.sqrt(dot(normal, normal))) if facing else 0.0
        query.side = share if is_first else query.side + share
    on_edge = int(corners == 3 and min(weights) < _ON_EDGE)
    best = query.best_object, query.best_corners, query.best_on_edge, query.best_element
    if is_first or (query.object_id, corners, on_edge, row) < best:
        query.best_on_edge = on_edge
        query.distance, query.limit, query.facing = distance, (distance + slack) ** 2, facing
        query.best_object, query.best_corners, query.best_element = query.object_id, corners, row
        query.weights[0], query.weights[1], query.weights[2] = weights
        store(query.reach, 0, reach)


@inlined
def _visit_element(query: ClosestQuery, element: Int) -> None:
    blas = record(query.blas, BLAS, 0)
    a = _from_point(query, corner_at(blas, element, 0))
    b = _from_point(query, corner_at(blas, element, min(1, blas.corners - 1)))
    c = _from_point(query, corner_at(blas, element, blas.corners - 1))
    # No point of it is nearer than its nearest corner is along any one direction.
    towards = a + b + c
    nearest = min(dot(towards, a), dot(towards, b), dot(towards, c))
    if nearest * abs(nearest) > query.limit * dot(towards, towards) * (1 + _PADDING):
        return
    if blas.corners == 3:
        squared, weights = closest_on_triangle(a, b, c)
    else:
        squared, share = closest_on_segment(a, b)
        weights = 1 - share, share, 0.0
    if squared > query.limit or is_hidden(
        record(query.tlas, TLAS, 0), query.object_id, blas.corners, element
    ):
        return
    normal, angle = cross(b - a, c - a), math.pi
    if query.sides and max(weights) == 1:
        cosine = dot(b - a, c - a) if weights[0] else dot(c - b, a - b) if weights[1] else dot(a - c, b - c)
        angle = math.atan2(math.sqrt(dot(normal, normal)), cosine)
    reach, size = a * weights[0] + b * weights[1] + c * weights[2], magnitude(a) + magnitude(b) + magnitude(c)
    _keep(query, reach, normal, angle, size, (blas.corners, element, weights))


_traverse_blas = traversal_with(_bound_elements, _visit_element)


@inlined
def _enter_instance(query: ClosestQuery, x: Vec3, y: Vec3, z: Vec3, position: Vec3) -> None:
    store(query.axes, 0, x)
    store(query.axes, 4, y)
    store(query.axes, 8, z)
    store(query.position, 0, position)
    query.determinant = dot(x, cross(y, z))
    # Gershgorin's bound on the least eigenvalue of the metric.
    least = min(dot(x, x), dot(y, y), dot(z, z)) - abs(dot(x, y)) - abs(dot(y, z)) - abs(dot(z, x))
    query.least_stretch = least if least > _NEARLY_UNIFORM * max(dot(x, x), dot(y, y), dot(z, z)) else 0.0
    cramer = dot(position, cross(y, z)), dot(position, cross(z, x)), dot(position, cross(x, y)), 0.0
    local = make_vector(cramer) / -query.determinant
    store(query.local_point, 0, local)
    query.padding = _PADDING * magnitude(local)


@inlined
def _visit_instance(query: ClosestQuery, number: Int) -> None:
    slot = pointer(query.shape_ids, np.int32)[number]
    if slot < 0 or not pointer(query.hittable, np.uint8)[number]:
        return
    shape, query.object_id = record(record(query.tlas, TLAS, 0).shapes, SHAPE, slot), number
    x, y, z, position = columns_of(query.matrices, number)
    position = position - load(query.point, 0, 4)
    _enter_instance(query, x, y, z, position)
    if shape.is_sphere:
        radius = shape.radius
        found = closest_on_ellipsoid(x * radius, y * radius, z * radius, position) * radius
        local = found[0], found[1], found[2]
        normal = cross(y, z) * found[0] + cross(z, x) * found[1] + cross(x, y) * found[2]
        _keep(query, _from_point(query, local), normal, 1.0, 0.0, (0, -1, local))
        return
    for address in (
        shape.blas,
        query.line_blases + slot * _BLAS_BYTES,
        query.point_blases + slot * _BLAS_BYTES,
    ):
        query.blas, blas = address, record(address, BLAS, 0)
        if blas.count:
            _traverse_blas(query, blas.nodes, blas.order, blas.root, query.blas_stack)


_traverse_tlas = traversal_with(_bound_instances, _visit_instance)
