"""The closest point of a scene, by branch and bound through the TLAS and each BLAS.

Distances are measured in the world, so they hold under any transform.
"""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.nodes import HIGH_PLANES, WIDTH, Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.proximity.primitives import closest_on_ellipsoid, closest_on_segment, closest_on_triangle
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import absolute, broadcast, convert, make_vector
from viewer.kernels.simd.types import Float64x8, Triple, Vec3
from viewer.kernels.simd.vec3 import columns_of, dot, magnitude
from viewer.kernels.simd.vectors import maximum
from viewer.kernels.tlas.layout import SHAPE, TLAS

_ROUNDING = 2.0**-46
"""Of the coordinates that a box is placed with. It widens the box, so that no tie is missed."""


class ClosestQuery:
    point: StoredVec3
    limit: float  # the squared distance of the best so far
    tlas: Address
    line_blases: Address  # a Blas for each shape
    point_blases: Address
    matrices: Address  # each object's world_from_object (4, 4)
    shape_ids: Address  # int32
    hittable: Address  # bool
    stack: Address
    blas_stack: Address
    # Where the traversal is.
    object_id: Int
    blas: Address
    axes: Annotated[Numbers, np.float64, (3, 4)]
    position: StoredVec3  # of the object, seen from `point`
    # The best so far.
    best_object: Int  # -1 for none
    best_corners: Int  # of its element: 3, 2 or 1, and 0 on a sphere
    best_element: Int
    weights: Annotated[Numbers, np.float64, 3]  # on a sphere, the point in its own coordinates


CLOSEST_QUERY = dtype_of(ClosestQuery)
_BLAS_BYTES = BLAS.itemsize


@compiled
def find_closest(query_address: Address) -> None:
    query = record(query_address, CLOSEST_QUERY, 0)
    tlas, query.best_object = record(query.tlas, TLAS, 0), -1
    _traverse_tlas(query, tlas.nodes, tlas.order, tlas.root, query.stack)


@inlined
def _bound_instances(query: ClosestQuery, node: Node) -> Float64x8:
    offset = load(record(query.tlas, TLAS, 0).bvh_centre, 0, 4) - load(query.point, 0, 4)
    x, y, z = make_vector((1.0, 0, 0, 0)), make_vector((0.0, 1, 0, 0)), make_vector((0.0, 0, 1, 0))
    return _squared_gaps(node, x, y, z, offset, magnitude(offset) + magnitude(load(query.point, 0, 4)))


@inlined
def _bound_elements(query: ClosestQuery, node: Node) -> Float64x8:
    centre = record(query.blas, BLAS, 0).centre
    x, y, z = load(query.axes, 0, 4), load(query.axes, 4, 4), load(query.axes, 8, 4)
    offset = _from_point(query, (centre[0], centre[1], centre[2]))
    return _squared_gaps(node, x, y, z, offset, magnitude(offset) + magnitude(load(query.position, 0, 4)))


@inlined
def _squared_gaps(node: Node, x: Vec3, y: Vec3, z: Vec3, offset: Vec3, size: float) -> Float64x8:
    """From the origin to the axis-aligned box around each transformed box of a node (Arvo 1990)."""
    (middle_x, half_x), (middle_y, half_y), (middle_z, half_z) = (
        _extent(node, 0),
        _extent(node, 1),
        _extent(node, 2),
    )
    total = broadcast(0.0, 8)
    for axis in range(3):
        middle = middle_x * x[axis] + middle_y * y[axis] + middle_z * z[axis] + offset[axis]
        half = half_x * abs(x[axis]) + half_y * abs(y[axis]) + half_z * abs(z[axis])
        gap = maximum(absolute(middle) - half - _ROUNDING * size, 0.0)
        total = total + gap * gap
    return total


@inlined
def _extent(node: Node, axis: Int) -> tuple[Float64x8, Float64x8]:
    low = convert(load(node.planes, WIDTH * axis, 8), np.float64)
    high = convert(load(node.planes, WIDTH * axis + HIGH_PLANES, 8), np.float64)
    return (low + high) * 0.5, (high - low) * 0.5


@inlined
def _from_point(query: ClosestQuery, local: Triple) -> Vec3:
    x, y, z = load(query.axes, 0, 4), load(query.axes, 4, 4), load(query.axes, 8, 4)
    return x * local[0] + y * local[1] + z * local[2] + load(query.position, 0, 4)


@inlined
def _keep(query: ClosestQuery, squared: float, corners: Int, element: Int, weights: Triple) -> None:
    """Equal distances go to the lower object, then the element with fewer corners, then the lower row."""
    best = query.best_object, query.best_corners, query.best_element
    wins_tie = query.best_object < 0 or (query.object_id, corners, element) < best
    if squared < query.limit or (squared == query.limit and wins_tie):
        query.limit, query.best_object = squared, query.object_id
        query.best_corners, query.best_element = corners, element
        query.weights[0], query.weights[1], query.weights[2] = weights


@inlined
def _visit_element(query: ClosestQuery, element: Int) -> None:
    blas = record(query.blas, BLAS, 0)
    a = _from_point(query, corner_at(blas, element, 0))
    last = _from_point(query, corner_at(blas, element, blas.corners - 1))
    if blas.corners == 3:
        squared, weights = closest_on_triangle(a, _from_point(query, corner_at(blas, element, 1)), last)
    else:
        squared, share = closest_on_segment(a, last)
        weights = 1 - share, share, 0.0
    _keep(query, squared, blas.corners, element, weights)


_traverse_blas = traversal_with(_bound_elements, _visit_element)


@inlined
def _visit_instance(query: ClosestQuery, number: Int) -> None:
    slot = pointer(query.shape_ids, np.int32)[number]
    if slot < 0 or not pointer(query.hittable, np.uint8)[number]:
        return
    shape, query.object_id = record(record(query.tlas, TLAS, 0).shapes, SHAPE, slot), number
    x, y, z, position = columns_of(query.matrices, number)
    position = position - load(query.point, 0, 4)
    store(query.axes, 0, x)
    store(query.axes, 4, y)
    store(query.axes, 8, z)
    store(query.position, 0, position)
    if shape.is_sphere:
        radius = shape.radius
        found = closest_on_ellipsoid(x * radius, y * radius, z * radius, position) * radius
        local = found[0], found[1], found[2]
        _keep(query, dot(_from_point(query, local), _from_point(query, local)), 0, 0, local)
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
