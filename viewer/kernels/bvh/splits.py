"""The split heuristic: a spatial median on the position or the size that sheds the most surface area.

Each box is a point with six features: its middle in lanes 0 to 2 and its size in lanes 4 to 6. A split
halves the range of one feature. The gain estimates the surface area heuristic (MacDonald and Booth 1990)
without binning. Splitting by size, as in extended Morton codes (Vinkler, Bittner and Havran 2017), sets a
floor apart from the part on it, and long thin triangles from short ones. Lane 7 carries the box's number.
"""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.boxes import Box
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Address, Int, Numbers, dtype_of
from viewer.kernels.simd.functions import (
    bitmask,
    broadcast,
    lowest_bit,
    make_vector,
    maximum,
    minimum,
    shuffle,
    where,
)
from viewer.kernels.simd.types import Float32x8

MAX_SPLIT_DEPTH = 48
"""Deeper than this, a set is halved by count, which bounds the depth of a BVH."""
MAX_DEPTH = MAX_SPLIT_DEPTH + 32


class Span:
    """A run of features, with their range. Runs of even and of odd depth lie in separate arrays."""

    low: Annotated[Numbers, np.float32, 8]
    high: Annotated[Numbers, np.float32, 8]
    start: Int
    end: Int
    depth: Int
    split: Int  # its row among a partition's splits


SPAN = dtype_of(Span)
_SIZE_GAIN = 0.7
"""What halving a range of sizes is worth beside halving one of positions. More makes siblings overlap."""


@inlined
def features_of(box: Box, number: Int) -> Float32x8:
    low, negated_high = shuffle(box, box, "01230123"), shuffle(box, box, "45674567")
    features = shuffle(low - negated_high, -(low + negated_high), "0123cdef")
    return shuffle(features, broadcast(np.float32(number), 8), "0123456f")


@inlined
def choose_split(low: Float32x8, high: Float32x8) -> tuple[int, float]:
    """The feature whose halving sheds the most surface area, and the value to split it at."""
    reach = high - low
    extent = shuffle(reach, reach, "01230123") + shuffle(high, high, "45674567") * 2.0
    half_perimeter = shuffle(extent, extent, "12035647") + shuffle(extent, extent, "20136457")
    # Scaled against overflow, and kept above zero for boxes that lie along one line.
    half_perimeter = half_perimeter * (np.float32(1) / (half_perimeter[0] + half_perimeter[1])) + 1e-4
    gain = (
        reach * half_perimeter * make_vector((np.float32(1), 1, 1, 0, _SIZE_GAIN, _SIZE_GAIN, _SIZE_GAIN, 0))
    )
    best = maximum(gain, shuffle(gain, gain, "45670123"))
    best = maximum(best, shuffle(best, best, "23016745"))
    best = maximum(best, shuffle(best, best, "10325476"))
    feature = lowest_bit(bitmask(gain == best) & 0x77 | 0x40)
    return feature, ((low + high) * 0.5)[feature]


@inlined
def split_span(span: Span, upper: Span, even: Address, odd: Address) -> tuple[int, float]:
    """Leave the features below the split in `span`, put the others in `upper`, and return the split.

    `even` and `odd` are the addresses of the two arrays of features.
    """
    start, end, depth = span.start, span.end, span.depth
    given = pointer(where(depth & 1 == 0, even, odd), np.float32)
    parted = pointer(where(depth & 1 == 0, odd, even), np.float32)
    feature, value = choose_split(load(span.low, 0, 8), load(span.high, 0, 8))
    low = upper_low = broadcast(np.float32(np.inf), 8)
    high = upper_high = -low
    front, back = start, end - 1
    for row in range(start, end):
        # Writing to both ends, and moving only one, needs no branch.
        features = load(given, 8 * row, 8)
        store(parted, 8 * front, features)
        store(parted, 8 * back, features)
        below = given[8 * row + feature] < value
        front, back = front + below, back + below - 1
        bar = where(broadcast(given[8 * row + feature], 8) < value, broadcast(np.float32(-np.inf), 8), np.inf)
        low, high = minimum(maximum(features, bar), low), maximum(minimum(features, -bar), high)
        upper_low = minimum(maximum(features, -bar), upper_low)
        upper_high = maximum(minimum(features, bar), upper_high)
    if front in (start, end) or depth >= MAX_SPLIT_DEPTH:
        front = (start + end) >> 1
        low = upper_low = minimum(low, upper_low)
        high = upper_high = maximum(high, upper_high)
    set_span(span, start, front, depth + 1, low, high)
    set_span(upper, front, end, depth + 1, upper_low, upper_high)
    return feature, value


@inlined
def whole_span(span: Span, even: Address, count: Int) -> None:
    """Make `span` stand for the first `count` features."""
    low = broadcast(np.float32(np.inf), 8)
    high = -low
    for row in range(count):
        features = load(pointer(even, np.float32), 8 * row, 8)
        low, high = minimum(features, low), maximum(features, high)
    set_span(span, 0, count, 0, low, high)


@inlined
def set_span(span: Span, start: Int, end: Int, depth: Int, low: Float32x8, high: Float32x8) -> None:
    span.start, span.end, span.depth = start, end, depth
    store(span.low, 0, low)
    store(span.high, 0, high)
