"""A box turned to fit a leaf (Gottschalk, Lin and Manocha 1996, "OBBTree"), and a ray against it.

Where surfaces lie on top of each other, a ray is in the upright boxes of many leaves at once. An oriented box
is as thin as its triangles, so one cache line tells most of them apart. Like `ray_box`, it is conservative.
"""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import (
    absolute,
    bitmask,
    broadcast,
    convert,
    fma,
    maximum,
    minimum,
    shuffle,
    where,
)
from viewer.kernels.simd.types import Float32x8, Simd, Vec3
from viewer.kernels.simd.vec3 import cross, dot, magnitude

ORIENTED_BOX_BYTES = 64
"""In float32: the three columns of a matrix that turns the world, the low corner, the high one, and a 0."""
_LOW, _HIGH = 9, 12
_FLOAT32_MARGIN, _FLOAT64_MARGIN, _UNDERFLOW = 2.0**-22, 2.0**-44, 1e-37
_TEST_MARGIN = 2.0**-18
"""Of the scene's radius. The test's roundings add up to 16 * 2^-24 of it for each entry of a row."""


@inlined
def fit_oriented_box(address: Address, corners: Numbers, triangles: Int, centre: Vec3, pad: float) -> None:
    """Around triangles whose corners are Vec3, measured from `centre`. It lies along the largest."""
    normal = along = broadcast(0.0, 4)
    for first in range(0, 12 * triangles, 12):
        a, b, c = load(corners, first, 4), load(corners, first + 4, 4), load(corners, first + 8, 4)
        if magnitude(cross(b - a, c - a)) > magnitude(normal):
            normal, along = cross(b - a, c - a), _median_side(b - a, c - b, a - c)
    normal, along = normal / magnitude(normal), along / magnitude(along)
    box, rows = pointer(address, np.float32), (normal, along, cross(normal, along))
    for row in range(3):
        axis = where(absolute(rows[row]) <= 1.0, rows[row], 0.0)  # Any matrix gives a true bound, but no NaN.
        box[row], box[3 + row], box[6 + row] = axis[0], axis[1], axis[2]
    box[_LOW] = box[_HIGH + 3] = 0
    low = broadcast(np.inf, 4)
    high = -low
    for first in range(0, 12 * triangles, 4):
        turned = _turned(box, load(corners, first, 4) - centre)
        low, high = minimum(low, turned), maximum(high, turned)
    margin = (absolute(low) + absolute(high)) * _FLOAT32_MARGIN + (4 * pad + _UNDERFLOW)
    for row in range(3):
        box[_LOW + row], box[_HIGH + row] = (low - margin)[row], (high + margin)[row]


@inlined
def line_of(offset: Vec3, unit: Vec3, radius: float, size: float) -> tuple[Float32x8, float]:
    """A ray as the test takes it: a point, a padding and a direction. Also the ray's distance at that point.

    `offset` is its origin from the centre, and comes from numbers as large as `size`. All leaves lie within
    `radius` of the centre. The point is the nearest to the centre, so a far origin costs no precision.
    """
    start = -dot(offset, unit)
    pad = broadcast(_TEST_MARGIN * radius + _FLOAT64_MARGIN * size + _UNDERFLOW, 4)
    return convert(shuffle(shuffle(offset + unit * start, pad, "0124"), unit, "01234567"), np.float32), start


@inlined
def meets_oriented_box(address: Address, line: Float32x8, t_max: np.float32) -> bool:
    """The slab test, with point and direction turned side by side. `t_max` counts from the line's point."""
    box = pointer(address, np.float32)
    turned = _twice(load(box, 0, 4)) * shuffle(line, line, "00004444")
    turned = fma(_twice(load(box, 3, 4)), shuffle(line, line, "11115555"), turned)
    turned = fma(_twice(load(box, 6, 4)), shuffle(line, line, "22226666"), turned)
    origin, direction = shuffle(turned, turned, "0123"), shuffle(turned, turned, "4567")
    pad = shuffle(line, line, "3333")
    to_low = (load(box, _LOW, 4) - pad - origin) / direction
    to_high = (load(box, _HIGH, 4) + pad - origin) / direction
    enter, leave = minimum(to_low, to_high), maximum(to_low, to_high)
    leave = minimum(minimum(shuffle(leave, leave, "1203"), shuffle(leave, leave, "2013")), t_max)
    return bitmask(enter > leave) & 7 == 0


@inlined
def _twice(column: Simd) -> Float32x8:
    return shuffle(column, column, "01230123")


@inlined
def _turned(box: Numbers, vector: Vec3) -> Vec3:
    """Its fourth lane means nothing."""
    x, y = convert(load(box, 0, 4), np.float64), convert(load(box, 3, 4), np.float64)
    return x * vector[0] + y * vector[1] + convert(load(box, 6, 4), np.float64) * vector[2]


@inlined
def _median_side(a: Vec3, b: Vec3, c: Vec3) -> Vec3:
    """The longest may be a quad's diagonal, and the shortest says little of a sliver."""
    first, second, third = dot(a, a), dot(b, b), dot(c, c)
    if (first < second) != (first < third):
        return a
    return b if (first < second) == (second < third) else c
