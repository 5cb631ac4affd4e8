"""An order for query points in which each is near the last: along a Z-order curve (Morton 1966).

Neighbours find the same nodes in the cache. A coarse sort splits a batch into jobs, and each sorts its own.
"""

from collections.abc import Callable, Iterator

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int, Numbers
from viewer.kernels.simd.functions import make_vector, maximum, minimum
from viewer.kernels.simd.types import Vec3
from viewer.kernels.workers import core_count, share

_BITS = 10
"""Of a code, for each axis. It is also the digit of the radix sort."""
_CELLS = 1 << _BITS
_COARSE_SHIFT = 15
"""Leaves five bits for each axis, whose table of counts stays in the cache."""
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
        jumps += max(abs(step[0]), abs(step[1]), abs(step[2])) > _CELLS / 16
    rows = np.arange(len(points)).astype(np.int32)
    if 2 * jumps <= len(samples):
        return rows
    codes, order = np.empty(len(points), np.int32), np.empty(len(points), np.int32)
    for place in range(len(points)):
        codes[place] = _morton_code(_point(points, place), low, scale)
    _counting_sort(rows, codes, _COARSE_SHIFT, np.empty(1 << 3 * _BITS - _COARSE_SHIFT, np.int32), order)
    return order


@compiled
def _sort_rows(points: Numbers, rows: Numbers) -> Numbers:
    """The same rows, finely sorted within their own box."""
    low, scale = _grid_around(points, rows)
    codes, places = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    for place in range(len(rows)):
        codes[place], places[place] = _morton_code(_point(points, rows[place]), low, scale), place
    spare, starts = np.empty(len(rows), np.int32), np.empty(_CELLS, np.int32)
    for digit in range(3):
        _counting_sort(places, codes, digit * _BITS, starts, spare)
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
    size = max(high[0] - low[0], high[1] - low[1], high[2] - low[2])
    return low, _CELLS / size if 1e-300 < size < 1e300 else 0.0


@inlined
def _morton_code(point: Vec3, low: Vec3, scale: float) -> Int:
    cell = minimum(maximum((point - low) * scale, 0.0), _CELLS - 1.0)
    bits = make_vector((np.int32(cell[0]), np.int32(cell[1]), np.int32(cell[2]), np.int32(0)))
    # Each step moves half of the bits up, until two zeros lie between any two.
    bits = (bits | bits * (1 << 16)) & 0x030000FF
    bits = (bits | bits * (1 << 8)) & 0x0300F00F
    bits = (bits | bits * (1 << 4)) & 0x030C30C3
    bits = (bits | bits * (1 << 2)) & 0x09249249
    return bits[0] | bits[1] << 1 | bits[2] << 2


@inlined
def _counting_sort(rows: Numbers, codes: Numbers, shift: Int, starts: Numbers, ordered: Numbers) -> None:
    """Stable, by the digit of each row's code that `starts` has room for."""
    mask, total = len(starts) - 1, 0
    for digit in range(len(starts)):
        starts[digit] = 0
    for place in range(len(codes)):
        starts[np.uint32(codes[place] >> shift & mask)] += 1
    for digit in range(len(starts)):
        starts[digit], total = total, total + starts[digit]
    for place in range(len(rows)):
        bucket = np.uint32(codes[np.uint32(rows[place])] >> shift & mask)
        ordered[np.uint32(starts[bucket])] = rows[place]
        starts[bucket] += 1
