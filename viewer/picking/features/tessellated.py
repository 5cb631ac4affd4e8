"""Recovering the exact surface that a triangle was tessellated from.

Small connected sets of triangles around it each propose a surface, as in RANSAC. One that passes through all
their corners is grown. It is believed only if it goes on to explain more vertices than chance or symmetry
would, and if it then ends abruptly.
"""

import math
from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Floats, Ints, as_triple
from viewer.geometry.fitting.circles import principal_axes
from viewer.geometry.fitting.least_squares import (
    KINDS,
    UNKNOWNS,
    Fitter,
    distances_to,
    evenly,
    refit_without_outliers,
)
from viewer.geometry.fitting.surfaces import AnalyticSurface, SurfaceKind
from viewer.kernels.connectivity.flat_edges import breadth_first
from viewer.kernels.fitting.growing import similar_triangles
from viewer.picking.features.facets import like_neighbours
from viewer.picking.features.graphs import FittedRegion, TriangleGraph, is_scan
from viewer.picking.features.profiles import angles_about, are_enough_stations, station_gaps

_SAMPLE_SIZES = (12, 6, 24, 4, 12, 60, 8, 16, 6, 300, 10, 4, 18)
"""In triangles. A fillet may have only six, and one facet of a subdivided part hundreds."""
_RANDOM = np.random.default_rng(0).random((len(_SAMPLE_SIZES), 61))
_FACET_DEGREES: dict[SurfaceKind, float] = {"plane": 5, "cylinder": 26, "cone": 26, "sphere": 35, "torus": 35}
"""How far a facet's normal may be from the surface's at its corners."""
_LEAST_VERTICES: dict[SurfaceKind, int] = {"plane": 3, "cylinder": 8, "cone": 8, "sphere": 9, "torus": 12}
_FITTED_POINTS, _MOST_ROUNDS = 400, 16
_ABRUPT = 50
"""A neighbour that misses by this many tolerances is plainly on another surface."""
_STABLE_GROWTH = 1.25


def exact_region(graph: TriangleGraph, seed: int) -> FittedRegion | None:
    """None if the triangle is a facet of a freeform surface, or if its vertices are noisy."""
    flat = _grown(graph, _plane_of(graph, seed), np.array([seed], np.int32), seed)
    if flat and (graph.in_flat_face[seed] or (graph.smooth.ravel()[graph.border(flat.rows)] < 0).all()):
        return flat
    curved = _curved_region(graph, seed)
    # A curved surface has three facets at least.
    if curved and not (flat and graph.area(flat.rows) > 0.5 * graph.area(curved.rows)):
        return _face_of(graph, curved, seed)
    return flat and _face_of(graph, flat, seed)


def _plane_of(graph: TriangleGraph, seed: int) -> AnalyticSurface:
    """From the triangles about the seed that are coplanar with it, as a sliver's own plane is not precise."""
    rows = breadth_first(graph.coplanar, seed, 64)
    mean, _, axes = principal_axes(graph.points(rows, _FITTED_POINTS))
    return AnalyticSurface("plane", as_triple(mean, "point"), as_triple(axes[0], "axis"))


def _curved_region(graph: TriangleGraph, seed: int) -> FittedRegion | None:
    best = None
    for sample in _samples(graph, seed):
        for surface in _surfaces_through(graph, sample, best):
            region = _grown(graph, surface, sample, seed)
            if region and (best is None or len(region.rows) > len(best.rows)):
                best = region
                # One band of a sphere or a torus is a cone, so the search goes on beyond a band.
                if graph.has_inner_vertices(best.rows) or not like_neighbours(graph, best.rows):
                    return best
    return best


def _samples(graph: TriangleGraph, seed: int) -> Iterator[Ints]:
    tried, sizes = set(), _SAMPLE_SIZES[:1] if is_scan(graph.mesh) else _SAMPLE_SIZES
    for size, random in zip(sizes, _RANDOM, strict=False):
        rows = similar_triangles(graph.vertices, graph.triangles, graph.smooth, seed, size, random)
        if (key := frozenset(rows.tolist())) not in tried:
            tried.add(key)
            yield rows


def _surfaces_through(
    graph: TriangleGraph, rows: Ints, band: FittedRegion | None
) -> Iterator[AnalyticSurface]:
    """The first curved kind that passes through the triangles' corners, if any does."""
    for points in _corner_sets(graph, rows):
        if len(points) < 6 or principal_axes(points)[1][0] < 2 * graph.tolerance:
            continue
        if band and band.surface and np.abs(distances_to(band.surface, points)).max() <= graph.tolerance:
            return
        fitter, enough = graph.fitter(rows, _FITTED_POINTS, points), graph.tolerance / 2
        for kind in KINDS[1:]:
            if len(points) <= UNKNOWNS[kind]:
                continue
            fit = fitter.fit(kind, enough, band.surface if band and kind == "torus" else None)
            if fit and fit.rms <= enough:
                yield fit.surface
                break


def _corner_sets(graph: TriangleGraph, rows: Ints) -> Iterator[Floats]:
    """All corners, and then only those on bent edges: the others may have been made on a facet."""
    corners = graph.corners(rows)
    yield graph.places(corners)
    bent = (graph.smooth[rows] >= 0) & (graph.coplanar[rows] < 0)
    on_bends = np.unique(graph.triangles[rows][bent | bent[:, [2, 0, 1]]])
    if len(on_bends) < len(corners):
        yield graph.places(on_bends)


def _grown(graph: TriangleGraph, surface: AnalyticSurface, sample: Ints, seed: int) -> FittedRegion | None:
    """Grow and fit in turn until nothing more joins. None if the outcome is not to be believed."""
    tolerance, degrees, seeds = graph.tolerance, _FACET_DEGREES[surface.kind], np.array([seed], np.int32)
    slack = 0.0 if surface.kind == "plane" else _sagitta(graph, surface, sample)
    count = 0
    for _ in range(_MOST_ROUNDS):
        rows, miss = graph.grow(surface, seeds, tolerance, degrees, slack=slack)
        if len(rows) < len(sample) / 2:
            return None
        if len(rows) <= count or miss == math.inf:
            break
        fit, count = Fitter(_points_on(graph, surface, rows, _FITTED_POINTS)).refit(surface), len(rows)
        surface = fit.surface if fit else surface

    if surface.kind == "torus":  # The band at its very top may be flat.
        beyond = graph.grow(surface, seeds, tolerance, degrees, slack=slack, over_flats=True)[0]
        rows = beyond if np.count_nonzero(~graph.in_flat_face[beyond]) > len(rows) else rows
    points = _points_on(graph, surface, rows, 10 * _FITTED_POINTS)
    if len(points) < _LEAST_VERTICES[surface.kind]:
        return None
    if (regular := _regular_facet_degrees(surface, points)) is not None:
        # A flat on a shaft has its corners on the cylinder too, but is wider than the facets.
        rows = graph.grow(surface, seeds, tolerance, regular, slack=slack)[0]
    if not (len(rows) and _is_overdetermined(graph, surface, rows, points)):
        return None
    if (
        miss < slack
        and surface.kind == "cylinder"
        and len(station_gaps(angles_about(surface, points)[0])) < 5
    ):
        return None  # A few facets at the apex of an ellipse, where the next ones miss only narrowly.
    region = FittedRegion(rows, *refit_without_outliers(surface, points))
    return region if miss > _ABRUPT * tolerance or _is_stable(graph, region, slack) else None


def _sagitta(graph: TriangleGraph, surface: AnalyticSurface, rows: Ints) -> float:
    """A bound on how far facets sink below the surface: a chord sinks by its half turn's versine."""
    turns = graph.cosines[rows][(graph.smooth[rows] >= 0) & (graph.coplanar[rows] < 0)]
    points = graph.points(rows, _FITTED_POINTS)
    radius = surface.minor_radius or surface.radius
    if surface.kind == "cone":
        radius = float(np.hypot.reduce(points - surface.point, axis=1).max()) * math.tan(surface.half_angle)
    return 1.2 * radius * (1 - math.sqrt((1 + float(turns.min(initial=1))) / 2))


def _points_on(graph: TriangleGraph, surface: AnalyticSurface, rows: Ints, most: int) -> Floats:
    points = graph.points(rows, most)
    on_surface = np.abs(distances_to(surface, points)) <= graph.tolerance
    return points[on_surface] if on_surface.any() else points[:1]


def _regular_facet_degrees(surface: AnalyticSurface, points: Floats) -> float | None:
    """A bound on the tilt of a cylinder's facets at their corners, if most are alike and a few much wider."""
    if surface.kind != "cylinder" or len(gaps := station_gaps(angles_about(surface, points)[0])) < 5:
        return None
    usual = float(np.median(gaps))
    if (np.abs(gaps - usual) < 0.02 * usual).mean() < 0.7 or np.count_nonzero(gaps > 2.5 * usual) > 8:
        return None
    return min(math.degrees(1.25 * usual), _FACET_DEGREES["cylinder"])


def _is_overdetermined(graph: TriangleGraph, surface: AnalyticSurface, rows: Ints, points: Floats) -> bool:
    if surface.kind == "plane":
        return True
    if principal_axes(points)[1][0] < 2 * graph.tolerance:
        return False
    if surface.kind == "sphere":
        return graph.has_inner_vertices(rows)
    around_axis, around_tube = angles_about(surface, points)
    if surface.kind == "torus":
        return are_enough_stations(around_tube) and graph.has_inner_vertices(rows)
    return are_enough_stations(around_axis)


def _is_stable(graph: TriangleGraph, region: FittedRegion, slack: float) -> bool:
    """Whether a wider tolerance adds little, as for a maximally stable region (Matas et al. 2002).

    A small enough piece of any smooth surface fits, but it grows along with the tolerance.
    """
    assert region.surface
    band = min(16 * graph.tolerance, max(4 * graph.tolerance, 100 * region.rms))
    degrees, seeds = _FACET_DEGREES[region.surface.kind], evenly(region.rows, 1)
    surface, count, most = region.surface, len(region.rows), _STABLE_GROWTH * graph.area(region.rows)
    for _ in range(3):
        wider = graph.grow(surface, seeds, band, degrees, 4 * len(region.rows), slack)[0]
        if len(wider) <= count:
            break
        if graph.area(wider) > most:
            return False
        fit, count = Fitter(graph.points(wider, _FITTED_POINTS)).refit(surface), len(wider)
        surface = fit.surface if fit else surface
    return True


def _face_of(graph: TriangleGraph, region: FittedRegion, seed: int) -> FittedRegion | None:
    """A flat patch or a band if it is a face in its own right, or the surface that it is only a facet of."""
    assert region.surface
    is_plane = region.surface.kind == "plane"
    if not is_plane and graph.has_inner_vertices(region.rows):
        return region
    neighbours = like_neighbours(graph, region.rows)
    if len(region.rows) == 1:
        return None if neighbours else region
    # A narrow face may be as wide as the facets of the fillets on either side.
    for neighbour in neighbours:
        other = _curved_region(graph, neighbour)
        if not (other and other.surface and (is_plane or other.surface.kind in ("sphere", "torus"))):
            return None
        if seed in other.rows and graph.area(region.rows) < 0.1 * graph.area(other.rows):
            return _face_of(graph, other, seed) if is_plane else other
    return region
