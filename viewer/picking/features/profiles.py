"""Where points lie around a surface's axis. A tessellator puts its vertices at a few such stations."""

import math

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.fitting.surfaces import AnalyticSurface

SMOOTH_DEGREES = 41.0
"""The most that facets of one curved surface turn by. Nine sides make a hole, and eight a prism."""
_SAME_STATION = 2e-3
"""In radians."""


def axial_frame(axis: Floats) -> Floats:
    """Rows of a right-handed frame, the last of which is the axis."""
    across = np.eye(3)[np.argmin(np.abs(axis))]
    across = across - (across @ axis) * axis
    x, y, z = (across / math.sqrt(across @ across)).tolist()
    a, b, c = axis.tolist()
    return np.array([[x, y, z], [b * z - c * y, c * x - a * z, a * y - b * x], [a, b, c]])


def angles_about(surface: AnalyticSurface, points: Floats) -> tuple[Floats, Floats]:
    """The angles of points around the axis, and around a torus's tube. A point on the axis has none."""
    x, y, height = axial_frame(np.array(surface.axis)) @ (points - surface.point).T
    reach = np.hypot(x, y)
    off_axis = reach > 1e-3 * reach.max()
    return np.arctan2(y, x)[off_axis], np.arctan2(height, reach - surface.radius)


def station_gaps(angles: Floats) -> Floats:
    """The angles between neighbouring stations, ascending, without the largest: that is outside an arc."""
    ordered = np.sort(angles)
    gaps = np.sort(np.append(np.diff(ordered), ordered[:1] + math.tau - ordered[-1:]))[:-1]
    return gaps[gaps > min(_SAME_STATION, gaps.max(initial=0) / 4)]


def are_enough_stations(angles: Floats) -> bool:
    """Any three points lie on a circle, and any four that are symmetric. Four count if evenly spaced."""
    gaps = station_gaps(angles)
    if len(gaps) < 3:
        return False
    return bool(gaps[-1] <= 1.05 * gaps[0] if len(gaps) == 3 else gaps[-1] <= 0.5 * gaps.sum())


def swept_degrees(angles: Floats, widest_step: float) -> float:
    """How far round the angles reach: 360 if no gap is wider than a step, given in degrees."""
    ordered = np.sort(angles)
    gap = math.degrees(np.diff(ordered, append=ordered[0] + math.tau).max())
    return 360.0 if gap <= widest_step else 360 - gap


def upright(axis: Floats) -> Floats:
    """Of an axis's two directions, the one whose largest coordinate is positive."""
    return axis * math.copysign(1, axis[np.abs(axis).argmax()])
