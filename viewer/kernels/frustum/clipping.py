"""Clipping an element by a frustum's planes (Sutherland and Hodgman 1974).

It is held as a polygon in a scratch array, whose rows are x, y, depth and the weights of its three corners.
"""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.frustum.culling import Frustum, pixel_size
from viewer.kernels.records import Int

SCRATCH_SHAPE = (66, 6)
# As plain ints, these would have numba compile a helper once more for each.
_HALF, MIDDLE, SAMPLE = np.int64(32), np.int64(64), np.int64(65)


@inlined
def pixel_at(frustum: Frustum, polygon: np.ndarray, row: Int) -> tuple[float, float]:
    scale = 1 / pixel_size(frustum, polygon[row, 2])
    return polygon[row, 0] * scale, polygon[row, 1] * scale


@inlined
def share_in_space(frustum: Frustum, polygon: np.ndarray, start: Int, end: Int, share: float) -> float:
    """A share of the way between two rows in the picture, as a share of the way in space."""
    first = share * pixel_size(frustum, polygon[start, 2])
    return first / (first + (1 - share) * pixel_size(frustum, polygon[end, 2]))


@inlined
def blend(polygon: np.ndarray, row: Int, start: Int, end: Int, share: float) -> None:
    for column in range(6):
        polygon[row, column] = polygon[start, column] + share * (
            polygon[end, column] - polygon[start, column]
        )


@inlined
def _height(frustum: Frustum, plane: int, polygon: np.ndarray, row: Int) -> float:
    height = frustum.planes[plane, 3]
    for axis in range(3):
        height += frustum.planes[plane, axis] * polygon[row, axis]
    return height if abs(height) > frustum.rounding else 0.0


@inlined
def between_planes(frustum: Frustum, polygon: np.ndarray) -> bool:
    highest = 0.0
    for plane in range(len(frustum.planes)):
        highest = max(highest, _height(frustum, plane, polygon, SAMPLE))
    return highest <= 0


@inlined
def clip(frustum: Frustum, polygon: np.ndarray, size: int) -> int:
    """Cut a polygon by every plane, and return its size. What only touches the kept side is gone."""
    for plane in range(len(frustum.planes)):
        lowest, highest = np.inf, -np.inf
        for row in range(size):
            height = _height(frustum, plane, polygon, row)
            lowest, highest = min(lowest, height), max(highest, height)
        if highest <= 0:
            continue
        if lowest >= 0:
            return 0
        kept, before = 0, size - 1
        for row in range(size):
            start, end = _height(frustum, plane, polygon, before), _height(frustum, plane, polygon, row)
            if min(start, end) < 0 < max(start, end) and kept < _HALF:
                blend(polygon, _HALF + kept, before, row, start / (start - end))
                kept += 1
            if end <= 0 and kept < _HALF:
                blend(polygon, _HALF + kept, row, row, 0.0)
                kept += 1
            before = row
        size = kept
        for row in range(size):
            blend(polygon, row, _HALF + row, _HALF + row, 0.0)
    return size
