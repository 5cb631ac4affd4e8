"""Segments into polylines."""

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int, Numbers


@compiled
def chain_segments(
    points: Numbers, ends: Numbers, partners: Numbers, seeds: Numbers, tolerances: Numbers
) -> tuple[Numbers, Numbers]:
    """Segment s runs between the points `ends[2s]` and `ends[2s + 1]`. An end's partner is the end of the
    next segment there, or -1. A polyline starts from each of the `seeds` whose segment is still free.

    Returns the polylines' points end to end, and their sizes. A closed one repeats its first point.
    A point is left out if it lies within its tolerance of the line between its neighbours.
    """
    rows, sizes = np.empty(len(ends), np.int64), np.empty(len(ends), np.int64)
    taken, total, count = np.zeros(len(ends) // 2, np.bool_), 0, 0
    for seed in seeds:
        if taken[seed // 2]:
            continue
        first, end = total, seed
        rows[total] = ends[seed]
        total += 1
        while end >= 0 and not taken[end // 2]:
            taken[end // 2], point = True, ends[end ^ 1]
            if total - first > 1 and _is_between(points, rows[total - 2], rows[total - 1], point, tolerances):
                total -= 1
            rows[total], end = point, partners[end ^ 1]
            total += 1
        is_loop = total - first > 4 and rows[first] == rows[total - 1]
        if is_loop and _is_between(points, rows[total - 2], rows[first], rows[first + 1], tolerances):
            total -= 1
            rows[first] = rows[total - 1]
        sizes[count] = total - first
        count += 1
    return rows[:total], sizes[:count]


@inlined
def _is_between(points: Numbers, a: Int, b: Int, c: Int, tolerances: Numbers) -> bool:
    ab_x, ab_y = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    ac_x, ac_y = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
    squared = ac_x * ac_x + ac_y * ac_y
    share = min(max((ab_x * ac_x + ab_y * ac_y) / squared, 0.0), 1.0) if squared > 0 else 0.0
    return (ab_x - share * ac_x) ** 2 + (ab_y - share * ac_y) ** 2 <= tolerances[b] ** 2
