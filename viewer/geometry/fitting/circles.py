"""Principal axes, and circles and spheres through points."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats


class CircleFit(NamedTuple):
    centre: Floats
    axis: Floats
    radius: float
    errors: Floats
    """Each point's distance from it."""


def principal_axes(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the spread along each axis, and the axes as rows. The thinnest comes first."""
    mean = points[0] + (points - points[0]).sum(axis=0) / len(points)
    offsets = points - mean
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(points))
    return mean, np.sqrt(np.maximum(variances, 0)), axes.T


def solve_least_squares(matrix: Floats, targets: Floats) -> Floats:
    """By the normal equations, damped just enough to have an answer. Columns should be of like size."""
    products = matrix.T @ matrix
    products.flat[:: len(products) + 1] += 1e-14 * products.trace() + 1e-300
    return np.linalg.solve(products, matrix.T @ targets)


def algebraic_sphere(points: Floats) -> tuple[Floats, float]:
    """The centre and radius of a circle (n, 2) or sphere (n, 3), by Kåsa's linear fit (1976)."""
    mean = points.sum(axis=0) / len(points)
    offsets = points - mean
    squares = (offsets * offsets).sum(axis=1)
    mean_square = squares.sum() / len(points)
    centre = solve_least_squares(offsets, squares - mean_square) / 2
    return mean + centre, float(np.sqrt(mean_square + centre @ centre))


def fit_circle(points: Floats) -> CircleFit:
    """The circle in space that lies closest to three or more points."""
    mean, _, axes = principal_axes(points)
    local = (points - mean) @ axes.T
    centre, radius = algebraic_sphere(local[:, 1:])
    for _ in range(2):  # Gauss-Newton steps, as the algebraic fit makes a noisy arc too small.
        spokes = local[:, 1:] - centre
        reaches = np.maximum(np.hypot(*spokes.T), 1e-300)
        jacobian = np.column_stack([spokes / reaches[:, None], np.ones(len(points))])
        step = solve_least_squares(jacobian, reaches - radius)
        centre, radius = centre + step[:2], radius + float(step[2])
    errors = np.hypot(np.hypot(*(local[:, 1:] - centre).T) - radius, local[:, 0])
    return CircleFit(mean + centre @ axes[1:], axes[0], radius, errors)
