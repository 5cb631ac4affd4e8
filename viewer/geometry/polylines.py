"""Lengths along polylines (n, 3), and resampling them."""

import numpy as np

from viewer.geometry.arrays import Floats


def length_of(polyline: Floats) -> float:
    return float(np.linalg.norm(np.diff(polyline, axis=0), axis=1).sum())


def evenly_spaced(polyline: Floats, count: int, closed: bool) -> Floats:
    """By arc length. A closed polyline ends where it began, and that point is given once."""
    lengths = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(polyline, axis=0), axis=1))])
    wanted = np.linspace(0, lengths[-1], count, endpoint=not closed)
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in polyline.T])
