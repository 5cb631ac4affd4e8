"""The point of a segment, a triangle or an ellipsoid that is closest to the origin."""

import math

from viewer.kernels.compiling import inlined
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Triple, Vec3
from viewer.kernels.simd.vec3 import cross, dot, magnitude

_JACOBI_SWEEPS = 8
"""Three columns are orthogonal to the last digit after five."""
_BISECTIONS = 200
"""Enough for every digit of a root down to 1e-44 of the interval. One that is smaller counts as 0."""


@inlined
def closest_on_segment(a: Vec3, b: Vec3) -> tuple[float, float]:
    """The squared distance, and the share of the way from a to b."""
    span = b - a
    along, length_squared = -dot(a, span), dot(span, span)
    share = 0.0 if along <= 0 else 1.0 if along >= length_squared else along / length_squared
    point = b if share == 1 else a + span * share
    return dot(point, point), share


@inlined
def closest_on_triangle(a: Vec3, b: Vec3, c: Vec3) -> tuple[float, Triple]:
    """The squared distance and the barycentric weights: in the plane, or else on the nearest edge.

    After Ericson 2005, "Real-Time Collision Detection", section 5.1.5.
    """
    normal = cross(b - a, c - a)
    u, v, w = dot(normal, cross(b, c - b)), dot(normal, cross(c, a - c)), dot(normal, cross(a, b - a))
    total = u + v + w
    if min(u, v, w) >= 0 and total > 0:
        u, v, w = u / total, v / total, w / total
        point = a + (b - a) * v + (c - a) * w
        return dot(point, point), (u, v, w)
    # Only an edge that the origin lies beyond can be nearest, unless the triangle has no area.
    on_ab, s = (math.inf, 0.0) if w > 0 and total > 0 else closest_on_segment(a, b)
    on_bc, t = (math.inf, 0.0) if u > 0 and total > 0 else closest_on_segment(b, c)
    on_ca, r = (math.inf, 0.0) if v > 0 and total > 0 else closest_on_segment(c, a)
    if on_ab <= min(on_bc, on_ca):
        return on_ab, (1 - s, s, 0.0)
    return (on_bc, (0.0, 1 - t, t)) if on_bc <= on_ca else (on_ca, (r, 0.0, 1 - r))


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
