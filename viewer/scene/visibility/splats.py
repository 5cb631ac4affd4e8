"""The size of a cloud's points, which drawing and picking share.

A point is a disc that faces the camera, wide enough to close the gaps to its neighbours (surface splatting:
Pfister et al. 2000, "Surfels"). Its depth grows from the centre like a cone's, so that among neighbours each
pixel shows the nearest one (Hoff et al. 1999, "Fast Computation of Generalized Voronoi Diagrams"). At `gap`
pixels from its centre, a splat lies CONE_SLOPE * (gap - LIFT_PIXELS) pixel widths behind its point.
"""

import math
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

CONE_SLOPE = 2.0
"""On a surface up to this steep, a point shows at its own pixel. More lets a thin wall's far side through."""
LIFT_PIXELS = 1.5
"""This much of a splat shows on a surface that its point lies on."""
DOT_PIXELS, LEAST_SPLAT_PIXELS, MOST_SPLAT_PIXELS = 1.5, 1.0, 32.0
"""Radii: that of a point which samples no surface, and the limits for one that does."""

_SAMPLES, _COARSE_SAMPLES, _PROBES, _NEIGHBOURS = 20_000, 1_500, 96, 24
LAYERS = 5.0
"""How many splats cover a spot on average. Random samples then leave gaps of exp(-5) of the area."""
_COVERED_PERCENT = 90
"""The sparsest parts, which may be strays, do not set the size."""
_FEWEST_POINTS = 200
_WIDEST_ON_SURFACE, _WIDEST_ELSEWHERE = 0.05, 0.005
"""Of the cloud's diagonal. Wider splats would hide its shape."""
FLAT = 0.25
"""A neighbourhood is part of a surface if it is this much thinner than it is wide."""

_RADII = WeakKeyDictionary[Mesh, float]()


def is_cloud(shape: Shape | None) -> bool:
    """Points on a mesh that has triangles too are marks, and stay plain dots."""
    return isinstance(shape, Mesh) and len(shape.points) > 0 and len(shape.triangles) == 0


def splat_radius(mesh: Mesh) -> float:
    """In the mesh's coordinates, or 0 for points that are too loose to stand for a surface.

    In the world, multiply it by the longest axis of the object's transform and by `scene.point_size`.
    """
    if not is_cloud(mesh) or len(mesh.points) < _FEWEST_POINTS:
        return 0.0
    if mesh.base is not None and mesh.base.vertices is mesh.vertices:
        mesh = mesh.base
    if mesh not in _RADII:
        _RADII[mesh] = _estimated_radius(mesh)
    return _RADII[mesh]


def least_pixels(radius: float, point_size: float) -> float:
    """The least radius in the picture of the points of a mesh with this `splat_radius`."""
    return min(max(point_size * (LEAST_SPLAT_PIXELS if radius else DOT_PIXELS), 0.5), MOST_SPLAT_PIXELS)


def as_point_size(value: float) -> float:
    if not 0 < float(value) < math.inf:
        raise ValueError(f"point_size must be a positive factor, not {value!r}")
    return float(value)


def _estimated_radius(mesh: Mesh) -> float:
    """From the k nearest neighbours in a sample of fixed size, so that any cloud takes as long."""
    count = len(mesh.points)
    rows = np.random.default_rng(0).choice(count, min(count, _SAMPLES), replace=False)
    sample: Floats = mesh.vertices[mesh.points[rows]].astype(np.float64)
    sample, repeats = _distinct(sample[np.isfinite(sample).all(axis=1)])
    if len(sample) < _FEWEST_POINTS:
        return 0.0
    low, middle, high = np.percentile(sample, [2, 50, 98], axis=0)
    if not 0 < (diagonal := math.dist(low, high)) < math.inf:
        return 0.0
    sample = (sample - middle) / diagonal
    offsets = _to_neighbours(sample)
    reach = np.percentile(np.linalg.norm(offsets, axis=2).max(axis=1), _COVERED_PERCENT)
    # On a surface, the spacing falls with the square root of the number of points.
    radius = float(reach) * math.sqrt(LAYERS / _NEIGHBOURS * _share_of_places(len(rows) / count, repeats))
    # A noisy surface is flat only on a larger scale, which fewer samples give.
    is_surface = _lie_flat(offsets) or _lie_flat(_to_neighbours(sample[:_COARSE_SAMPLES]))
    widest = _WIDEST_ON_SURFACE if is_surface else _WIDEST_ELSEWHERE
    return radius * diagonal if radius <= widest else 0.0


def _distinct(points: Floats) -> tuple[Floats, Ints]:
    """In their order, and how often they occur. A scanner writes each missing return as one and the same."""
    _, firsts, repeats = np.unique(points @ (1, math.e, math.pi), return_index=True, return_counts=True)
    return points[np.sort(firsts)], repeats


def _share_of_places(share: float, repeats: Ints) -> float:
    """Of the distinct places, in a sample with this share of the points. A file may hold each several times.

    With k copies of each, repeats are binomial: pairs / singles = (k - 1) * share / (2 * (1 - share)).
    """
    singles, pairs = np.count_nonzero(repeats == 1), np.count_nonzero(repeats == 2)
    copies = 1 + 2 * pairs * (1 - share) / (max(int(singles), 1) * share)
    return float(1 - (1 - share) ** copies)


def _to_neighbours(points: Floats) -> Floats:
    """The offsets (probes, k + 1, 3) from each of the first points to itself and to its k nearest."""
    probes = points[:_PROBES]
    # The squared distance, less the probe's own square, which does not change the order.
    distances = np.einsum("ij,ij->i", points, points) - 2 * probes @ points.T
    return points[np.argpartition(distances, _NEIGHBOURS)[:, : _NEIGHBOURS + 1]] - probes[:, None]


def _lie_flat(offsets: Floats) -> bool:
    """By principal component analysis of each neighbourhood (Pauly, Gross and Kobbelt 2002)."""
    spreads = np.linalg.svd(offsets - offsets.mean(axis=1, keepdims=True), compute_uv=False)
    return bool(np.mean(spreads[:, 2] <= FLAT * spreads[:, 0]) >= 1 / 3)
