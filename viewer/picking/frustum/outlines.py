"""A box or lasso on a grid of cells, so that most tests against it are one look-up."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import ranges


def rasterise(outline: Floats, shape: tuple[int, int]) -> tuple[Ints, Ints]:
    """The winding number of each cell, and the summed-area table of the cells that the outline crosses.

    `outline` (k, 2) is in cells from the grid's corner, and may leave the grid.
    """
    rows, columns = shape
    starts, ends = np.roll(outline, 1, axis=0), outline
    tops, bottoms = np.minimum(starts[:, 1], ends[:, 1]), np.maximum(starts[:, 1], ends[:, 1])
    first = np.clip(np.floor(tops), 0, rows).astype(np.int64)
    counts = np.clip(np.floor(bottoms) + 1, 0, rows).astype(np.int64) - first
    edge = np.repeat(np.arange(len(outline)), counts)
    row = ranges(first, counts)

    # Each edge's stretch within each row of cells that it passes through.
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    level = y0 == y1
    shares = np.clip((row + np.array([[0], [1]]) - y0) / np.where(level, 1, y1 - y0), 0, 1)
    across = x0 + np.where(level, [[0], [1]], shares) * (x1 - x0)
    left, right = np.clip(np.floor(np.sort(across, axis=0)), 0, columns - 1).astype(np.int64)

    steps = np.zeros((2, rows, columns + 1), np.int32)
    np.add.at(steps[0], (row, left), (y0 <= row).astype(np.int32) - (y1 <= row))
    np.add.at(steps[1], (row, left), 1)
    np.add.at(steps[1], (row, right + 1), -1)
    windings, crossings = np.cumsum(steps[:, :, :-1], axis=2, dtype=np.int32)
    crossed = np.zeros((rows + 1, columns + 1), np.int32)
    np.cumsum(np.cumsum(crossings > 0, axis=1, dtype=np.int32), axis=0, out=crossed[1:, 1:])
    return windings, crossed
