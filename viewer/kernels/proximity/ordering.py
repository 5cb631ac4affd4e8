"""An order for query points in which each is near the last.

Neighbours find the same nodes in the cache. A coarse sort splits a batch into jobs, and each sorts its own.
"""

from collections.abc import Callable, Iterator

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.morton import BITS, CELLS, counting_sort, grid_scale, morton_code
from viewer.kernels.records import Int, Numbers
from viewer.kernels.simd.functions import make_vector, maximum, minimum
from viewer.kernels.simd.types import Vec3
from viewer.kernels.workers import core_count, share

_COARSE_BITS = 15
"""Five bits for each axis, whose table of counts stays in the cache."""
_SAMPLES = 1024
_MOST_IN_A_JOB = 8192
_FEWEST_IN_A_JOB = 2048
"""Fewer are done before a thread has started."""
_FEWEST_SORTED = 32


def share_neighbours(
    points: Numbers,
    work: Callable[[Iterator[Numbers]], object],
    report: Callable[[float], object] = lambda _: None,
) -> None:
    """Call `work` once on each core, with sorted int32 rows of float64 `points` (n, 3), a job at a time."""
    count = len(points)
    order = _coarse_order(points) if count > _MOST_IN_A_JOB else np.arange(count, dtype=np.int32)
    size = min(max(-(-count // core_count()), _FEWEST_IN_A_JOB), _MOST_IN_A_JOB)

    def rows_of(job: int) -> Numbers:
        rows = order[job * size : (job + 1) * size]
        return _sort_rows(points, rows) if len(rows) >= _FEWEST_SORTED else rows

    share(-(-count // size), lambda jobs: work(map(rows_of, jobs)), report)


@compiled
def _coarse_order(points: Numbers) -> Numbers:
    """Rows sorted by large cells; or in their own order, if most follow a neighbour as a scanner's do."""
    samples = np.arange(1, len(points), len(points) // _SAMPLES + 1).astype(np.int32)
    low, scale = _grid_around(points, samples)
    jumps = 0
    for row in samples:
        step = (_point(points, row) - _point(points, row - 1)) * scale
        jumps += max(abs(step[0]), abs(step[1]), abs(step[2])) > CELLS / 16
    rows = np.arange(len(points)).astype(np.int32)
    if 2 * jumps <= len(samples):
        return rows
    codes, order = np.empty(len(points), np.int32), np.empty(len(points), np.int32)
    for place in range(len(points)):
        codes[place] = morton_code(_point(points, place), low, scale)
    starts = np.empty(1 << _COARSE_BITS, np.int32)
    counting_sort(rows, codes, len(rows), 3 * BITS - _COARSE_BITS, _COARSE_BITS, starts, order)
    return order


@compiled
def _sort_rows(points: Numbers, rows: Numbers) -> Numbers:
    """The same rows, finely sorted within their own box."""
    low, scale = _grid_around(points, rows)
    codes, places = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    for place in range(len(rows)):
        codes[place], places[place] = morton_code(_point(points, rows[place]), low, scale), place
    spare, starts = np.empty(len(rows), np.int32), np.empty(CELLS, np.int32)
    for digit in range(3):
        counting_sort(places, codes, len(rows), digit * BITS, BITS, starts, spare)
        places, spare = spare, places
    for place in range(len(rows)):
        spare[place] = rows[places[place]]
    return spare


@inlined
def _point(points: Numbers, row: Int) -> Vec3:
    return make_vector((points[row, 0], points[row, 1], points[row, 2], 0.0))


@inlined
def _grid_around(points: Numbers, rows: Numbers) -> tuple[Vec3, float]:
    """Its low corner, and its cells in a unit of length."""
    low = high = _point(points, rows[0])
    for place in range(len(rows)):
        point = _point(points, rows[place])
        low, high = minimum(low, point), maximum(high, point)
    return low, grid_scale(low, high)
