"""The dimensions of a fitted surface, from the points that bound it."""

import math
from typing import Any

import numpy as np

from viewer.geometry.arrays import Floats, as_triple
from viewer.geometry.fitting.circles import principal_axes
from viewer.geometry.fitting.least_squares import evenly, normals_at
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.picking.features.profiles import SMOOTH_DEGREES, angles_about, axial_frame, swept_degrees, upright

_NO_POINTS = np.empty((0, 3))
_COMPASS = np.linspace(0, math.tau, 60, endpoint=False) + 1e-3
_ABOUT_SIDES = (np.arange(4)[:, None] * math.pi / 2 + np.linspace(-0.06, 0.06, 16)).ravel()
"""Directions in radians: all round, and then close to those of a rectangle's sides."""


def dimensions(
    surface: AnalyticSurface | None,
    points: Floats,
    centroid: Floats,
    outward: tuple[Floats, Floats] | None,
    curves: Floats = _NO_POINTS,
) -> dict[str, Any]:
    """The fields of a `Feature`. `outward` is some places on the surface, and normals out of its material.

    `curves` are further points on its outline, which may reach beyond the others.
    """
    values: dict[str, Any] = {"centroid": as_triple(centroid, "centroid")}
    if surface is None:
        box = _sides(points @ principal_axes(points)[2].T)
        return values | {"kind": "freeform", "point": values["centroid"], "extent": box}
    point, axis = np.array(surface.point), np.array(surface.axis)
    facing = None if outward is None else float(np.vdot(normals_at(surface, outward[0]), outward[1]))
    if surface.kind == "plane":
        axis = upright(axis) if facing is None else axis * math.copysign(1, facing)
    elif surface.kind != "cone":
        axis = upright(axis)
    local = (np.concatenate([points, curves]) - point) @ axial_frame(axis).T
    low, high = float(local[:, 2].min()), float(local[:, 2].max())

    if surface.kind == "plane":
        point = centroid - ((centroid - point) @ axis) * axis
        values["extent"] = _least_rectangle(local[:, :2], len(points))
    else:
        across = _least_rectangle(local[:, :2], len(points))
        values["extent"] = tuple(sorted((*across, high - low), reverse=True))
        values |= {"concave": None if facing is None else facing < 0, "radius": surface.radius}
    if surface.kind in ("cylinder", "cone", "torus"):
        values["sweep_degrees"] = swept_degrees(angles_about(surface, points)[0], SMOOTH_DEGREES)
    if surface.kind == "cylinder":
        point, values["length"] = point + (low + high) / 2 * axis, high - low
    elif surface.kind == "cone":
        slope, low = math.tan(surface.half_angle), max(low, 0.0)
        values |= {"radius": high * slope, "minor_radius": low * slope, "length": high - low}
        values["cone_degrees"] = 2 * math.degrees(surface.half_angle)
    elif surface.kind == "torus":
        values["minor_radius"] = surface.minor_radius
    direction = None if surface.kind == "sphere" else as_triple(axis + 0.0, "axis")
    return values | {"kind": surface.kind, "point": as_triple(point, "point"), "axis": direction}


def _least_rectangle(points: Floats, hull_count: int) -> tuple[float, ...]:
    """The rectangle of least area lies along an edge of the convex hull (Freeman and Shapira 1975).

    The hull is taken from the first `hull_count` points: those that reach farthest in many directions.
    """
    some, angle = evenly(points[:hull_count], 2000), 0.0
    for turns in (_COMPASS, _ABOUT_SIDES):
        hull = some[(_directions(angle + turns) @ some.T).argmax(axis=1)]
        x, y = np.diff(hull, axis=0, append=hull[:1]).T
        angles = np.arctan2(y, x)
        along, across = (np.ptp(_directions(angles + turn) @ hull.T, axis=1) for turn in (0, math.pi / 2))
        angle = float(angles[(along * across).argmin()])
    return _sides(points @ _directions(angle + np.array([0, math.pi / 2])).T)


def _directions(angles: Floats) -> Floats:
    return np.array([np.cos(angles), np.sin(angles)]).T


def _sides(points: Floats) -> tuple[float, ...]:
    return tuple(sorted((float(np.ptp(column)) for column in points.T), reverse=True))
