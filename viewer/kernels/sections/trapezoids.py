"""The region that closed outlines enclose by the non-zero winding rule, as trapezoids.

A line sweeps upward, and stops at each vertex and each crossing (Vatti 1992, "A Generic Solution to Polygon
Clipping"). It needs no loops, so outlines may touch, overlap and cross.
"""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int, Numbers

CLIP_WINDING = 1 << 32
"""That of a clip polygon's edge, which keeps its count apart from the outlines'."""


@compiled
def sweep(
    edges: Numbers, windings: Numbers, starts: Numbers, tolerances: Numbers, clipped: bool
) -> tuple[Numbers, Numbers]:
    """Region r has the rows from `starts[r]` to `starts[r + 1]` of `edges` (e, 4): x and y of the lower end,
    then of the higher, sorted by the lower y. Edges within its tolerance of each other count as one.

    Returns trapezoids (t, 4, 2), as bottom left, bottom right, top left and top right, and their regions.
    """
    numbers, regions = [0.0][:0], [0][:0]
    active, keys = np.empty(len(edges), np.int64), np.empty(len(edges))
    # By the edge on its left: each unfinished trapezoid's right edge, its bottom, and its last slab.
    rights, bottoms, seen = np.full(len(edges), -1), np.empty(len(edges)), np.full(len(edges), -1)
    lefts, spans, slab = np.empty(len(edges), np.int64), np.empty((len(edges), 2), np.int64), 0
    for region in range(len(tolerances)):
        waiting, end, tolerance = starts[region], starts[region + 1], tolerances[region]
        count, open_count, y = 0, 0, -math.inf
        while y < math.inf:
            count = _drop_ended(edges, active, count, y)
            while waiting < end and edges[waiting, 1] <= y:
                active[count] = waiting
                count, waiting = count + 1, waiting + 1
            top = edges[waiting, 1] if waiting < end else math.inf
            top = _order_slab(edges, active, keys, count, y, top, tolerance)
            span_count = _spans(edges, windings, active, count, y, top, tolerance, clipped, spans)

            slab += 1
            for span in range(span_count):
                if rights[spans[span, 0]] == spans[span, 1]:
                    seen[spans[span, 0]] = slab
            for left in lefts[:open_count]:
                if seen[left] != slab:
                    for level in (bottoms[left], y):
                        x = _x_at(edges, left, level)
                        for number in (x, level, max(x, _x_at(edges, rights[left], level)), level):
                            numbers.append(number)
                    regions.append(region)
                    rights[left] = -1
            for span in range(span_count):
                left = lefts[span] = spans[span, 0]
                if seen[left] != slab:
                    rights[left], bottoms[left] = spans[span, 1], y
            open_count, y = span_count, top
    return np.array(numbers).reshape(-1, 4, 2), np.array(regions)


@inlined
def _x_at(edges: Numbers, edge: Int, y: float) -> float:
    if y == edges[edge, 3]:
        return edges[edge, 2]
    share = (y - edges[edge, 1]) / (edges[edge, 3] - edges[edge, 1])
    return edges[edge, 0] + share * (edges[edge, 2] - edges[edge, 0])


@inlined
def _slack(edges: Numbers, edge: Int, tolerance: float) -> float:
    """How far along x a point may be from an edge that it is within the tolerance of."""
    return tolerance * (1 + abs(edges[edge, 2] - edges[edge, 0]) / (edges[edge, 3] - edges[edge, 1]))


@inlined
def _drop_ended(edges: Numbers, active: Numbers, count: Int, y: float) -> int:
    kept = 0
    for place in range(count):
        active[kept] = active[place]
        kept += edges[active[place], 3] > y
    return kept


@inlined
def _order_slab(
    edges: Numbers, active: Numbers, keys: Numbers, count: Int, y: float, top: float, tolerance: float
) -> float:
    """Sort the active edges from left to right. Returns `top`, lowered to the next end or crossing."""
    for place in range(count):
        top = min(top, edges[active[place], 3])
    while True:
        for place in range(count):  # Insertion sort: the order changes little from slab to slab.
            edge = active[place]
            key = _x_at(edges, edge, y) + _x_at(edges, edge, top)
            while place > 0 and keys[place - 1] > key:
                keys[place], active[place] = keys[place - 1], active[place - 1]
                place -= 1
            keys[place], active[place] = key, edge
        lowest = top
        for place in range(1, count):
            left, right = active[place - 1], active[place]
            below = _x_at(edges, right, y) - _x_at(edges, left, y)
            above = keys[place] - keys[place - 1] - below
            if min(below, above) < 0:
                slack = max(_slack(edges, left, tolerance), _slack(edges, right, tolerance))
                crossing = y + (top - y) * below / (below - above)
                if min(below, above) < -slack and y < crossing < lowest:
                    lowest = crossing
        if lowest == top:
            return top
        top = lowest


@inlined
def _spans(
    edges: Numbers,
    windings: Numbers,
    active: Numbers,
    count: Int,
    y: float,
    top: float,
    tolerance: float,
    clipped: bool,
    spans: Numbers,
) -> int:
    """Write the left and right edge of each stretch of a slab that is inside. Returns their number."""
    winding, found, was_inside = 0, 0, False
    for place in range(count):
        edge = active[place]
        winding += windings[edge]
        is_inside = winding % CLIP_WINDING != 0 and (abs(winding) > CLIP_WINDING // 2 or not clipped)
        if is_inside == was_inside:
            continue
        if place + 1 < count and _coincide(edges, edge, active[place + 1], y, top, tolerance):
            continue
        spans[found, 0 if is_inside else 1] = edge
        found, was_inside = found + was_inside, is_inside
    return found


@inlined
def _coincide(edges: Numbers, left: Int, right: Int, y: float, top: float, tolerance: float) -> bool:
    slack = min(_slack(edges, left, tolerance), _slack(edges, right, tolerance))
    return (
        _x_at(edges, right, y) - _x_at(edges, left, y) <= slack
        and _x_at(edges, right, top) - _x_at(edges, left, top) <= slack
    )


@compiled
def merge_levels(heights: Numbers, regions: Numbers, tolerances: Numbers) -> None:
    """Give one value to heights of a region that differ by less than its tolerance. They come sorted."""
    for row in range(1, len(heights)):
        if regions[row] == regions[row - 1] and heights[row] - heights[row - 1] <= tolerances[regions[row]]:
            heights[row] = heights[row - 1]
