"""Ray against sphere."""

import math
from typing import Any

from viewer.kernels.compiling import inlined
from viewer.kernels.vectors import dot, magnitude

_ROUNDING = 2.0**-46


@inlined
def meet_sphere(origin: Any, direction: Any, centre: Any, radius: float) -> tuple[float, float, Any]:
    """The line origin + t * direction meets the sphere at t = middle - half and middle + half.

    Returns middle, half (NaN on a miss), and the line's closest point as seen from the centre.
    The schoolbook discriminant subtracts two huge squares when the origin is far; this form does not.
    """
    offset = origin - centre
    per_square = 1 / dot(direction, direction)
    middle = -dot(offset, direction) * per_square
    closest = offset + direction * middle
    half = math.sqrt((radius * radius - dot(closest, closest)) * per_square)
    return middle, half, closest


@inlined
def bounding_span(
    origin: Any, direction: Any, length: float, centre: Any, radius: float
) -> tuple[float, float]:
    """The distances between which a ray can hit what lies in a bounding sphere; NaN on a miss."""
    padded = radius * (1 + 1e-6) + _ROUNDING * (magnitude(origin) + magnitude(centre))
    middle, half, _ = meet_sphere(origin, direction, centre, padded)
    return (middle - half) * length, (middle + half) * length
