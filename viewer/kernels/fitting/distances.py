"""Signed distances to the analytic surfaces, each taken as a profile revolved about an axis.

A surface is nine numbers: its kind, a point on its axis, the unit axis, a radius, and one more for its shape.
The last is a cone's half angle, or the distance from a torus's axis to the middle of its tube.
"""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined

PLANE, CYLINDER, CONE, SPHERE, TORUS = range(5)
KIND, POINT, AXIS, RADIUS, SHAPE = 0, 1, 4, 7, 8


@inlined
def profile_of(surface: np.ndarray) -> tuple[int, float, float, float, float]:
    """What `profile_distance` needs, worked out once for many points."""
    shape = surface[SHAPE]
    return int(surface[KIND]), surface[RADIUS], shape, math.cos(shape), math.sin(shape)


@inlined
def cylindrical(
    surface: np.ndarray, points: np.ndarray, row: int
) -> tuple[float, float, float, float, float]:
    """A point's distance from the axis, its height along it, and the unit vector from the axis to it."""
    x = points[row, 0] - surface[POINT]
    y = points[row, 1] - surface[POINT + 1]
    z = points[row, 2] - surface[POINT + 2]
    height = x * surface[AXIS] + y * surface[AXIS + 1] + z * surface[AXIS + 2]
    x, y, z = x - height * surface[AXIS], y - height * surface[AXIS + 1], z - height * surface[AXIS + 2]
    reach = math.sqrt(x * x + y * y + z * z)
    scale = 1 / reach if reach > 0 else 0.0
    return reach, height, x * scale, y * scale, z * scale


@inlined
def profile_distance(profile: tuple, reach: float, height: float) -> tuple[float, float, float]:
    """The distance, positive away from the centre, and its derivatives by reach and by height."""
    kind, radius, shape, cosine, sine = profile
    if kind == PLANE:
        return height, 0.0, 1.0
    if kind == CYLINDER:
        return reach - radius, 1.0, 0.0
    if kind == CONE:
        return reach * cosine - height * sine - radius, cosine, -sine
    across = reach - shape if kind == TORUS else reach
    length = math.sqrt(across * across + height * height)
    scale = 1 / length if length > 0 else 0.0
    return length - radius, across * scale, height * scale


@inlined
def distance_and_normal(
    surface: np.ndarray, profile: tuple, points: np.ndarray, row: int
) -> tuple[float, float, float, float]:
    reach, height, x, y, z = cylindrical(surface, points, row)
    distance, outward, upward = profile_distance(profile, reach, height)
    return (
        distance,
        outward * x + upward * surface[AXIS],
        outward * y + upward * surface[AXIS + 1],
        outward * z + upward * surface[AXIS + 2],
    )


@compiled
def distances_and_normals(surface: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each point, its signed distance and then the surface's unit normal there: (n, 4)."""
    found, profile = np.empty((len(points), 4)), profile_of(surface)
    for row in range(len(points)):
        found[row, 0], found[row, 1], found[row, 2], found[row, 3] = distance_and_normal(
            surface, profile, points, row
        )
    return found
