"""Fitting analytic surfaces to points, so that the sum of their squared distances is least."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, get_args

import numpy as np

from viewer.geometry.arrays import Floats, as_triple
from viewer.geometry.fitting.guesses import Guesses, packed
from viewer.geometry.fitting.surfaces import AnalyticSurface, SurfaceKind
from viewer.kernels.fitting.distances import AXIS, KIND, POINT, RADIUS, SHAPE, distances_and_normals
from viewer.kernels.fitting.levenberg_marquardt import minimise

KINDS: tuple[SurfaceKind, ...] = get_args(SurfaceKind)
"""In the kernels' order, which is also that of preference: two rims of a cone lie on a sphere as well."""
UNKNOWNS: dict[SurfaceKind, int] = {"plane": 3, "cylinder": 5, "cone": 6, "sphere": 4, "torus": 7}
_MOST_STEPS = 40
_WORTHWHILE = 1.1
"""By what factor a later kind must lower the RMS to be preferred."""
_OUTLIER_SIGMAS = 4.0


class SurfaceFit(NamedTuple):
    surface: AnalyticSurface
    rms: float


def as_numbers(surface: AnalyticSurface) -> Floats:
    """As the kernels take it."""
    kind, point, axis = KINDS.index(surface.kind), np.array(surface.point), np.array(surface.axis)
    if surface.kind == "torus":
        return packed(kind, point, axis, surface.minor_radius, surface.radius)
    return packed(kind, point, axis, 0.0 if surface.kind == "cone" else surface.radius, surface.half_angle)


def distances_to(surface: AnalyticSurface, points: Floats) -> Floats:
    """Positive along a plane's normal, and away from the centre or axis of any other surface."""
    return distances_and_normals(as_numbers(surface), np.array(points, np.float64, order="C"))[:, 0]


def normals_at(surface: AnalyticSurface, points: Floats) -> Floats:
    """The unit vectors along which those distances grow."""
    return distances_and_normals(as_numbers(surface), np.array(points, np.float64, order="C"))[:, 1:]


def robust_sigma(residuals: Floats) -> float:
    """The standard deviation of normal noise, from its median size, which outliers hardly change."""
    middle = len(residuals) // 2
    return 1.4826 * float(np.partition(np.abs(residuals), middle)[middle])


def evenly(rows: Any, most: int) -> Any:
    """At most so many rows, from all over an array. Golden-ratio steps fall into step with no grid."""
    if len(rows) <= most:
        return rows
    return rows[(np.arange(most) * 0.6180339887498949 % 1 * len(rows)).astype(np.intp)]


class Fitter:
    """Fits surfaces to one set of points, which it centres and scales for the sake of conditioning."""

    def __init__(self, points: Floats, tangents: tuple[Floats, Floats] | None = None) -> None:
        self._origin = points[0] + (points - points[0]).sum(axis=0) / len(points)
        offsets = points - self._origin
        self._scale = math.sqrt(np.vdot(offsets, offsets) / len(points)) or 1.0
        self._points = np.ascontiguousarray(offsets / self._scale)
        self._guesses = Guesses(
            self._points, tangents and ((tangents[0] - self._origin) / self._scale, tangents[1])
        )

    def fit(
        self, kind: SurfaceKind, enough: float = 0.0, about: AnalyticSurface | None = None
    ) -> SurfaceFit | None:
        """The best of a kind, or the first whose RMS is `enough`. It may share the axis of `about`."""
        guesses: Iterable[Floats] = self._guesses.of(kind)
        if about is not None:
            point = (np.array(about.point) - self._origin) / self._scale
            guesses = [self._guesses.about_axis(kind, point, np.array(about.axis))]
        best = None
        for guess in guesses:
            fit = self._minimised(guess, 1e-3)
            if fit and (best is None or fit.rms < best.rms):
                best = fit
                if best.rms <= enough:
                    break
        return best

    def refit(self, surface: AnalyticSurface) -> SurfaceFit | None:
        """The best of its kind near a surface."""
        numbers = as_numbers(surface)
        point, axis = (numbers[POINT:AXIS] - self._origin) / self._scale, numbers[AXIS:RADIUS]
        numbers[RADIUS] /= self._scale
        if surface.kind == "torus":
            numbers[SHAPE] /= self._scale
        elif surface.kind == "plane":
            point = (point @ axis) * axis
        elif (
            surface.kind != "sphere"
        ):  # The axis is tilted about its point, which is best kept near the data.
            numbers[RADIUS] -= (point @ axis) * math.sin(surface.half_angle)
            point = point - (point @ axis) * axis
        numbers[POINT:AXIS] = point
        return self._minimised(numbers, 1e-6)

    def simplest(
        self,
        enough: float,
        known: SurfaceFit | None = None,
        kinds: Iterable[SurfaceKind] = KINDS,
        margin: float = _WORTHWHILE,
    ) -> SurfaceFit:
        """The first kind that no later one beats by the margin. An RMS that is `enough` ends the search."""
        count, fits = len(self._points), list[tuple[float, SurfaceFit]]()
        for kind in kinds:
            if fits and count <= UNKNOWNS[kind] + 1:
                continue
            fit = known if known and known.surface.kind == kind else self.fit(kind, enough)
            if fit:
                fits.append((fit.rms * math.sqrt(count / max(count - UNKNOWNS[kind], 1)), fit))
                if fit.rms <= enough:
                    break
        least = min(sigma for sigma, _ in fits)
        return next(fit for sigma, fit in fits if sigma <= least * (margin + 4 / count))

    def _minimised(self, numbers: Floats, least_gain: float) -> SurfaceFit | None:
        """None for what is no proper surface."""
        rms = minimise(numbers, self._points, _MOST_STEPS, least_gain)
        kind, scale, axis = KINDS[int(numbers[KIND])], self._scale, numbers[AXIS:RADIUS]
        radius, shape = float(numbers[RADIUS]), float(numbers[SHAPE])
        point, sizes = numbers[POINT:AXIS], {"radius": radius * scale}
        if kind == "cone":
            slope = math.tan(shape) if math.isfinite(shape) else 0.0
            if not 1e-6 < abs(slope) < 1e4:
                return None
            point, axis = point - radius / math.sin(shape) * axis, axis * math.copysign(1, slope)
            sizes = {"half_angle": math.atan(abs(slope))}
        elif kind == "torus":
            sizes = {"radius": shape * scale, "minor_radius": radius * scale}
        if not (math.isfinite(rms) and (kind == "plane" or min(sizes.values()) > 0)):
            return None
        place = as_triple((self._origin + scale * point).tolist(), "point")
        return SurfaceFit(
            AnalyticSurface(kind, place, as_triple(axis.tolist(), "axis"), **sizes), rms * scale
        )


def refit_without_outliers(surface: AnalyticSurface, points: Floats, rounds: int = 2) -> SurfaceFit:
    """Iterated sigma clipping. The RMS is that of the points that are kept."""
    errors = distances_to(surface, points)
    fit = SurfaceFit(surface, math.sqrt(errors @ errors / len(errors)))
    for number in range(rounds):
        kept = np.abs(errors) <= _OUTLIER_SIGMAS * robust_sigma(errors)
        if number and kept.all():
            break
        # Among a few points, those that the fit has to pass through would make the rest look stray.
        chosen = points[kept] if kept.sum() >= 4 * UNKNOWNS[surface.kind] else points
        fit = Fitter(chosen).refit(fit.surface) or fit
        errors = distances_to(fit.surface, points)
    return fit
