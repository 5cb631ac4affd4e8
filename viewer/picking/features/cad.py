"""The exact faces of a CAD model. Neighbours on one surface, such as the halves of a hole, are one."""

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.geometry.fitting.least_squares import distances_to
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.picking.features.graphs import FittedRegion, TriangleGraph

_FITTED_POINTS = 400


def cad_region(graph: TriangleGraph, seed: int) -> FittedRegion:
    cad_faces = graph.mesh.cad_faces
    assert cad_faces
    first = int(cad_faces.of_triangle[seed])
    rows, surface, rms = _face(graph, first)
    found, pending, seen = [rows], [rows], {first}
    while surface and pending:
        across = graph.smooth.ravel()[graph.border(pending.pop())]
        for face in set(cad_faces.of_triangle[across[across >= 0]].tolist()) - seen:
            seen.add(face)
            stated = cad_faces.surfaces[face]
            if stated is None or stated.kind == surface.kind:
                other = _face(graph, face)
                if other.surface and _coincide(graph, surface, other.surface, other.rows):
                    found.append(other.rows)
                    pending.append(other.rows)
    return FittedRegion(np.concatenate(found), surface, rms)


def _face(graph: TriangleGraph, face: int) -> FittedRegion:
    assert graph.mesh.cad_faces
    rows = np.flatnonzero(graph.mesh.cad_faces.of_triangle == face).astype(np.int32)
    if surface := graph.mesh.cad_faces.surfaces[face]:
        return FittedRegion(rows, surface)
    # Some programs write every face as a B-spline, planes and cylinders too.
    fit = graph.fitter(rows, _FITTED_POINTS).simplest(graph.tolerance / 2)
    is_exact = fit.rms <= graph.tolerance / 2 and (
        fit.surface.kind == "plane" or len(graph.corners(rows)) >= 10
    )
    return FittedRegion(rows, *fit) if is_exact else FittedRegion(rows, None)


def _coincide(graph: TriangleGraph, first: AnalyticSurface, second: AnalyticSurface, rows: Ints) -> bool:
    """Judged where the second's triangles are, as the numbers of one surface can be written in many ways."""
    points = graph.points(rows, _FITTED_POINTS)
    gaps = np.abs(distances_to(first, points)) - np.abs(distances_to(second, points))
    return first.kind == second.kind and bool(np.abs(gaps).max() <= graph.tolerance)
