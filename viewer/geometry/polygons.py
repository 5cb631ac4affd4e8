"""Polygons into triangles, for every format."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints


def triangulate(vertices: Floats, corners: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Split polygons, given as their vertex rows end to end and the size of each.

    Returns the triangles (m, 3) as positions in `corners`, and each one's polygon (m,).
    """
    counts = np.maximum(sizes - 2, 0)
    polygons = np.repeat(np.arange(len(sizes)), counts)
    first = (np.cumsum(sizes) - sizes)[polygons]
    step = np.arange(len(polygons)) - (np.cumsum(counts) - counts)[polygons]
    return np.stack([first, first + step + 1, first + step + 2], axis=1), polygons
