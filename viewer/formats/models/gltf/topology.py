"""A primitive's run of indices into points, lines or triangles, in the specification's order."""

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
RESTART = -1
"""Among the indices of a strip, loop or fan, it ends one and starts the next."""
_LIST_WIDTHS = {POINTS: 1, LINES: 2, TRIANGLES: 3}


def can_restart(mode: int) -> bool:
    return mode not in _LIST_WIDTHS


def elements_of(indices: Ints, mode: int) -> Ints:
    """Rows (m, 1), (m, 2) or (m, 3)."""
    if width := _LIST_WIDTHS.get(mode):
        return indices[: len(indices) - left_over(indices, mode)].reshape(-1, width)
    breaks = np.flatnonzero(indices == RESTART)
    starts = np.append(0, breaks + 1)
    sizes = np.append(breaks, len(indices)) - starts
    if mode == LINE_LOOP:
        counts = np.where(sizes > 1, sizes, 0)
    else:
        counts = np.maximum(sizes - (1 if mode == LINE_STRIP else 2), 0)
    places, firsts = ranges(starts, counts), np.repeat(starts, counts)
    if mode == LINE_STRIP:
        corners = [places, places + 1]
    elif mode == LINE_LOOP:
        corners = [places, firsts + (places + 1 - firsts) % np.repeat(sizes, counts)]
    elif mode == TRIANGLE_FAN:
        corners = [places + 1, places + 2, firsts]
    else:
        odd = (places - firsts) & 1  # Every other one is turned to face the same way.
        corners = [places, places + 1 + odd, places + 2 - odd]
    return indices.take(np.stack(corners, axis=1))


def left_over(indices: Ints, mode: int) -> int:
    """How many indices at the end make no whole element."""
    return len(indices) % _LIST_WIDTHS.get(mode, 1)
