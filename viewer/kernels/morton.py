"""Sorting points along a Z-order curve (Morton 1966), so that each is near the last."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int, Numbers
from viewer.kernels.simd.functions import make_vector, maximum, minimum
from viewer.kernels.simd.types import Vec3

BITS = 10
"""Of a code, for each axis."""
CELLS = 1 << BITS


@inlined
def grid_scale(low: Vec3, high: Vec3) -> float:
    """The cells in a unit of length, for a grid that covers a box."""
    size = max(high[0] - low[0], high[1] - low[1], high[2] - low[2])
    return CELLS / size if 1e-300 < size < 1e300 else 0.0


@inlined
def morton_code(point: Vec3, low: Vec3, scale: float) -> Int:
    cell = minimum(maximum((point - low) * scale, 0.0), CELLS - 1.0)
    bits = make_vector((np.int32(cell[0]), np.int32(cell[1]), np.int32(cell[2]), np.int32(0)))
    # Each step moves half of the bits up, until two zeros lie between any two.
    bits = (bits | bits * (1 << 16)) & 0x030000FF
    bits = (bits | bits * (1 << 8)) & 0x0300F00F
    bits = (bits | bits * (1 << 4)) & 0x030C30C3
    bits = (bits | bits * (1 << 2)) & 0x09249249
    return bits[0] | bits[1] << 1 | bits[2] << 2


@inlined
def counting_sort(
    rows: Numbers, codes: Numbers, count: Int, shift: Int, bits: Int, starts: Numbers, ordered: Numbers
) -> None:
    """Stable, by `bits` of each row's code from `shift` up. `starts` is room for each value of those."""
    mask, total = (1 << bits) - 1, 0
    for digit in range(mask + 1):
        starts[digit] = 0
    for place in range(count):
        starts[np.uint32(codes[place] >> shift & mask)] += 1
    for digit in range(mask + 1):
        starts[digit], total = total, total + starts[digit]
    for place in range(count):
        bucket = np.uint32(codes[np.uint32(rows[place])] >> shift & mask)
        ordered[np.uint32(starts[bucket])] = rows[place]
        starts[bucket] += 1
