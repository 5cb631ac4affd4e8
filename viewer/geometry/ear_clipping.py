"""Concave outlines into triangles."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

MAX_CONCAVE_CORNERS = 50_000
"""Clipping takes time that grows with the square of the corners."""


def clip_ears(outlines: Floats) -> Ints:
    """The triangles (n, size - 2, 3) of anticlockwise outlines (n, size, 2), as corner numbers.

    An outline that repeats corners or crosses itself may need fewer. Its spare rows have no area.
    """
    from mapbox_earcut import triangulate_float64

    count, size, _ = outlines.shape
    if size > MAX_CONCAVE_CORNERS:
        raise ValueError(f"a concave face has {size:,} corners, past the limit of {MAX_CONCAVE_CORNERS:,}")
    triangles = np.zeros((count, 3 * (size - 2)), np.int64)
    ring_ends = np.array([size], np.uint32)
    for row, outline in zip(triangles, np.ascontiguousarray(outlines), strict=True):
        ears = triangulate_float64(outline, ring_ends)[: len(row)]
        row[: len(ears)] = ears
        if (
            size == 4 and len(ears) == 3
        ):  # A twisted quad crosses itself only as seen. Half would leave a hole.
            row[3:] = (6 - int(ears.sum()) + np.arange(-1, 2)) % 4
    # Corners in the outline's own order wind as it does.
    return np.sort(triangles.reshape(count, -1, 3), axis=2)
