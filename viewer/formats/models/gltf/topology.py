"""A primitive's run of indices into points, lines or triangles, in the specification's order."""

import numpy as np

from viewer.geometry.arrays import Ints

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
_LIST_WIDTHS = {POINTS: 1, LINES: 2, TRIANGLES: 3}


def elements_of(indices: Ints, mode: int) -> Ints:
    """Rows (m, 1), (m, 2) or (m, 3)."""
    if width := _LIST_WIDTHS.get(mode):
        return indices[: len(indices) - left_over(indices, mode)].reshape(-1, width)
    if mode == LINE_LOOP and len(indices) > 1:
        return np.stack([indices, np.roll(indices, -1)], axis=1)
    if mode in (LINE_LOOP, LINE_STRIP):
        return np.stack([indices[:-1], indices[1:]], axis=1)
    if mode == TRIANGLE_FAN:
        return np.stack([indices[1:-1], indices[2:], indices[:1].repeat(len(indices[2:]))], axis=1)
    triangles = np.stack([indices[:-2], indices[1:-1], indices[2:]], axis=1)
    triangles[1::2, 1:] = triangles[1::2, :0:-1].copy()  # Every other one is turned to face the same way.
    return triangles


def left_over(indices: Ints, mode: int) -> int:
    """How many indices at the end make no whole element."""
    return len(indices) % _LIST_WIDTHS.get(mode, 1)
