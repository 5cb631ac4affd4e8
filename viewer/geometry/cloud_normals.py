"""Normals of a point cloud, of either sign, by principal component analysis (Hoppe et al. 1992).

A point's neighbours are given, or are the others in its cell of a grid, which needs no search.
"""

import numpy as np

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.kernels.clouds.moments import moments_of_groups, moments_of_sets, statistics
from viewer.kernels.connectivity.welding import weld

_LEAST_SEPARATION = 1e-3
"""The product of the gaps from the least eigenvalue to the others, where the three sum to 1."""
_FEWEST_IN_A_CELL = 4
_AS_MATRIX = np.array([[0, 1, 3], [1, 2, 4], [3, 4, 5]])


def local_planes(points: Floats, sets: Ints) -> tuple[Floats, Floats]:
    """The centre and the unit normal of each set (n, k) of rows of float64 points."""
    _, means, covariances = statistics(moments_of_sets(points, sets))
    return points[sets[:, 0]] + means.T, _least_axes(covariances)


def normals_by_cell(points: Floats, cell: float) -> Floats:
    """Unit normals, or NaN where a point has too few neighbours.

    A surface may only clip a cell's corner, so each point takes the fuller of its cells in two offset grids.
    """
    places = np.divide(points, cell, dtype=np.float64)
    (normals, cells, counts), (later_normals, later_cells, later_counts) = (
        _cell_normals(places, shift) for shift in (0.0, 0.5)
    )
    chosen = np.where(later_counts[later_cells] > counts[cells], later_cells + len(counts), cells)
    return np.vstack([normals, later_normals]).take(chosen, axis=0)


def _cell_normals(places: Floats, shift: float) -> tuple[Floats, Ints, Floats]:
    """Each cell's normal, each point's cell, and each cell's count. A last cell takes what is not finite."""
    corners = places + shift
    moments, cells = moments_of_groups(places, weld(read_only(np.floor(corners, out=corners))))
    counts, _, covariances = statistics(moments)
    normals, is_full = np.full((len(counts) + 1, 3), np.nan), counts >= _FEWEST_IN_A_CELL
    normals[:-1][is_full] = _least_axes(covariances[:, is_full])
    return normals, np.where(cells < 0, len(counts), cells), np.append(counts, 0)


def _least_axes(covariances: Floats) -> Floats:
    """The eigenvectors of the least eigenvalues, from the closed form of Smith 1961. It is ten times as quick
    as LAPACK, which takes over where the two least are nearly equal."""
    with np.errstate(all="ignore"):
        xx, xy, yy, xz, yz, zz = covariances / covariances[[0, 2, 5]].sum(axis=0)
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
    axes[unsure] = np.linalg.eigh(covariances[:, unsure].T[:, _AS_MATRIX])[1][:, :, 0]
    return axes
