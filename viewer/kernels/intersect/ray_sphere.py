"""Ray against sphere.

Textbook: |o + t d - c|^2 = r^2 gives t = (-b +- sqrt(b^2 - a k)) / a, with f = o - c, a = d.d, b = f.d and
k = f.f - r^2. That subtracts two huge squares when the origin is far. Here the discriminant is
a (r^2 - |f - (b / a) d|^2), which does not (Haines, Gunther and Akenine-Moller 2019, "Precision
Improvements for Ray/Sphere Intersection").
"""

import math

from viewer.kernels.compiling import inlined
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import dot, magnitude

_ROUNDING = 2.0**-46


@inlined
def intersect_sphere(origin: Vec3, direction: Vec3, centre: Vec3, radius: float) -> tuple[float, float, Vec3]:
    """The line origin + t * direction meets the sphere at t = middle - half and middle + half.

    Returns middle, half (NaN on a miss), and the line's closest point as seen from the centre.
    """
    offset = origin - centre
    per_square = 1 / dot(direction, direction)
    middle = -dot(offset, direction) * per_square
    closest = offset + direction * middle
    half = math.sqrt((radius * radius - dot(closest, closest)) * per_square)
    return middle, half, closest


@inlined
def bounding_span(
    origin: Vec3, direction: Vec3, length: float, centre: Vec3, radius: float
) -> tuple[float, float]:
    """The distances between which a ray can hit what lies in a bounding sphere; NaN on a miss."""
    padded = radius * (1 + 1e-6) + _ROUNDING * (magnitude(origin) + magnitude(centre))
    middle, half, _ = intersect_sphere(origin, direction, centre, padded)
    return (middle - half) * length, (middle + half) * length
