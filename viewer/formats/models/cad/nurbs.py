"""Points on rational B-splines (Piegl and Tiller, The NURBS Book, chapters 2 and 4)."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats

SAMPLES = 9
"""Along each direction of a curve or surface."""


class Knots(NamedTuple):
    degree: int
    values: Floats


def curve_samples(points: Floats, weights: Floats, knots: Knots) -> Floats:
    """(SAMPLES, 3), for control points (n, 3). Raises ValueError if the counts do not agree."""
    weighted = _basis(knots) @ np.column_stack([points * weights[:, None], weights])
    return weighted[:, :3] / weighted[:, 3:]


def surface_samples(points: Floats, weights: Floats, rows: Knots, columns: Knots) -> Floats:
    """(SAMPLES, SAMPLES, 3), for a net of control points (n, m, 3)."""
    homogeneous = np.dstack([points * weights[..., None], weights])
    weighted = _basis(columns) @ np.tensordot(_basis(rows), homogeneous, 1)
    return weighted[..., :3] / weighted[..., 3:]


def _basis(knots: Knots) -> Floats:
    """The Cox-de Boor recursion, at even steps through the domain (SAMPLES, n)."""
    degree, values = knots
    if not 0 < degree < len(values) / 2:
        raise ValueError("a spline has too few knots for its degree")
    # Just inside the ends, where the last half-open span gives nothing.
    shares = np.linspace(1e-3, 1 - 1e-3, SAMPLES)[:, None]
    at = values[degree] + shares * (values[-degree - 1] - values[degree])
    basis = ((values[:-1] <= at) & (at < values[1:])).astype(np.float64)
    for step in range(1, degree + 1):
        spans = values[step:] - values[:-step]
        rising = (at - values[:-step]) / np.where(spans > 0, spans, np.inf)
        basis = rising[:, :-1] * basis[:, :-1] + (1 - rising[:, 1:]) * basis[:, 1:]
    return basis
