"""Each object's bounding sphere, box and inverse transform, from its shape and its place."""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, vertex_at
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import absolute, broadcast, make_vector
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import columns_of, cross, dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS, Instance
from viewer.kernels.tlas.update import node_extent, refit

_SHAPE_BYTES = SHAPE.itemsize
_FLAT = 1e-12
"""A transform whose determinant is this small beside its rows and its columns has no usable inverse."""
_THICKNESS = 1e-8
"""Of its size, for an object that is flattened. Less would cost its hits digits, and more would show."""
_ROUNDING = 2.0**-46


@standalone
def measure_shapes(shapes: Address, count: Int) -> None:
    """Find each mesh's bounding sphere, and its box where that is not given."""
    for row in range(count):
        shape = record(shapes, SHAPE, row)
        if shape.is_sphere:
            continue
        blas = record(shape.blas, BLAS, 0)
        if math.isnan(shape.middle[0]):
            middle, half_size = node_extent(blas.nodes, blas.root)
            store(shape.middle, 0, middle + load(blas.centre, 0, 4))
            store(shape.half_size, 0, half_size)
        middle, half_size = load(shape.middle, 0, 4), load(shape.half_size, 0, 4)
        farthest = 0.0
        for vertex in range(shape.vertex_count):
            offset = make_vector((*vertex_at(blas, vertex), 0.0)) - middle
            farthest = dot(offset, offset) if dot(offset, offset) > farthest else farthest
        shape.radius = math.sqrt(min(farthest, dot(half_size, half_size)))


@standalone
def update_instances(
    tlas_address: Address,
    numbers: Address,
    count: Int,
    matrices: Address,
    shape_ids: Address,
    hittable: Address,
    boxes: Address,
) -> bool:
    """Bring `count` objects, numbered in int64, up to date from the scene's columns.

    Their world boxes go to the address `boxes` or, if that is 0, into the BVH. Returns False if one of
    them has no slot there, or lies out of its range.
    """
    tlas, fits = record(tlas_address, TLAS, 0), True
    for row in range(count):
        number = pointer(numbers, np.int64)[row]
        shape_id = pointer(shape_ids, np.int32)[number]
        instance = record(tlas.instances, INSTANCE, number)
        middle = half_size = broadcast(np.nan, 4)
        if pointer(hittable, np.uint8)[number] and shape_id >= 0:
            middle, half_size = _place(instance, tlas.shapes + shape_id * _SHAPE_BYTES, matrices, number)
        else:
            instance.is_hittable = False
        low, high = middle - half_size, middle + half_size
        if boxes:
            instance.slot = -1
            for axis in range(3):
                pointer(boxes, np.float64)[6 * number + axis] = low[axis]
                pointer(boxes, np.float64)[6 * number + 3 + axis] = high[axis]
        elif not math.isnan(low[0]):
            fits &= refit(tlas, instance.slot, low, high)
    return fits


@inlined
def _place(instance: Instance, shape_address: Address, matrices: Address, number: Int) -> tuple[Vec3, Vec3]:
    """Returns the middle and the half size of the object's world box."""
    shape = record(shape_address, SHAPE, 0)
    x, y, z, position = columns_of(matrices, number)
    x, y, z, invertible = _thickened(x, y, z)
    first, second, third = cross(y, z), cross(z, x), cross(x, y)
    determinant = dot(x, first)
    for axis in range(3):
        column = make_vector((first[axis], second[axis], third[axis], 0.0)) / determinant
        store(instance.object_from_world, 4 * axis, column)
    store(instance.position, 0, position)

    middle, half = shape.middle, shape.half_size
    centre = x * middle[0] + y * middle[1] + z * middle[2] + position
    half_size = absolute(x) * half[0] + absolute(y) * half[1] + absolute(z) * half[2]
    size = magnitude(x) * abs(middle[0]) + magnitude(y) * abs(middle[1]) + magnitude(z) * abs(middle[2])
    rounding = _ROUNDING * (size + magnitude(position) + magnitude(half_size))
    store(instance.centre, 0, centre)
    instance.radius = shape.radius * _largest_stretch(x, y, z) + rounding
    instance.shape, instance.is_hittable = shape_address, invertible
    return centre, half_size + make_vector((rounding, rounding, rounding, 0.0))


@inlined
def _thickened(x: Vec3, y: Vec3, z: Vec3) -> tuple[Vec3, Vec3, Vec3, bool]:
    """A transform's columns, and whether they have an inverse.

    A flattened object is still drawn, so it gets a slight thickness for rays to find it by.
    """
    first, second, third = cross(y, z), cross(z, x), cross(x, y)
    rows = absolute(x) + absolute(y) + absolute(z)
    volume = min(rows[0] * rows[1] * rows[2], magnitude(x) * magnitude(y) * magnitude(z))
    if abs(dot(x, first)) > _FLAT * volume:
        return x, y, z, True
    # The cofactors of a flat transform take its lost direction to the normal of its plane.
    step = _THICKNESS / magnitude(rows)
    if magnitude(first) + magnitude(second) + magnitude(third) > _FLAT * magnitude(rows) ** 2:
        return x + first * step, y + second * step, z + third * step, True
    return x, y, z, False


@inlined
def _largest_stretch(x: Vec3, y: Vec3, z: Vec3) -> float:
    """Gershgorin's bound on the largest singular value, which is exact unless the transform shears."""
    xy, yz, zx = abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x))
    return math.sqrt(max(dot(x, x) + xy + zx, dot(y, y) + xy + yz, dot(z, z) + yz + zx))
