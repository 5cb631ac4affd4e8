"""Wider splats where a cloud is much sparser than elsewhere, as far from a scanner.

A sample is sorted into grids whose cells double in width. Each point takes the density of the first cell
about it that holds enough to span a surface. Strays, wires and foliage span none, and stay as they are.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.runs import find_sorted
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.splats import FLAT, LAYERS, splat_radius

_FIRST_SAMPLES, _SAMPLES = 30_000, 400_000
"""To tell whether a cloud is uneven, and then where."""
_LEAST_IN_CELL, _LEVELS = 16, 7
_FIRST_CELL = 6.0
"""In radii of the sample's own splats. At the usual density, it holds some fifty points."""
_SPARSE, _SPARSE_SHARE = 1.7, 0.1
"""A cloud is uneven if this share of its area needs splats this many times as wide."""
_FLAT_SHARE = 0.55
_AXIS_BITS = 21
_REACH = 1 << _AXIS_BITS - 1
"""In cells from the origin. Strays beyond it share the outermost ones."""
_NEIGHBOURS = (np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ (1 << 2 * _AXIS_BITS, 1 << _AXIS_BITS, 1)
_BLOCK = 1 << 18


class Spreads(NamedTuple):
    """Factors of 1 or more on a cloud's `splat_radius`."""

    by_vertex: NDArray[np.float32]
    by_point: NDArray[np.float32]
    widest: float


class _Level(NamedTuple):
    """The cells of one grid that hold enough of the sample."""

    keys: Ints
    spreads: Floats
    areas: Floats
    """Of the surface that no finer grid has judged."""


_known = WeakKeyDictionary[Mesh, Spreads | None]()


def splat_spreads(mesh: Mesh) -> Spreads | None:
    """None where one radius serves the whole cloud."""
    if not (radius := splat_radius(mesh)):
        return None
    # An even cloud that is deformed at every frame is taken to stay even.
    if mesh.base and ((spreads := splat_spreads(mesh.base)) is None or mesh.base.vertices is mesh.vertices):
        return spreads
    if mesh not in _known:
        # Of two threads the first wins, as a picker may hold the address of its result.
        _known.setdefault(mesh, _spreads(mesh, radius))
    return _known[mesh]


def _spreads(mesh: Mesh, radius: float) -> Spreads | None:
    origin, width, levels = _sampled(mesh, radius, _FIRST_SAMPLES)
    spreads, areas = (np.concatenate(each) for each in zip(*(level[1:] for level in levels), strict=True))
    if areas[spreads > _SPARSE].sum() <= _SPARSE_SHARE * areas.sum():
        return None
    if (count := len(mesh.points)) > _FIRST_SAMPLES:
        origin, width, levels = _sampled(mesh, radius, _SAMPLES)
    by_vertex = np.ones(len(mesh.vertices), np.float32)
    for start in range(0, len(by_vertex), _BLOCK):
        keys = _keys((mesh.vertices[start : start + _BLOCK] - origin) / width)
        waiting = np.arange(start, start + len(keys))
        for level in levels:
            if len(level.keys):
                at, found = find_sorted(level.keys, keys)
                by_vertex[waiting[found]] = level.spreads[at[found]]
                keys, waiting = keys[~found], waiting[~found]
            keys = _parents(keys)
    in_order = len(by_vertex) == count and (np.diff(mesh.points) == 1).all()
    by_point = by_vertex if in_order else by_vertex[mesh.points]
    return Spreads(read_only(by_vertex), read_only(by_point), float(by_point.max()))


def _sampled(mesh: Mesh, radius: float, most: int) -> tuple[Floats, float, list[_Level]]:
    """The grids' origin, the width of the finest cells, and the grids."""
    count = len(mesh.points)
    rows = np.random.default_rng(0).choice(count, min(count, most), replace=False)
    sample = mesh.vertices[mesh.points[rows]].astype(np.float64)
    sample = sample[np.isfinite(sample).all(axis=1)]
    origin, width = np.median(sample[:1000], axis=0), _FIRST_CELL * radius * math.sqrt(count / len(rows))
    return origin, width, _levels(np.clip((sample - origin) / width, -_REACH, _REACH))


def _levels(points: Floats) -> list[_Level]:
    """`points` count in the finest cells. Each grid's sums are those of the last, added up."""
    x, y, z = points.T
    sums = np.array([np.ones(len(x)), np.ones(len(x)), x, y, z, x * x, x * y, x * z, y * y, y * z, z * z])
    keys, levels = _keys(points), []
    for _ in range(_LEVELS):
        keys, cells = np.unique(keys, return_inverse=True)
        sums = np.array([np.bincount(cells, row) for row in sums])
        rows = np.flatnonzero(sums[1] >= _LEAST_IN_CELL / 2)
        thin, narrow, wide = _deviations(sums[1:, rows])
        # Points along one line say nothing yet of the gap to the next line of a scan.
        spans = narrow > FLAT * wide
        rows, is_flat = rows[spans], (thin <= FLAT * wide)[spans]
        unjudged, counts = sums[:2, rows]
        own_areas = 12 * (narrow * wide)[spans] / counts  # Each point's, of an evenly filled rectangle.
        ready = np.flatnonzero((counts >= _LEAST_IN_CELL) & (unjudged > 0))
        areas = _surface_areas(keys[rows], ready, own_areas, is_flat)
        spreads = np.maximum(_FIRST_CELL * np.sqrt(LAYERS / math.pi * areas), 1)
        levels.append(_Level(keys[rows[ready]], spreads, areas * unjudged[ready]))
        sums[0, rows[ready]] = 0
        keys = _parents(keys)
    return levels


def _surface_areas(keys: Ints, chosen: Ints, areas: Floats, is_flat: Bools) -> Floats:
    """For the chosen cells: the area of each point, or 0 unless most cells about it are flat.

    Where two walls meet, a cell is not flat itself, and takes the least area of those that are.
    """
    around, exists = find_sorted(keys, keys[chosen, None] + _NEIGHBOURS)
    flat = exists & is_flat[around]
    borrowed = np.where(flat, areas[around], np.inf).min(axis=1)
    is_surface = flat.sum(axis=1) >= _FLAT_SHARE * exists.sum(axis=1)
    return np.where(is_surface, np.where(is_flat[chosen], areas[chosen], borrowed), 0)


def _deviations(sums: Floats) -> Floats:
    """The standard deviations (3, n) along each cell's principal axes, least first."""
    means = (sums[1:] / sums[0]).T
    covariances = means[:, [[3, 4, 5], [4, 6, 7], [5, 7, 8]]] - means[:, :3, None] * means[:, None, :3]
    return np.sqrt(np.maximum(np.linalg.eigvalsh(covariances), 0)).T


def _keys(points: Floats) -> Ints:
    """The three coordinates of each point's cell in one number."""
    x, y, z = (np.fmin(np.fmax(each + _REACH, 0), 2 * _REACH - 1).astype(np.int64) for each in points.T)
    return x << 2 * _AXIS_BITS | y << _AXIS_BITS | z


def _parents(keys: Ints) -> Ints:
    """Those of the cells that are twice as wide."""
    return (keys & ~(1 << 2 * _AXIS_BITS | 1 << _AXIS_BITS | 1)) >> 1
