"""Boxes as the builder sees them.

A box is eight float32 lanes: the low corner, a spare, the negated high corner and a spare. The union
of two boxes is then their minimum.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, bits, convert, lanes, repeated, shuffle, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.sources import corner_at

_FLOAT32_MARGIN = 2.0**-21
"""Of a coordinate: covers its rounding to float32, and its share of the box test's rounding."""
_FLOAT64_MARGIN = 2.0**-45
"""Of the largest coordinate: covers the triangle test's rounding, which mixes the axes."""
_LARGEST = 1e37


@inlined
def no_box() -> Any:
    return repeated(np.float32(np.inf), 8)


@inlined
def outward_box(low: Any, high: Any) -> Any:
    """A box that holds the one between two float64 corners (x, y, z, 0), with a little to spare."""
    box = convert(shuffle(low, -high, "01234567"), np.float32)
    size = absolute(box)
    largest = maximum(size, shuffle(size, size, "12035647"))
    largest = maximum(largest, shuffle(size, size, "20136457"))
    return box - (size * _FLOAT32_MARGIN + (largest * _FLOAT64_MARGIN + 1 / _LARGEST))


@inlined
def choose_centre(source: Any) -> None:
    """Put the centre among the elements, where float32 is finest: at the median of three of them."""
    low = high = middle = repeated(0.0, 4)
    for step in range(3 if source.count else 0):
        corner = lanes((*corner_at(source, source.count * (2 * step + 1) // 6, 0), 0.0))
        corner = where(absolute(corner) < _LARGEST, corner, 0.0)
        low, high = (corner, corner) if step == 0 else (low, high)
        middle = maximum(low, minimum(high, corner))
        low, high = minimum(low, corner), maximum(high, corner)
    store(source.centre, 0, middle)


@inlined
def element_box(source: Any, element: int) -> tuple[Any, bool]:
    """The box from the source's centre, and whether the element is finite and, if a triangle, has an area."""
    last = source.corners - 1
    a = lanes((*corner_at(source, element, 0), 0.0))
    b = lanes((*corner_at(source, element, last >> 1), 0.0))
    c = lanes((*corner_at(source, element, last), 0.0))
    ab, ac = b - a, c - a
    has_area = bits(ab * shuffle(ac, ac, "1203") != ac * shuffle(ab, ab, "1203")) != 0
    finite = bits(absolute(a) + absolute(b) + absolute(c) < _LARGEST) == 15
    centre = load(source.centre, 0, 4)
    box = outward_box(minimum(minimum(a, b), c) - centre, maximum(maximum(a, b), c) - centre)
    return box, finite & (has_area | (last < 2))


@inlined
def write_slot(node: int, slot: int, box: Any, child: int) -> None:
    """Fill one slot of the node at an address."""
    planes = pointer(node, np.float32)
    for axis in range(3):
        planes[8 * axis + slot] = box[axis]
        planes[8 * axis + 24 + slot] = -box[axis + 4]
    pointer(node, np.int32)[48 + slot] = child


@inlined
def read_slot(node: int, slot: int) -> tuple[Any, Any]:
    planes = pointer(node + 4 * slot, np.float32)
    box = lanes((planes[0], planes[8], planes[16], 0, -planes[24], -planes[32], -planes[40], 0))
    return box, np.int64(pointer(node, np.int32)[48 + slot])
