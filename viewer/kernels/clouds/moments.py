"""The means and covariances of sets of points. Each set is measured from its first point, to keep digits.

A covariance is six numbers: xx, xy, yy, xz, yz and zz.
"""

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int, Numbers

_COUNT, _SUMS, _PRODUCTS, _MOMENTS = 0, 1, 4, 10
"""The columns of a row of moments."""


@compiled
def moments_of_sets(points: Numbers, sets: Numbers) -> Numbers:
    """For sets (n, k) of rows."""
    moments = np.zeros((len(sets), _MOMENTS))
    for number in range(len(sets)):
        for rank in range(sets.shape[1]):
            _add(moments, number, points, sets[number, rank], sets[number, 0])
    return moments


@compiled
def moments_of_groups(points: Numbers, firsts: Numbers) -> tuple[Numbers, Numbers]:
    """`firsts` holds the first row of each point's group, or -1. Also returns each point's group, or -1."""
    groups, count = np.full(len(points), -1, np.int32), 0
    for row in range(len(points)):
        if firsts[row] == row:
            groups[row], count = count, count + 1
    moments = np.zeros((count, _MOMENTS))
    for row in range(len(points)):
        if firsts[row] >= 0:
            groups[row] = groups[firsts[row]]
            _add(moments, groups[row], points, row, firsts[row])
    return moments, groups


def statistics(moments: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Each set's count (n,), its mean from its first point (3, n), and its covariance (6, n)."""
    counts = moments[:, _COUNT]
    columns = np.array(moments.T, order="C") / counts
    means, (rows, others) = columns[_SUMS:_PRODUCTS], np.tril_indices(3)
    return counts, means, columns[_PRODUCTS:] - means[rows] * means[others]


@inlined
def _add(moments: Numbers, number: Int, points: Numbers, row: Int, first: Int) -> None:
    x, y = points[row, 0] - points[first, 0], points[row, 1] - points[first, 1]
    z = points[row, 2] - points[first, 2]
    terms = 1.0, x, y, z, x * x, x * y, y * y, x * z, y * z, z * z
    for column in range(_MOMENTS):
        moments[number, column] += terms[column]
