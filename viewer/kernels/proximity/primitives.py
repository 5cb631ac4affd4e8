"""The point of a segment, a triangle or an ellipsoid that is closest to the origin.

Segments and triangles are written coordinate by coordinate, so the same code answers for one, or for one in
each SIMD lane.
"""

import math
from typing import Any, TypeAlias

from viewer.kernels.compiling import inlined
from viewer.kernels.simd.functions import make_vector, where
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import dot, magnitude

Lanes: TypeAlias = Any
"""One number, or a SIMD vector of them."""
Coordinates: TypeAlias = tuple[Lanes, Lanes, Lanes] | Vec3
Weights: TypeAlias = tuple[Lanes, Lanes, Lanes]

_JACOBI_SWEEPS = 8
"""Three columns are orthogonal to the last digit after five."""
_BISECTIONS = 200
"""Enough for every digit of a root down to 1e-44 of the interval. One that is smaller counts as 0."""


@inlined
def _inner(a: Coordinates, b: Coordinates) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def _difference(a: Coordinates, b: Coordinates) -> Coordinates:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def _moved_along(start: Coordinates, span: Coordinates, share: Lanes) -> Coordinates:
    return start[0] + share * span[0], start[1] + share * span[1], start[2] + share * span[2]


@inlined
def _cross(a: Coordinates, b: Coordinates) -> Coordinates:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _normal_of(a: Coordinates, b: Coordinates, c: Coordinates) -> Coordinates:
    return _cross(_difference(b, a), _difference(c, a))


@inlined
def _closest_on_segment(a: Coordinates, b: Coordinates) -> tuple[Lanes, Lanes]:
    """The squared distance, and the share of the way from a to b."""
    span = _difference(b, a)
    share = -_inner(a, span) / _inner(span, span)
    share = where(share > 0, share, 0.0)  # Also for the NaN of a segment with no length.
    point, is_at_end = _moved_along(a, span, share), share >= 1
    return where(is_at_end, _inner(b, b), _inner(point, point)), where(is_at_end, 1.0, share)


@inlined
def closest_on_triangle(a: Coordinates, b: Coordinates, c: Coordinates) -> tuple[Lanes, Weights]:
    """The squared distance and the barycentric weights: in the plane, or else on the nearest edge.

    After Ericson 2005, "Real-Time Collision Detection", section 5.1.5, with no branches.
    """
    squared, share = _closest_on_segment(a, b)
    u, v, w = 1 - share, share, share * 0
    on_edge, share = _closest_on_segment(b, c)
    is_nearer = on_edge < squared
    squared, u = where(is_nearer, on_edge, squared), where(is_nearer, 0.0, u)
    v, w = where(is_nearer, 1 - share, v), where(is_nearer, share, w)
    on_edge, share = _closest_on_segment(c, a)
    is_nearer = on_edge < squared
    squared, u = where(is_nearer, on_edge, squared), where(is_nearer, share, u)
    v, w = where(is_nearer, 0.0, v), where(is_nearer, 1 - share, w)

    normal = _normal_of(a, b, c)
    area_a = _inner(normal, _cross(b, _difference(c, b)))
    area_b = _inner(normal, _cross(c, _difference(a, c)))
    area_c = _inner(normal, _cross(a, _difference(b, a)))
    total = area_a + area_b + area_c
    is_over = (area_a >= 0) & (area_b >= 0) & (area_c >= 0) & (total > 0)
    u = where(is_over, area_a / total, u)
    v = where(is_over, area_b / total, v)
    w = where(is_over, area_c / total, w)
    point = _moved_along(_moved_along(a, _difference(b, a), v), _difference(c, a), w)
    return where(is_over, _inner(point, point), squared), (u, v, w)


@inlined
def closest_on_ellipsoid(x: Vec3, y: Vec3, z: Vec3, centre: Vec3) -> Vec3:
    """The unit vector u for which centre + u.x * x + u.y * y + u.z * z is shortest.

    Jacobi rotations make the axes orthogonal (Hestenes 1958). Bisection then finds the Lagrange multiplier
    (Eberly 2013, "Distance from a Point to an Ellipse, an Ellipsoid, or a Hyperellipsoid").
    """
    i, j, k = make_vector((1.0, 0, 0, 0)), make_vector((0.0, 1, 0, 0)), make_vector((0.0, 0, 1, 0))
    for _ in range(3 * _JACOBI_SWEEPS):
        cos, sin = _jacobi_rotation(x, y)
        x, y, z = x * sin + y * cos, z, x * cos - y * sin
        i, j, k = i * sin + j * cos, k, i * cos - j * sin
    squares = make_vector((dot(x, x), dot(y, y), dot(z, z), math.inf))
    shortest = min(squares[0], squares[1], squares[2])
    pulls, gaps = make_vector((-dot(centre, x), -dot(centre, y), -dot(centre, z), 0.0)), squares - shortest
    low, high = 0.0, magnitude(pulls) + 1e-200  # Stays above 0 through every bisection.
    for _ in range(_BISECTIONS):
        middle = 0.5 * (low + high)
        trial = pulls / (gaps + middle)
        low, high = (middle, high) if dot(trial, trial) > 1 else (low, middle)
        if high - low <= 2.0**-53 * high:
            break
    found = pulls / (gaps + high)
    unit = i * found[0] + j * found[1] + k * found[2]
    if low == 0:  # Level with the centre along the shortest axis, which then takes up the rest.
        along = i if squares[0] == shortest else j if squares[1] == shortest else k
        side = dot(unit, along)
        unit = unit - along * side
        unit = unit + along * math.copysign(math.sqrt(max(1 - dot(unit, unit), 0.0)), side)
    return unit / math.sqrt(dot(unit, unit))


@inlined
def _jacobi_rotation(a: Vec3, b: Vec3) -> tuple[float, float]:
    """The cosine and sine of the least turn that makes two vectors orthogonal."""
    overlap = dot(a, b)
    if overlap == 0:
        return 1.0, 0.0
    ratio = (dot(b, b) - dot(a, a)) / (2 * overlap)
    tan = math.copysign(1.0, ratio) / (abs(ratio) + math.sqrt(1 + ratio * ratio))
    cos = 1 / math.sqrt(1 + tan * tan)
    return cos, cos * tan
