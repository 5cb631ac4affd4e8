"""Closed-form estimates of each kind of surface, from which the iterative fit starts."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from viewer.geometry.arrays import Floats, unit
from viewer.geometry.fitting.circles import algebraic_sphere, principal_axes, solve_least_squares
from viewer.geometry.fitting.surfaces import SurfaceKind
from viewer.kernels.fitting.distances import CONE, CYLINDER, PLANE, SPHERE, TORUS

_SHALLOW = 0.3
"""Points that are thinner than this share of their width are taken as a height field."""


def packed(kind: int, point: Floats, axis: Floats, radius: float = 0.0, shape: float = 0.0) -> Floats:
    """A surface as the kernels take it."""
    return np.array([kind, *point.tolist(), *axis.tolist(), radius, shape])


def height_field(points: Floats) -> tuple[Floats, Floats]:
    """The residuals and unit normals of a quadratic height field over the points' best plane."""
    mean, spreads, axes = principal_axes(points)
    scale = spreads[2] or 1.0
    height, u, v = axes @ (points - mean).T / scale
    terms = np.array([np.ones(len(u)), u, v, u * u, u * v, v * v]).T
    c = solve_least_squares(terms, height)
    slopes = np.array([-np.ones(len(u)), c[1] + 2 * c[3] * u + c[4] * v, c[2] + c[4] * u + 2 * c[5] * v]).T
    return (height - terms @ c) * scale, unit(slopes @ axes)


def _quadric_normals(points: Floats) -> Floats:
    """The gradient of the implicit quadric that fits best, which may wrap all the way round."""
    x, y, z = points.T
    terms = np.array([x * x, y * y, z * z, 2 * x * y, 2 * y * z, 2 * z * x, 2 * x, 2 * y, 2 * z]).T
    xx, yy, zz, xy, yz, zx, *linear = principal_axes(terms)[2][0]
    return unit(points @ np.array([[xx, xy, zx], [xy, yy, yz], [zx, yz, zz]]) + linear)


class Guesses:
    """For points about the origin. `tangents` are places on the surface, and normals of either sign."""

    def __init__(self, points: Floats, tangents: tuple[Floats, Floats] | None = None) -> None:
        self._points, self._given_tangents = points, tangents

    def of(self, kind: SurfaceKind) -> Iterator[Floats]:
        """The likeliest first."""
        return getattr(self, f"_{kind}")()

    def about_axis(self, kind: SurfaceKind, point: Floats, axis: Floats) -> Floats:
        """A cone or a torus about a known axis, from a line or a circle through the points' profile."""
        point = point - (point @ axis) * axis
        heights = self._points @ axis
        across = self._points - point - heights[:, None] * axis
        profile = np.array([np.sqrt((across * across).sum(axis=1)), heights]).T
        if kind == "torus":
            (reach, height), radius = algebraic_sphere(profile)
            return packed(TORUS, point + height * axis, axis, radius, reach)
        mean, _, (normal, _) = principal_axes(profile)
        return packed(CONE, point, axis, mean @ normal, math.atan2(-normal[1], normal[0]))

    def _plane(self) -> Iterator[Floats]:
        yield packed(PLANE, np.zeros(3), self._principal[2][0])

    def _sphere(self) -> Iterator[Floats]:
        centre, radius = algebraic_sphere(self._points)
        yield packed(SPHERE, centre, np.array([0.0, 0.0, 1.0]), radius)

    def _cylinder(self) -> Iterator[Floats]:
        centre, axes, radius = self._tube
        yield packed(CYLINDER, centre, axes[0], radius)

    def _cone(self) -> Iterator[Floats]:
        # All tangent planes meet in the apex, and the unit vectors from it to the points end on one circle.
        places, normals = self._tangents
        apex = solve_least_squares(normals, (normals * places).sum(axis=1))
        spokes = unit(self._points - apex)
        lengths = np.abs(self._points - apex).max(axis=1)
        yield self.about_axis("cone", apex, principal_axes(spokes[lengths >= 0.1 * lengths.max()])[2][0])
        yield self.about_axis("cone", *self._axis_of_revolution)
        yield self.about_axis("cone", self._tube[0], self._tube[1][0])

    def _torus(self) -> Iterator[Floats]:
        yield self.about_axis("torus", *self._axis_of_revolution)
        yield self.about_axis("torus", np.zeros(3), self._principal[2][0])
        # A short piece of a torus is a cylinder that is bent to one side.
        centre, (_, first, second), radius = self._tube
        bend = 3 * radius
        for toward, axis in ((first, second), (-first, second), (second, first), (-second, first)):
            yield packed(TORUS, centre + bend * toward, axis, radius, bend)

    @cached_property
    def _principal(self) -> tuple[Floats, Floats, Floats]:
        return principal_axes(self._points)

    @cached_property
    def _tangents(self) -> tuple[Floats, Floats]:
        if self._given_tangents is not None:
            return self._given_tangents
        thickness, width, _ = self._principal[1]
        is_shallow = thickness < _SHALLOW * width
        return self._points, height_field(self._points)[1] if is_shallow else _quadric_normals(self._points)

    @cached_property
    def _tube(self) -> tuple[Floats, Floats, float]:
        """A cylinder's centre, axes and radius. Its own axis, the first, is square to all normals."""
        normals = self._tangents[1]
        axes = np.linalg.eigh(normals.T @ normals)[1].T
        centre, radius = algebraic_sphere(self._points @ axes[1:].T)
        return centre @ axes[1:], axes, radius

    @cached_property
    def _axis_of_revolution(self) -> tuple[Floats, Floats]:
        """A point and a direction of the line that all normals meet (Pottmann and Randrup 1998)."""
        places, normals = self._tangents
        moments = places[:, [1, 2, 0]] * normals[:, [2, 0, 1]] - places[:, [2, 0, 1]] * normals[:, [1, 2, 0]]
        moment_of_axis = -solve_least_squares(normals, moments)
        rest = moments + normals @ moment_of_axis
        axis = np.linalg.eigh(rest.T @ rest)[1][:, 0]
        return np.cross(axis, moment_of_axis @ axis), axis
