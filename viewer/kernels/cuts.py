"""Parting a set of boxes in two.

Each box is a point with six features: its middle in lanes 0 to 2 and its size in lanes 4 to 6. A cut
halves the range of one feature. Cutting by size is what sets a floor apart from the part on it, and
long thin triangles from short ones. Lane 7 carries the box's number.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import bits, lanes, lowest_bit, repeated, shuffle, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, store

MAX_CUTS = 48
"""Deeper than this, a set is halved by count, which bounds the depth of a tree."""
MAX_DEPTH = MAX_CUTS + 32

PART = np.dtype(
    [
        ("low", np.float32, 8),
        ("high", np.float32, 8),
        ("start", np.int64),
        ("end", np.int64),
        ("depth", np.int64),
        ("cut", np.int64),
    ]
)
"""A run of features, with their range. Runs of even and of odd depth lie in separate arrays."""


@inlined
def features_of(box: Any, number: int) -> Any:
    low, negated_high = shuffle(box, box, "01230123"), shuffle(box, box, "45674567")
    features = shuffle(low - negated_high, -(low + negated_high), "0123cdef")
    return shuffle(features, repeated(np.float32(number), 8), "0123456f")


@inlined
def choose_cut(low: Any, high: Any) -> tuple[int, float]:
    """The feature whose halving sheds the most surface area, and the value to cut it at."""
    reach = high - low
    extent = shuffle(reach, reach, "01230123") + shuffle(high, high, "45674567") * 2.0
    girth = shuffle(extent, extent, "12035647") + shuffle(extent, extent, "20136457")
    # Scaled against overflow, and kept above zero for boxes that lie along one line.
    girth = girth * (np.float32(1) / (girth[0] + girth[1])) + 1e-4
    gain = reach * girth * lanes((np.float32(1), 1, 1, 0, 0.7, 0.7, 0.7, 0))
    best = maximum(gain, shuffle(gain, gain, "45670123"))
    best = maximum(best, shuffle(best, best, "23016745"))
    best = maximum(best, shuffle(best, best, "10325476"))
    feature = lowest_bit(bits(gain == best) & 0x77 | 0x40)
    return feature, ((low + high) * 0.5)[feature]


@inlined
def cut_part(part: Any, upper: Any, even: int, odd: int) -> tuple[int, float]:
    """Leave the features below the cut in `part`, put the others in `upper`, and return the cut.

    `even` and `odd` are the addresses of the two arrays of features.
    """
    start, end, depth = part.start, part.end, part.depth
    given = pointer(where(depth & 1 == 0, even, odd), np.float32)
    parted = pointer(where(depth & 1 == 0, odd, even), np.float32)
    feature, value = choose_cut(load(part.low, 0, 8), load(part.high, 0, 8))
    low = upper_low = repeated(np.float32(np.inf), 8)
    high = upper_high = -low
    front, back = start, end - 1
    for row in range(start, end):
        # Writing to both ends, and moving only one, needs no branch.
        features = load(given, 8 * row, 8)
        store(parted, 8 * front, features)
        store(parted, 8 * back, features)
        below = given[8 * row + feature] < value
        front, back = front + below, back + below - 1
        bar = where(repeated(given[8 * row + feature], 8) < value, repeated(np.float32(-np.inf), 8), np.inf)
        low, high = minimum(maximum(features, bar), low), maximum(minimum(features, -bar), high)
        upper_low = minimum(maximum(features, -bar), upper_low)
        upper_high = maximum(minimum(features, bar), upper_high)
    if front in (start, end) or depth >= MAX_CUTS:
        front = (start + end) >> 1
        low = upper_low = minimum(low, upper_low)
        high = upper_high = maximum(high, upper_high)
    set_part(part, start, front, depth + 1, low, high)
    set_part(upper, front, end, depth + 1, upper_low, upper_high)
    return feature, value


@inlined
def whole_part(part: Any, even: int, count: int) -> None:
    """Make `part` stand for the first `count` features."""
    low = repeated(np.float32(np.inf), 8)
    high = -low
    for row in range(count):
        features = load(pointer(even, np.float32), 8 * row, 8)
        low, high = minimum(features, low), maximum(features, high)
    set_part(part, 0, count, 0, low, high)


@inlined
def set_part(part: Any, start: int, end: int, depth: int, low: Any, high: Any) -> None:
    part.start, part.end, part.depth = start, end, depth
    store(part.low, 0, low)
    store(part.high, 0, high)
