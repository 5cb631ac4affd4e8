"""Normals of a point cloud, by principal component analysis of the points in each cell of a grid."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_MOST_CELLS_A_SIDE = 2**20


def estimate_normals(points: Floats, cell: float) -> Floats:
    """Unit normals of either sign (Hoppe et al. 1992), or NaN where a point has too few neighbours.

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
        normals[rows[is_fuller]] = _least_axes(places - corners, cells, counts)[cells[is_fuller]]
        fullest[rows[is_fuller]] = counts[cells[is_fuller]]
    return normals


def _least_axes(places: Floats, cells: Ints, counts: Ints) -> Floats:
    means = [np.bincount(cells, column) / counts for column in places.T]
    covariances = np.zeros((len(counts), 3, 3))
    for row, column in zip(*np.tril_indices(3), strict=True):
        products = np.bincount(cells, places[:, row] * places[:, column]) / counts
        covariances[:, row, column] = products - means[row] * means[column]
    return np.linalg.eigh(covariances)[1][:, :, 0]
