"""Axis-aligned boxes, as arrays (..., 2, 3) of the low and the high corner. NaN marks an empty box."""

import numpy as np

from viewer.geometry.arrays import Floats, read_only

EMPTY: Floats = read_only(np.full((2, 3), np.nan))
_CORNER_SIDES = np.indices((2, 2, 2)).reshape(3, 8).T
_BLOCK_ROWS = 1024


def box_of(points: Floats) -> Floats:
    """The box around the finite ones of `points` (n, 3)."""
    if len(points) == 0:
        return EMPTY
    box = np.array([_reduce_rows(np.minimum, points), _reduce_rows(np.maximum, points)], np.float64)
    return box if np.isfinite(box).all() else box_of(points[np.isfinite(points).all(axis=1)])


def _reduce_rows(operation: np.ufunc, points: Floats) -> Floats:
    # numpy reduces long rows many times faster than rows of three.
    whole = len(points) - len(points) % _BLOCK_ROWS
    if whole:
        block = operation.reduce(points[:whole].reshape(-1, 3 * _BLOCK_ROWS)).reshape(-1, 3)
        points = np.concatenate([block, points[whole:]])
    return operation.reduce(points)


def is_empty(box: Floats) -> bool:
    return bool(np.isnan(box[0, 0]))


def corners_of(box: Floats) -> Floats:
    """The eight corners (8, 3)."""
    return box[_CORNER_SIDES, np.arange(3)]


def diagonal_of(box: Floats) -> float:
    return 0.0 if is_empty(box) else float(np.hypot.reduce(box[1] - box[0]))


def transform_boxes(transforms: Floats, boxes: Floats) -> Floats:
    """The boxes (n, 2, 3) around `boxes` after `transforms` (n, 4, 4)."""
    linear = transforms[:, :3, :3]
    centres = np.einsum("nij,nj->ni", linear, (boxes[:, 0] + boxes[:, 1]) / 2) + transforms[:, :3, 3]
    halves = np.einsum("nij,nj->ni", np.abs(linear), (boxes[:, 1] - boxes[:, 0]) / 2)
    return np.stack([centres - halves, centres + halves], axis=1)
