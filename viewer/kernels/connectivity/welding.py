"""Finding the vertices that lie in one place."""

import math

import numpy as np

from viewer.kernels.compiling import compiled

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@compiled
def weld(vertices: np.ndarray) -> np.ndarray:
    """The first row with the same coordinates as each, or -1 if not finite. Hashing with linear probing."""
    bits = 1
    while 1 << bits < 2 * len(vertices):
        bits += 1
    table = np.full(1 << bits, -1, np.int32)
    welded = np.empty(len(vertices), np.int32)
    # Slots come first, so that the loop of cache misses is short enough for the CPU to overlap them.
    for row in range(len(vertices)):
        mixed, finite = np.uint64(0), True
        for axis in range(3):
            value = np.float64(vertices[row, axis] + 0.0)  # Adding zero turns -0.0 into 0.0.
            finite &= math.isfinite(value)
            mixed ^= np.float64(value).view(np.uint64)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        welded[row] = np.int64(mixed >> np.uint64(64 - bits)) if finite else -1
    for row in range(len(vertices)):
        slot = np.int64(welded[row])
        while slot >= 0:
            other = table[slot]
            if other < 0:
                table[slot] = welded[row] = row
                break
            if (
                vertices[other, 0] == vertices[row, 0]
                and vertices[other, 1] == vertices[row, 1]
                and vertices[other, 2] == vertices[row, 2]
            ):
                welded[row] = other
                break
            slot = (slot + 1) & (len(table) - 1)
    return welded


@compiled
def welded_triangles(triangles: np.ndarray, welded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners after welding, and whether each triangle still has three finite ones."""
    corners = np.empty((len(triangles), 3), np.int32)
    used = np.empty(len(triangles), np.bool_)
    for row in range(len(triangles)):
        a, b, c = welded[triangles[row, 0]], welded[triangles[row, 1]], welded[triangles[row, 2]]
        used[row] = a != b and b != c and c != a and min(a, b, c) >= 0
        corners[row, 0] = a if a >= 0 else triangles[row, 0]
        corners[row, 1] = b if b >= 0 else triangles[row, 1]
        corners[row, 2] = c if c >= 0 else triangles[row, 2]
    return corners, used


@compiled
def weld_nearby(points: np.ndarray, keys: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """The first point of the cluster that each belongs to, by sweep and prune.

    `keys` are the points' ascending positions along some direction. Points join within both their reaches.
    """
    firsts = np.arange(len(points))
    for first in range(len(points)):
        if firsts[first] != first:
            continue
        other = first + 1
        while other < len(points) and keys[other] - keys[first] <= reaches[first]:
            squared = 0.0
            for axis in range(3):
                squared += (points[other, axis] - points[first, axis]) ** 2
            if firsts[other] == other and squared <= min(reaches[first], reaches[other]) ** 2:
                firsts[other] = first
            other += 1
    return firsts
