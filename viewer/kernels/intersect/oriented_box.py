"""A box turned to fit a leaf (Gottschalk, Lin and Manocha 1996, "OBBTree"), and a ray against it.

Where surfaces lie on top of each other, a ray is in the upright boxes of many leaves at once. An oriented box
is as thin as its triangles, so one cache line tells most of them apart. Like `ray_box`, it is conservative.
"""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import absolute, broadcast, convert, maximum, minimum, where
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import cross, dot, magnitude

ORIENTED_BOX_BYTES = 64
"""In float32: the three columns of a matrix that turns the world, the low corner, the high one, and a 0."""
_LOW, _HIGH = 9, 12
_FLOAT32_MARGIN, _FLOAT64_MARGIN, _UNDERFLOW = 2.0**-22, 2.0**-44, 1e-37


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
def misses_oriented_box(address: Address, offset: Vec3, direction: Vec3, size: float, t_max: float) -> bool:
    """For the ray offset + t * direction from the centre, whose numbers come from some as large as `size`."""
    box, pad = pointer(address, np.float32), _FLOAT64_MARGIN * size
    origin, reciprocal = _turned(box, offset), 1 / _turned(box, direction)
    to_low = (convert(load(box, _LOW, 4), np.float64) - origin - pad) * reciprocal
    to_high = (convert(load(box, _HIGH, 4), np.float64) - origin + pad) * reciprocal
    enter, leave = minimum(to_low, to_high), maximum(to_low, to_high)
    return max(enter[0], enter[1], enter[2]) > min(leave[0], leave[1], leave[2], t_max)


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
