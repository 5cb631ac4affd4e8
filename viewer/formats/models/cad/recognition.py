"""Tells the plane, cylinder, cone, sphere or torus that a file has written as a spline or a swept curve.

Many programs write every surface so. Each of the curved ones is a surface of revolution, so one family of
its parameter lines are circles about one axis, and their radii and heights trace a line or a circle.
"""

import math

import numpy as np

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.geometry.fitting.surfaces import AnalyticSurface

# As a share of a patch's size. Files give their numbers to seven digits or more.
_TOLERANCE = 1e-6
# Squares of anything larger may overflow, and LAPACK never returns from an infinity.
_LARGEST = 1e30


def recognized(samples: Floats) -> AnalyticSurface | None:
    """`samples` (n, m, 3) lie on a grid of the surface's parameters."""
    points = samples.reshape(-1, 3)
    tolerance = _TOLERANCE * np.ptp(points, axis=0).max()
    if not (np.abs(points).max() < _LARGEST and tolerance > 1 / _LARGEST):
        return None
    middle, (_, _, normal) = _principal_axes(points)
    if np.abs((points - middle) @ normal).max() <= tolerance:
        return AnalyticSurface("plane", as_triple(middle, "point"), as_triple(normal, "normal"))
    return _revolved(samples, tolerance) or _revolved(samples.swapaxes(0, 1), tolerance)


def _revolved(circles: Floats, tolerance: float) -> AnalyticSurface | None:
    widest = circles[np.ptp(circles, axis=1).sum(axis=1).argmax()]
    middle, axes = _principal_axes(widest)
    origin, axis = middle + _circle_through((widest - middle) @ axes[:2].T)[0] @ axes[:2], axes[2]
    local = (circles - origin) @ axes.T
    radii, heights = np.hypot(local[..., 0], local[..., 1]), local[..., 2]
    if max(np.ptp(radii, axis=1).max(), np.ptp(heights, axis=1).max()) > tolerance:
        return None
    profile = np.column_stack([radii.mean(axis=1), heights.mean(axis=1)])

    def about_axis(height: float) -> tuple[Triple, Triple]:
        return as_triple(origin + height * axis, "point"), as_triple(axis, "axis")

    middle, (direction, across) = _principal_axes(profile)
    if np.ptp(profile[:, 0]) <= tolerance:
        return AnalyticSurface("cylinder", *about_axis(0), _radius(middle[0]))
    if np.abs((profile - middle) @ across).max() <= tolerance:
        apex = middle[1] - middle[0] * direction[1] / direction[0]
        return AnalyticSurface("cone", *about_axis(apex), half_angle=math.atan2(*np.abs(direction)))
    center, radius, error = _circle_through(np.vstack([profile, profile * (-1, 1)]))
    if error <= tolerance:
        return AnalyticSurface("sphere", *about_axis(center[1]), _radius(radius))
    center, radius, error = _circle_through(profile)
    if error <= tolerance:
        return AnalyticSurface("torus", *about_axis(center[1]), _radius(center[0]), _radius(radius))
    return None


def _radius(value: float) -> float:
    """Files round their weights to about twelve digits, so any further ones are noise."""
    return float(f"{abs(value):.12g}")


def _principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """The centroid, and as rows the directions of most to least spread."""
    middle = points.mean(axis=0)
    return middle, np.linalg.svd(points - middle, full_matrices=False)[2]


def _circle_through(points: Floats) -> tuple[Floats, float, float]:
    """The centre, radius and largest error of Kasa's algebraic fit to points (n, 2)."""
    middle = points.mean(axis=0)
    offsets = points - middle
    squares = (offsets**2).sum(axis=1)
    center = np.linalg.lstsq(2 * offsets, squares - squares.mean())[0]
    distances = np.linalg.norm(offsets - center, axis=1)
    return middle + center, float(distances.mean()), float(np.ptp(distances)) / 2
