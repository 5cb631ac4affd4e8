"""Fitting a surface to the faces or points that the user has selected."""

import math

import numpy as np

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.bounds import box_of, diagonal_of
from viewer.geometry.fitting.circles import principal_axes
from viewer.geometry.fitting.guesses import height_field
from viewer.geometry.fitting.least_squares import (
    KINDS,
    UNKNOWNS,
    Fitter,
    SurfaceFit,
    distances_to,
    evenly,
    refit_without_outliers,
    robust_sigma,
)
from viewer.geometry.fitting.surfaces import SurfaceKind
from viewer.geometry.runs import distinct
from viewer.kernels.fitting.growing import area_moments
from viewer.picking.features.dimensions import dimensions
from viewer.picking.features.feature import Feature
from viewer.picking.features.graphs import TriangleGraph
from viewer.picking.features.sites import site_on_mesh
from viewer.picking.features.surfaces import outward_normals
from viewer.scene.connectivity.flatness import tolerance_of
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

_TRIAL_POINTS, _FINAL_POINTS, _NEAREST = 2000, 50_000, 20
_MOST_OVER_NOISE, _LEAST_ALLOWED, _MOST_ALLOWED = 2.0, 0.002, 0.02
"""What scatter still counts as a fit: a factor on the local noise, kept within two shares of the size."""


def fit(scene: Scene, selection: Selection, kind: SurfaceKind | None = None) -> Feature:
    """The surface through the selected faces or vertices of one object: of a `kind`, or the best one."""
    if selection.mode == "object" or len(selection.objects) != 1:
        raise ValueError("select faces or vertices of one object to fit")
    if kind not in (None, *KINDS):
        raise ValueError(f"kind must be one of {KINDS}, not {kind!r}")
    object_id, rows = int(selection.objects[0]), (selection.keys & 0xFFFFFFFF).astype(np.int32)
    mesh, similarity, _ = site_on_mesh(scene, object_id, 0)
    area, outward, numbers = None, None, mesh.vertex_numbers
    if selection.mode == "face":
        graph, numbers = TriangleGraph(mesh), mesh.triangle_labels.faces
        originals: Ints = distinct(graph.adjacency.originals[rows])
        points, outward = (
            graph.points(originals, _FINAL_POINTS),
            outward_normals(graph, evenly(originals, 300)),
        )
        area, centroid = area_moments(graph.vertices, graph.triangles, originals)
    else:
        points = np.unique(mesh.vertices[evenly(rows, _FINAL_POINTS)].astype(np.float64), axis=0)
        centroid = points.mean(axis=0)
    if not np.isfinite([*centroid, *points.ravel()]).all():
        raise ValueError("the selection has no area, or a corner that is not finite")
    tolerance = tolerance_of(mesh)
    found = _best(points, outward, tolerance, kind)
    return Feature(
        **dimensions(found and found.surface, points, centroid, outward),
        area=area,
        rms=found and found.rms,
        exact=found is not None and found.rms <= tolerance / 2,
        elements=read_only(rows),
        face_numbers=numbers,
    ).placed(object_id, similarity)


def _best(
    points: Floats, tangents: tuple[Floats, Floats] | None, tolerance: float, kind: SurfaceKind | None
) -> SurfaceFit | None:
    """Kinds are compared by their median distances, so that a few points of the next face do not matter."""
    trial = evenly(points, _TRIAL_POINTS)
    fitter, fits = Fitter(trial, tangents), []
    is_a_line = principal_axes(trial)[1][1] <= tolerance
    for each in [kind] if kind else KINDS:
        if not is_a_line and len(trial) >= UNKNOWNS[each] + (each != "plane") and (first := fitter.fit(each)):
            surface = refit_without_outliers(first.surface, trial, 6).surface
            errors = distances_to(surface, trial)
            sigma = max(robust_sigma(errors), float(np.quantile(np.abs(errors), 0.85)) / 1.44)
            fits.append((max(sigma, tolerance / 2), surface))
    if not fits and kind:
        raise ValueError(f"the selection fixes no {kind}")
    least = min((sigma for sigma, _ in fits), default=math.inf)
    if not (kind or least <= max(tolerance, _allowed_scatter(points))):
        return None
    surface = next(surface for sigma, surface in fits if sigma <= (1.15 + 8 / len(trial)) * least)
    return refit_without_outliers(surface, points)


def _allowed_scatter(points: Floats) -> float:
    size, scatters = diagonal_of(box_of(points)), []
    if len(points) < 5 * _NEAREST:
        return _LEAST_ALLOWED * size
    for centre in evenly(points, 9):
        nearest = np.argpartition(((points - centre) ** 2).sum(axis=1), _NEAREST)[:_NEAREST]
        residuals = height_field(points[nearest])[0]
        scatters.append(math.sqrt(residuals @ residuals / (_NEAREST - 6)))
    return float(np.clip(_MOST_OVER_NOISE * np.median(scatters), _LEAST_ALLOWED * size, _MOST_ALLOWED * size))
