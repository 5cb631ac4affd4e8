"""Normals of a point cloud, of either sign, by principal component analysis (Hoppe et al. 1992).

A point's neighbours are given, or are the others in its cell of a grid, which needs no search.
"""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_MOST_CELLS_A_SIDE = 2**20
_LEAST_SEPARATION = 1e-3
"""The product of the gaps from the least eigenvalue to the others, where the three sum to 1."""


def local_planes(neighbours: Floats) -> tuple[Floats, Floats]:
    """The centre and the unit normal of each set of points (n, k, 3)."""
    centres = np.einsum("nkj->nj", neighbours) / neighbours.shape[1]  # Several times as quick as `mean`.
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
    """The eigenvectors of the least eigenvalues, from the closed form of Smith 1961. It is ten times as quick
    as LAPACK, which takes over where the two least are nearly equal. Only the lower triangles are read."""
    with np.errstate(all="ignore"):
        xx, xy, yy, xz, yz, zz = entries = np.array(
            covariances[:, *np.tril_indices(3)].T, np.float64, order="C"
        )
        entries /= xx + yy + zz
        a, b, c = xx - 1 / 3, yy - 1 / 3, zz - 1 / 3
        spread = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
        determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
        angle = np.arccos((determinant / (2 * spread * spread * spread)).clip(-1, 1)) / 3
        least = 1 / 3 + 2 * spread * np.cos(angle + 2 * np.pi / 3)
        # Each column of the adjugate of (covariance - least) is a multiple of the eigenvector.
        a, b, c = xx - least, yy - least, zz - least
        u, v, w = xz * yz - xy * c, xy * yz - xz * b, xy * xz - a * yz
        adjugate = np.array([[b * c - yz * yz, u, v], [u, a * c - xz * xz, w], [v, w, a * b - xy * xy]])
        axes = adjugate[np.diagonal(adjugate).argmax(axis=1), :, np.arange(len(least))]
        lengths = np.sqrt(np.einsum("ij,ij->i", axes, axes))
        axes /= lengths[:, None]
    unsure = ~(lengths > _LEAST_SEPARATION)
    axes[unsure] = np.linalg.eigh(covariances[unsure])[1][:, :, 0]
    return axes
