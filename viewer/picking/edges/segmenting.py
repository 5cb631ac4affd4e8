"""Splitting a smooth polyline into straight lines, arcs and freeform curves."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, as_triple, unit
from viewer.geometry.fitting.circles import CircleFit, fit_circle, principal_axes
from viewer.picking.features.feature import Feature
from viewer.picking.features.profiles import axial_frame, upright

_LEAST_NOISY_POINTS, _MOST_ROUGHNESS = 8, 0.02
_MOST_CHORDS_OF_LINES = 3
"""More chords of like length in a row are a freeform curve."""
_LIKE_LENGTH = 3.0


class EdgeRun(NamedTuple):
    feature: Feature
    segments: Ints
    """Its places in the polyline."""


def split_polyline(points: Floats, closed: bool, tolerance: float) -> list[EdgeRun]:
    """A closed polyline ends on its first point."""
    count = len(points) - 1
    if whole := _as_one(points, closed, tolerance):
        return [EdgeRun(whole, np.arange(count))]
    bends = np.flatnonzero(_bends(points, closed, tolerance))
    if closed and len(bends) > 2:
        # Start where the chords differ most in length, which is no place within an arc.
        chords = np.hypot.reduce(points[np.roll(bends[:-1], -1)] - points[bends[:-1]], axis=1)
        first = int(bends[np.abs(np.log(chords / np.roll(chords, 1))).argmax()])
        runs = split_polyline(points[(np.arange(count + 1) + first) % count], False, tolerance)
        if len(runs) == 1 and runs[0].feature.kind == "curve":
            return [EdgeRun(_curve(points), np.arange(count))]
        return [EdgeRun(feature, (segments + first) % count) for feature, segments in runs]

    runs, done = [], 0
    for start, stop, circle in [*_arcs(points[bends], tolerance), (len(bends) - 1, 0, None)]:
        runs += _lines_and_curves(points, bends[done : start + 1])
        if circle:
            arc = _arc(points[bends[start] : bends[stop] + 1], circle, False, tolerance)
            runs.append(EdgeRun(arc, np.arange(bends[start], bends[stop])))
        done = stop
    return runs


def _as_one(points: Floats, closed: bool, tolerance: float) -> Feature | None:
    """A line or a circle, if one passes through all the points or leaves only noise."""
    distinct = points[:-1] if closed else points
    if not closed:
        mean, _, axes = principal_axes(points)
        offsets = (points - mean) @ axes[:2].T
        if np.abs(offsets).max() <= tolerance:
            return _line(points[0], points[-1], 0.0, True)
        if _is_noise(offsets, math.dist(points[0], points[-1]) / 4):
            ends = mean + np.outer((points[[0, -1]] - mean) @ axes[2], axes[2])
            return _line(ends[0], ends[1], _rms(np.hypot(*offsets.T)), False)
    # A vertex that only splits a chord is not on the circle.
    bends = points[_bends(points, closed, tolerance)]
    for chosen in (distinct, bends) if len(bends) < len(points) else (distinct,):
        if len(chosen) >= 4 and _has_enough_chords(chosen):
            circle = fit_circle(chosen)
            if circle.errors.max() <= tolerance:
                return _arc(points, circle, closed, tolerance)
    if len(bends) < max(0.9 * len(points), _LEAST_NOISY_POINTS):  # Noise leaves few points in line.
        return None
    circle = fit_circle(distinct)
    spokes = distinct - circle.centre
    offsets = np.column_stack([np.hypot.reduce(spokes, axis=1) - circle.radius, spokes @ circle.axis])
    is_round = _is_noise(offsets, min(circle.radius, float(np.ptp(distinct, axis=0).max())))
    return _arc(points, circle, closed, tolerance) if is_round else None


def _is_noise(offsets: Floats, size: float) -> bool:
    """Whether offsets are small, and unrelated from point to point (Durbin and Watson 1950)."""
    squares = float(np.vdot(offsets, offsets))
    is_small = squares <= len(offsets) * (_MOST_ROUGHNESS * size) ** 2
    return (
        len(offsets) >= _LEAST_NOISY_POINTS and is_small and (np.diff(offsets, axis=0) ** 2).sum() > squares
    )


def _bends(points: Floats, closed: bool, tolerance: float) -> Bools:
    """Which points are not in line with their neighbours. The ends count, and of a loop only if they bend."""
    around = np.concatenate([points[-2:-1], points, points[1:2]]) if closed else points
    before, chords = around[1:-1] - around[:-2], unit(around[2:] - around[:-2])
    bent = np.hypot.reduce(np.cross(before, chords), axis=1) > tolerance
    return bent if closed else np.concatenate([[True], bent, [True]])


def _has_enough_chords(points: Floats) -> bool:
    """Any four points that are symmetric lie on a circle, so four count only if evenly spaced."""
    chords = np.hypot.reduce(np.diff(points, axis=0), axis=1)
    return bool(chords.max() <= (1.05 * chords.min() if len(chords) == 3 else 0.5 * chords.sum()))


def _arcs(points: Floats, tolerance: float) -> list[tuple[int, int, CircleFit]]:
    """The first and last point of each arc. In an arc, every four points in a row lie on one circle."""
    if len(points) < 4:
        return []
    a, b, c, d = points[:-3], points[1:-2], points[2:-1], points[3:]
    # Inversion about one point of a circle puts its other points on a line.
    first, second, third = ((each - b) / ((each - b) ** 2).sum(axis=1, keepdims=True) for each in (a, c, d))
    misses = np.hypot.reduce(np.cross(unit(second - first), third - first), axis=1) * ((d - b) ** 2).sum(
        axis=1
    )
    changes = np.flatnonzero(np.diff(misses <= 6 * tolerance, prepend=False, append=False))
    arcs: list[tuple[int, int, CircleFit]] = []
    for start, stop in changes.reshape(-1, 2).tolist():
        start, stop = max(start, arcs[-1][1] if arcs else 0), stop + 2
        if stop - start >= 3 and _has_enough_chords(points[start : stop + 1]):
            circle = fit_circle(points[start : stop + 1])
            if circle.errors.max() <= tolerance:
                arcs.append((start, stop, circle))
    return arcs


def _lines_and_curves(points: Floats, bends: Ints) -> list[EdgeRun]:
    chords = np.hypot.reduce(np.diff(points[bends], axis=0), axis=1)
    unlike = np.flatnonzero(np.abs(np.diff(np.log(chords))) > math.log(_LIKE_LENGTH)) + 1
    runs = []
    for start, stop in pairwise([0, *unlike.tolist(), len(chords)]):
        if stop - start > _MOST_CHORDS_OF_LINES:
            runs.append(
                EdgeRun(_curve(points[bends[start] : bends[stop] + 1]), np.arange(bends[start], bends[stop]))
            )
        else:
            runs += [
                EdgeRun(_line(points[first], points[last], 0.0, True), np.arange(first, last))
                for first, last in pairwise(bends[start : stop + 1].tolist())
            ]
    return runs


def _line(start: Floats, end: Floats, rms: float, exact: bool) -> Feature:
    return Feature(
        kind="line",
        point=as_triple((start + end) / 2, "point"),
        axis=as_triple(upright(unit(end - start)), "axis"),
        length=math.dist(start, end),
        rms=rms,
        exact=exact,
        path=np.array([start, end]),
    )


def _arc(points: Floats, circle: CircleFit, closed: bool, tolerance: float) -> Feature:
    x, y, _ = axial_frame(circle.axis) @ (points - circle.centre).T
    sweep = math.tau if closed else float(np.ptp(np.unwrap(np.arctan2(y, x))))
    return Feature(
        kind="circle" if math.isclose(sweep, math.tau) else "arc",
        point=as_triple(circle.centre, "point"),
        axis=as_triple(upright(circle.axis), "axis"),
        radius=circle.radius,
        length=sweep * circle.radius,
        sweep_degrees=math.degrees(sweep),
        rms=_rms(circle.errors),
        exact=bool(circle.errors.max() <= tolerance),
        path=points,
    )


def _curve(points: Floats) -> Feature:
    lengths = np.hypot.reduce(np.diff(points, axis=0), axis=1)
    centroid = as_triple(lengths @ (points[1:] + points[:-1]) / (2 * lengths.sum()), "point")
    return Feature(kind="curve", point=centroid, length=float(lengths.sum()), path=points)


def _rms(errors: Floats) -> float:
    return math.sqrt(errors @ errors / len(errors))
