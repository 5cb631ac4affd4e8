"""Boxes as the builder sees them.

A box is eight float32 lanes: the low corner, a spare, the negated high corner and a spare. The union
of two boxes is then their minimum.
"""

from typing import TypeAlias

import numpy as np

from viewer.kernels.bvh.blas import Blas, corner_at
from viewer.kernels.bvh.nodes import CHILDREN, HIGH_PLANES, NODE_BYTES, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import (
    absolute,
    bitmask,
    broadcast,
    convert,
    make_vector,
    maximum,
    minimum,
    shuffle,
    where,
)
from viewer.kernels.simd.types import Float32x8, Vec3

_FLOAT32_MARGIN = 2.0**-21
"""Of a coordinate: covers its rounding to float32, and its share of the box test's rounding."""
_FLOAT64_MARGIN = 2.0**-45
"""Of the largest coordinate: covers the triangle test's rounding, which mixes the axes."""
_LARGEST = 1e37


Box: TypeAlias = Float32x8


@inlined
def no_box() -> Box:
    return broadcast(np.float32(np.inf), 8)


@inlined
def outward_box(low: Vec3, high: Vec3) -> Box:
    """A box that holds the one between two float64 corners (x, y, z, 0), with a little to spare."""
    box = convert(shuffle(low, -high, "01234567"), np.float32)
    size = absolute(box)
    largest = maximum(size, shuffle(size, size, "12035647"))
    largest = maximum(largest, shuffle(size, size, "20136457"))
    return box - (size * _FLOAT32_MARGIN + (largest * _FLOAT64_MARGIN + 1 / _LARGEST))


@inlined
def choose_centre(blas: Blas) -> None:
    """Put the centre among the elements, where float32 is finest: at the median of three of them."""
    low = high = middle = broadcast(0.0, 4)
    for step in range(3 if blas.count else 0):
        corner = make_vector((*corner_at(blas, blas.count * (2 * step + 1) // 6, 0), 0.0))
        corner = where(absolute(corner) < _LARGEST, corner, 0.0)
        low, high = (corner, corner) if step == 0 else (low, high)
        middle = maximum(low, minimum(high, corner))
        low, high = minimum(low, corner), maximum(high, corner)
    store(blas.centre, 0, middle)


@inlined
def has_area(a: Vec3, b: Vec3, c: Vec3) -> bool:
    ab, ac = b - a, c - a
    return bitmask(ab * shuffle(ac, ac, "1203") != ac * shuffle(ab, ab, "1203")) != 0


@inlined
def is_finite(sizes: Vec3) -> bool:
    """Whether coordinates whose magnitudes add up to these fit in a box."""
    return bitmask(sizes < _LARGEST) == 15


@inlined
def element_box(blas: Blas, element: Int) -> tuple[Box, bool]:
    """The box from the source's centre, and whether the element is finite and, if a triangle, has an area."""
    last = blas.corners - 1
    a = make_vector((*corner_at(blas, element, 0), 0.0))
    b = make_vector((*corner_at(blas, element, last >> 1), 0.0))
    c = make_vector((*corner_at(blas, element, last), 0.0))
    centre = load(blas.centre, 0, 4)
    box = outward_box(minimum(minimum(a, b), c) - centre, maximum(maximum(a, b), c) - centre)
    return box, is_finite(absolute(a) + absolute(b) + absolute(c)) & (has_area(a, b, c) | (last < 2))


@inlined
def write_slot(node: Address, slot: Int, box: Box, child: Int) -> None:
    """Fill one slot of the node at an address."""
    planes = pointer(node, np.float32)
    for axis in range(3):
        planes[8 * axis + slot] = box[axis]
        planes[8 * axis + HIGH_PLANES + slot] = -box[axis + 4]
    pointer(node, np.int32)[CHILDREN + slot] = child


@inlined
def read_slot(node: Address, slot: Int) -> tuple[Box, Int]:
    planes = pointer(node + 4 * slot, np.float32)
    x, y, z = planes[HIGH_PLANES], planes[HIGH_PLANES + WIDTH], planes[HIGH_PLANES + 2 * WIDTH]
    box = make_vector((planes[0], planes[WIDTH], planes[2 * WIDTH], 0, -x, -y, -z, 0))
    return box, np.int64(pointer(node, np.int32)[CHILDREN + slot])


@inlined
def node_box(nodes: Address, node: Int) -> Box:
    box = no_box()
    for slot in range(WIDTH):
        box = minimum(box, read_slot(nodes + node * NODE_BYTES, slot)[0])
    return box


@inlined
def half_area(box: Box) -> float:
    x, y, z = np.float64(box[0] + box[4]), np.float64(box[1] + box[5]), np.float64(box[2] + box[6])
    return x * y + y * z + z * x
