"""Normals of a point cloud, of either sign, by principal component analysis (Hoppe et al. 1992).

A point's neighbours are given, or are the others in its cell of a grid, which needs no search.
"""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_MOST_CELLS_A_SIDE = 2**20


def local_planes(neighbours: Floats) -> tuple[Floats, Floats]:
    """The centre and the unit normal of each set of points (n, k, 3)."""
    centres = neighbours.mean(axis=1)
    offsets = neighbours - centres[:, None]
    return centres, _least_axes(offsets.transpose(0, 2, 1) @ offsets)


def normals_by_cell(points: Floats, cell: float) -> Floats:
    """Unit normals, or NaN where a point has too few neighbours.

    A surface may only clip a cell's corner, so each point takes the fuller of its cells in two offset grids.
    """
    normals, fullest = np.full(points.shape, np.nan), np.full(len(points), 3)
    rows = np.flatnonzero(np.isfinite(points).all(axis=1))
    places = (points[rows] - np.median(points[rows[:: len(rows) // 1000 + 1]], axis=0).astype(float)) / cell
    for shift in (0.0, 0.5):
        corners = np.floor(places + shift)
        steps = (
            corners.clip(-_MOST_CELLS_A_SIDE, _MOST_CELLS_A_SIDE - 1).astype(np.int64) + _MOST_CELLS_A_SIDE
        )
        _, cells, counts = np.unique(steps @ (1, 2**21, 2**42), return_inverse=True, return_counts=True)
        is_fuller = counts[cells] > fullest[rows]
        normals[rows[is_fuller]] = _least_axes(_covariances(places - corners, cells, counts))[
            cells[is_fuller]
        ]
        fullest[rows[is_fuller]] = counts[cells[is_fuller]]
    return normals


def _covariances(places: Floats, cells: Ints, counts: Ints) -> Floats:
    means = [np.bincount(cells, column) / counts for column in places.T]
    covariances = np.zeros((len(counts), 3, 3))
    for row, column in zip(*np.tril_indices(3), strict=True):
        products = np.bincount(cells, places[:, row] * places[:, column]) / counts
        covariances[:, row, column] = products - means[row] * means[column]
    return covariances


def _least_axes(covariances: Floats) -> Floats:
    return np.linalg.eigh(covariances)[1][:, :, 0]
