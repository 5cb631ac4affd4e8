"""Which boxes hold which points, in numpy alone: opening a file must not wait for the compiled kernels."""

from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_BRUTE_FORCE_PAIRS = 20_000


def points_in_boxes(points: Floats, low: Floats, high: Floats) -> tuple[Ints, Ints]:
    """The rows of the point and of the box, for every point that lies within a box."""
    pairs = list(
        _pairs(points, low, high, np.flatnonzero(np.isfinite(points).all(axis=1)), np.arange(len(low)))
    )
    empty = np.empty(0, np.int64)
    return np.concatenate([empty, *(a for a, _ in pairs)]), np.concatenate([empty, *(b for _, b in pairs)])


def _pairs(points: Floats, low: Floats, high: Floats, rows: Ints, boxes: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Splits the points as a k-d tree does, and drops at each level the boxes that miss them all."""
    if not len(rows):
        return
    own = points[rows]
    least, most = own.min(axis=0), own.max(axis=0)
    for axis in range(3):
        boxes = boxes[(low[boxes, axis] <= most[axis]) & (high[boxes, axis] >= least[axis])]
    if len(rows) == 1 or len(rows) * len(boxes) <= _BRUTE_FORCE_PAIRS:
        at, within = np.nonzero(((low[boxes] <= own[:, None]) & (own[:, None] <= high[boxes])).all(axis=2))
        yield rows[at], boxes[within]
        return
    for half in np.array_split(rows[np.argsort(own[:, np.argmax(most - least)])], 2):
        yield from _pairs(points, low, high, half, boxes)


def elements_near(vertices: Floats, elements: Ints, points: Floats, reach: float) -> tuple[Ints, Ints]:
    """The rows of the point and of the element, wherever an element's box comes within `reach` of a point."""
    found_points: list[Ints] = [np.empty(0, np.int64)]
    found_elements = found_points.copy()
    for start in range(0, len(elements), 2**19):
        corners = [vertices.take(column, axis=0) for column in elements[start : start + 2**19].T]
        low, high = np.array(corners[0], np.float64), np.array(corners[0], np.float64)
        for corner in corners[1:]:
            np.minimum(low, corner, out=low)
            np.maximum(high, corner, out=high)
        at, rows = points_in_boxes(points, low - reach, high + reach)
        found_points.append(at)
        found_elements.append(rows + start)
    return np.concatenate(found_points), np.concatenate(found_elements)
