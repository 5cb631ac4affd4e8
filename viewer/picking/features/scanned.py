"""Finding the surface under noisy points, by variable-order region growing (Besl and Jain 1988).

A small patch is fitted with the simplest kind of surface that will do, takes in what lies within the noise of
that, and is fitted again, until it stops growing.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.geometry.fitting.circles import principal_axes
from viewer.geometry.fitting.guesses import height_field
from viewer.geometry.fitting.least_squares import (
    KINDS,
    Fitter,
    SurfaceFit,
    distances_to,
    evenly,
    normals_at,
    refit_without_outliers,
    robust_sigma,
)
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.kernels.connectivity.flat_edges import breadth_first
from viewer.kernels.fitting.growing import border_depths
from viewer.picking.features.graphs import FittedRegion, PointGraph, TriangleGraph

Graph = TriangleGraph | PointGraph

_START_POINTS, _TRIAL_POINTS, _FINAL_POINTS = 40, 500, 20_000
_MOST_STARTS, _MOST_ROUNDS = 3, 20
_BAND_SIGMAS, _FINAL_SIGMAS = 3.0, 4.0
_MOST_SEED_SIGMAS = 5.0
_MOST_WAVINESS, _MOST_WAVINESS_OF_SIZE = 2.0, 2e-4
"""A patch's RMS may exceed the local noise by this factor, or reach this share of the model's size."""
_GROWTH_IF_CLEAN, _GROWTH_IF_WAVY = 1.27, 1.12
"""How much a band three times as wide may add, with residuals that are pure noise, and with others."""
_EAGER = 1.02
"""While a patch grows, a kind takes over once it lowers the RMS by this factor."""
_MOST_ROUGHNESS = 0.1
"""The RMS of a patch, as a share of the spread of its points across it."""
_MOST_IN_SMALL_PATCH = 3000


class _Start(NamedTuple):
    rows: Ints
    noise: float


class _Patch(NamedTuple):
    rows: Ints
    fit: SurfaceFit
    sigma: float
    degrees: float
    """How far noise turns its triangles' normals."""


def noisy_region(graph: Graph, seed: int) -> FittedRegion | None:
    """None where no analytic surface explains what is there."""
    if isinstance(graph, TriangleGraph) and (whole := _patch_between_creases(graph, seed)):
        return whole
    starts = _starts(graph, seed)
    if not starts:
        return None
    # Some of them may lie across an edge, and seem far noisier than they are.
    noise = max(sorted(start.noise for start in starts)[2], graph.tolerance / 2)
    if not _is_dense_enough(graph, starts, noise):
        return None
    for start in [start for start in starts if start.noise <= 1.5 * noise][:_MOST_STARTS]:
        region = _grown(graph, start.rows, noise)
        if region and (region := _with_seed(graph, region, seed)):
            return region
    return None


def _with_seed(graph: Graph, region: FittedRegion, seed: int) -> FittedRegion | None:
    """None if the seed is no part of it, as a twig is none of the ground below.

    Growth may have passed over a seed that lies on the surface, if noise has turned its normal.
    """
    if (region.rows == seed).any():
        return region
    assert region.surface
    distances = distances_to(region.surface, graph.points(np.array([seed], np.int32), 3))
    is_on_surface = np.abs(distances).max() <= _MOST_SEED_SIGMAS * region.rms + graph.tolerance
    if is_on_surface and np.isin(graph.nearby(seed, 4), region.rows).mean() >= 0.5:
        return region._replace(rows=np.append(region.rows, np.int32(seed)))
    return None


def _starts(graph: Graph, seed: int) -> list[_Start]:
    """The patch about the seed, and some beside it, since that one may lie across an edge."""
    count = _START_POINTS
    while True:
        rows = graph.nearby(seed, count)
        thickness, width, _ = principal_axes(graph.points(rows, _TRIAL_POINTS))[1]
        # Where the noise exceeds the spacing, the nearest points are a ball and show no surface.
        if thickness <= 0.35 * width or len(rows) < count or count > 1000:
            break
        count *= 3
    if len(rows) < _START_POINTS / 2:
        return []
    if isinstance(graph, TriangleGraph) and (graph.smooth[rows] >= 0).mean() > 0.7:
        count = _START_POINTS  # The normals are steady, so it was curvature that made them a ball.
    wider = graph.nearby(seed, 2 * count)
    patches = [
        graph.nearby(centre, count) for centre in [seed, *evenly(wider[len(wider) // 2 :], 6).tolist()]
    ]
    return [_Start(rows, _scatter(graph, rows)) for rows in patches]


def _scatter(graph: Graph, rows: Ints) -> float:
    """The standard deviation of some points about a quadratic height field."""
    residuals = height_field(points := graph.points(rows, _TRIAL_POINTS))[0]
    kept = np.abs(residuals) <= _FINAL_SIGMAS * robust_sigma(residuals)
    if len(points) >= _START_POINTS / 2 and not kept.all():
        residuals = height_field(points[kept])[0]
    return math.sqrt(residuals @ residuals / max(len(residuals) - 6, 1))


def _is_dense_enough(graph: Graph, starts: list[_Start], noise: float) -> bool:
    """Noise is as large among a few points as among many, where the shape of a coarse mesh is not."""
    if noise <= _MOST_WAVINESS_OF_SIZE * graph.size:
        return True
    if isinstance(graph, TriangleGraph) and (graph.coplanar[starts[0].rows] >= 0).mean() > 0.2:
        return False
    return np.median([_scatter(graph, start.rows[: len(start.rows) // 3]) for start in starts]) > 0.5 * noise


def _settled(graph: Graph, start: Ints, noise: float) -> _Patch | None:
    """Grow and fit in turn. The band widens only once no kind of surface does better within it."""
    rows, sigma, count_at_choice = start, noise, 0
    greatest = max(_MOST_WAVINESS * noise, _MOST_WAVINESS_OF_SIZE * graph.size)
    fit = Fitter(graph.points(rows, _TRIAL_POINTS)).simplest(1.1 * noise)
    degrees = _normal_scatter(graph, fit.surface, rows)
    for _ in range(_MOST_ROUNDS):
        count, kind = len(rows), fit.surface.kind
        # A small patch says little about what lies far from it.
        limit = count * (3 if count < 2 * _TRIAL_POINTS else 8)
        rows = graph.grow(fit.surface, start, _BAND_SIGMAS * sigma, degrees, limit)[0]
        if len(rows) < len(start) / 2:
            return None
        points = graph.points(rows, _TRIAL_POINTS)
        fit, is_slow = Fitter(points).refit(fit.surface) or fit, len(rows) <= 1.15 * count
        if fit.rms > 1.1 * noise and len(rows) >= (1.1 if is_slow else 1.5) * count_at_choice:
            fitter, count_at_choice = Fitter(graph.points(_interior(graph, rows), _TRIAL_POINTS)), len(rows)
            fit = fitter.simplest(noise, fitter.refit(fit.surface), margin=_EAGER)
        if is_slow and fit.surface.kind == kind:
            scatter = max(robust_sigma(distances_to(fit.surface, points)), 0.7 * noise)
            if scatter > greatest:
                return None
            if scatter <= 1.15 * sigma and len(rows) <= 1.05 * count:
                return _Patch(rows, fit, scatter, degrees)
            sigma = scatter
    return None


def _grown(graph: Graph, start: Ints, noise: float) -> FittedRegion | None:
    """The patch that grows from a start, if it is thin and has a definite end."""
    if (patch := _settled(graph, start, noise)) is None:
        return None
    rows, fit, sigma, degrees = patch
    points = graph.points(rows, _TRIAL_POINTS)
    if fit.rms > _MOST_ROUGHNESS * principal_axes(points)[1][1] or len(points) < _START_POINTS:
        return None
    interior = _interior(graph, rows)
    fitter = Fitter(graph.points(interior, _TRIAL_POINTS))
    fit = fitter.simplest(0.0, fitter.refit(fit.surface), KINDS[: KINDS.index(fit.surface.kind) + 1])
    fit = refit_without_outliers(fit.surface, graph.points(interior, _FINAL_POINTS))
    band, growth = 3 * _BAND_SIGMAS * sigma, _GROWTH_IF_CLEAN
    if not _leaves_noise(graph, fit, interior):
        band, growth = max(band, 2 * _MOST_WAVINESS_OF_SIZE * graph.size), _GROWTH_IF_WAVY
    if not _is_stable(graph, fit.surface, rows, band, degrees, int(growth * len(rows))):
        return None
    rows = graph.grow(fit.surface, start, _FINAL_SIGMAS * max(fit.rms, sigma), degrees)[0]
    return FittedRegion(rows, *fit) if len(rows) else None


def _normal_scatter(graph: Graph, surface: AnalyticSurface, rows: Ints) -> float:
    """The angle in degrees within which noise leaves the normals of the surface's triangles."""
    if isinstance(graph, PointGraph):
        return 90.0
    expected = normals_at(surface, graph.places(graph.triangles[rows, 0]))
    cosines = np.minimum(np.abs((expected * graph.normals[rows]).sum(axis=1)), 1)
    return float(np.clip(4 * np.degrees(np.median(np.arccos(cosines))), 25, 80))


def _is_stable(
    graph: Graph, surface: AnalyticSurface, rows: Ints, band: float, degrees: float, most: int
) -> bool:
    """Whether a wider band adds little. A patch that fits a freeform surface grows along with it."""
    seeds, count = evenly(rows, 20), len(rows)
    for _ in range(4):
        wider = graph.grow(surface, seeds, band, degrees, most + 1)[0]
        if not 1.03 * count < len(wider) <= most:
            break
        fit, count = Fitter(graph.points(wider, _TRIAL_POINTS)).refit(surface), len(wider)
        surface = fit.surface if fit else surface
    return len(wider) <= most


def _interior(graph: Graph, rows: Ints) -> Ints:
    """Without the outer fifth, where a fillet or a rounded edge stays within the noise but leans one way."""
    depths = border_depths(graph.neighbours, rows, np.zeros(len(graph.neighbours), np.int32))
    inner = rows[depths > np.partition(depths, len(depths) // 5)[len(depths) // 5]]
    return inner if len(inner) >= max(len(rows) // 3, _START_POINTS) else rows


def _patch_between_creases(graph: TriangleGraph, seed: int) -> FittedRegion | None:
    """A patch that is too coarse to grow on, if a surface fits it and leaves nothing but noise."""
    rows = breadth_first(graph.smooth, seed, _MOST_IN_SMALL_PATCH)
    corners = graph.corners(rows)
    if len(rows) == _MOST_IN_SMALL_PATCH or len(corners) < 4:
        return None
    points, is_flat = graph.places(corners), len(corners) < 12
    if not is_flat and (graph.coplanar[rows] >= 0).mean() > 0.2:  # Noise leaves few triangles coplanar.
        return None
    fitter, kinds = graph.fitter(rows, _TRIAL_POINTS), KINDS if graph.has_inner_vertices(rows) else KINDS[:3]
    fit = fitter.fit("plane") if is_flat else fitter.simplest(0.0, kinds=kinds)
    if fit is None or fit.rms > 0.2 * _MOST_ROUGHNESS * principal_axes(points)[1][1]:
        return None
    fit = refit_without_outliers(fit.surface, points)
    return FittedRegion(rows, *fit) if is_flat or _leaves_noise(graph, fit, rows) else None


def _leaves_noise(graph: Graph, fit: SurfaceFit, rows: Ints) -> bool:
    """Whether neighbours' residuals are unrelated: Geary's ratio (1954) is then 1, within sampling error."""
    rows = evenly(rows, 3000)
    errors = distances_to(fit.surface, graph.pairs(rows).reshape(-1, 3)).reshape(-1, 2)
    kept = errors[np.abs(errors).max(axis=1) <= _FINAL_SIGMAS * fit.rms]
    steps = np.abs(np.diff(kept))
    ratio = float((steps**2).sum() / max((kept**2).sum(), 1e-300))
    # Along the rings of a tessellation, the residuals do not change at all.
    is_irregular = bool(np.count_nonzero(steps > 0.1 * fit.rms) > 0.8 * len(errors))
    return is_irregular and ratio > max(0.96 - 2 / math.sqrt(len(rows)), 0.7)
