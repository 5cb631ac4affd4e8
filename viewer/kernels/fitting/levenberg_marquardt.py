"""Orthogonal distance fitting by Levenberg-Marquardt (Shakarji 1998).

All kinds share seven unknowns: a shift (3), a tilt of the axis (2), the radius and the shape. The damping
leaves alone those that do not move a surface, such as a shift along a cylinder.
"""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.fitting.distances import (
    AXIS,
    CONE,
    KIND,
    PLANE,
    POINT,
    RADIUS,
    SHAPE,
    TORUS,
    cylindrical,
    profile_distance,
    profile_of,
)

_UNKNOWNS = 7
_LEAST_DAMPING, _MOST_DAMPING = 1e-14, 1e3


@compiled
def minimise(surface: np.ndarray, points: np.ndarray, most_steps: int, least_gain: float) -> float:
    """Move `surface` to fit points that lie about a unit from the origin, and return the RMS distance.

    It stops when a step takes less than `least_gain` off the sum of squares, as a share of it.
    """
    system, trial_system = np.empty((_UNKNOWNS + 1, _UNKNOWNS + 1)), np.empty((_UNKNOWNS + 1, _UNKNOWNS + 1))
    scratch, row, trial = (
        np.empty((_UNKNOWNS, _UNKNOWNS + 1)),
        np.empty(_UNKNOWNS + 1),
        np.empty(len(surface)),
    )
    _normal_equations(surface, points, row, system)
    damping = 1e-6
    for _ in range(most_steps):
        squares = system[_UNKNOWNS, _UNKNOWNS]
        if squares < 1e-31 * len(points) or damping > _MOST_DAMPING:
            break
        _solve(system, damping * len(points), scratch, row)
        _step(surface, row, trial)
        _normal_equations(trial, points, row, trial_system)
        gain = squares - trial_system[_UNKNOWNS, _UNKNOWNS]
        if gain > 0:
            system, trial_system = trial_system, system
            for at in range(len(surface)):
                surface[at] = trial[at]
        if abs(gain) < least_gain * squares and damping <= 1e-6:
            break
        damping = max(damping / 10, _LEAST_DAMPING) if gain > 0 else damping * 10
    return math.sqrt(system[_UNKNOWNS, _UNKNOWNS] / len(points))


@inlined
def _tilt_directions(surface: np.ndarray) -> tuple[float, float, float, float, float, float]:
    """Two unit vectors square to the axis (Duff et al. 2017)."""
    x, y, z = surface[AXIS], surface[AXIS + 1], surface[AXIS + 2]
    sign = math.copysign(1.0, z)
    a = -1 / (sign + z)
    return 1 + sign * x * x * a, sign * x * y * a, -sign * x, x * y * a, sign + y * y * a, -y


@inlined
def _normal_equations(surface: np.ndarray, points: np.ndarray, row: np.ndarray, system: np.ndarray) -> None:
    """The products of the Jacobian's columns, with the distances as one more column."""
    for i in range(_UNKNOWNS + 1):
        for j in range(_UNKNOWNS + 1):
            system[i, j] = 0
    profile = profile_of(surface)
    kind, _, _, cosine, sine = profile
    ux, uy, uz, vx, vy, vz = _tilt_directions(surface)
    for at in range(len(points)):
        reach, height, x, y, z = cylindrical(surface, points, at)
        distance, outward, upward = profile_distance(profile, reach, height)
        row[0] = -(outward * x + upward * surface[AXIS])
        row[1] = -(outward * y + upward * surface[AXIS + 1])
        row[2] = -(outward * z + upward * surface[AXIS + 2])
        lever = upward * reach - outward * height
        row[3], row[4] = lever * (x * ux + y * uy + z * uz), lever * (x * vx + y * vy + z * vz)
        row[5] = 0.0 if kind == PLANE else -1.0
        row[6] = -reach * sine - height * cosine if kind == CONE else -outward if kind == TORUS else 0.0
        row[7] = distance
        for i in range(_UNKNOWNS + 1):
            for j in range(_UNKNOWNS + 1):
                system[i, j] += row[i] * row[j]


@inlined
def _solve(system: np.ndarray, damping: float, scratch: np.ndarray, step: np.ndarray) -> None:
    """Gaussian elimination, which needs no pivoting on a positive definite matrix."""
    for i in range(_UNKNOWNS):
        for j in range(_UNKNOWNS + 1):
            scratch[i, j] = system[i, j]
        scratch[i, i] += damping
    for i in range(_UNKNOWNS):
        for below in range(i + 1, _UNKNOWNS):
            factor = scratch[below, i] / scratch[i, i]
            for j in range(i, _UNKNOWNS + 1):
                scratch[below, j] -= factor * scratch[i, j]
    for i in range(_UNKNOWNS - 1, -1, -1):
        rest = -scratch[i, _UNKNOWNS]
        for j in range(i + 1, _UNKNOWNS):
            rest -= scratch[i, j] * step[j]
        step[i] = rest / scratch[i, i]


@inlined
def _step(surface: np.ndarray, step: np.ndarray, moved: np.ndarray) -> None:
    ux, uy, uz, vx, vy, vz = _tilt_directions(surface)
    x = surface[AXIS] + step[3] * ux + step[4] * vx
    y = surface[AXIS + 1] + step[3] * uy + step[4] * vy
    z = surface[AXIS + 2] + step[3] * uz + step[4] * vz
    length = math.sqrt(x * x + y * y + z * z)
    moved[KIND], moved[RADIUS], moved[SHAPE] = (
        surface[KIND],
        surface[RADIUS] + step[5],
        surface[SHAPE] + step[6],
    )
    moved[AXIS], moved[AXIS + 1], moved[AXIS + 2] = x / length, y / length, z / length
    for axis in range(3):
        moved[POINT + axis] = surface[POINT + axis] + step[axis]
