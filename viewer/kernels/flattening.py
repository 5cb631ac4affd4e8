"""The leaves of every object's tree as boxes in the world, for one tree over them all.

A leaf of long slanting triangles fills little of its box, so it is cut across into several boxes.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.lane_functions import absolute, repeated
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import FLAT_LEAF, OBJECT, SHAPE
from viewer.kernels.sources import SOURCE, corner_at
from viewer.kernels.tree import EMPTY, LEAF_SIZE, NODE, WIDTH, leaf_range
from viewer.kernels.vectors import columns_of, cross, magnitude

CORNER_BYTES = 32 * 3 * LEAF_SIZE
_ROUNDING = 2.0**-45


@compiled
def list_leaves(objects: int, used: Any, leaves: int, waiting: int) -> int:
    """Write a FLAT_LEAF for each leaf of each used object, and return how many there are."""
    listed, children = 0, pointer(waiting, np.int32)
    for number in used:
        placed = record(objects, OBJECT, number)
        source = record(record(placed.shape, SHAPE, 0).source, SOURCE, 0)
        children[0], top = source.root, 1
        while top:
            top -= 1
            child = np.int64(children[top])
            if child >= 0:
                for slot in range(WIDTH):
                    children[top] = record(source.nodes, NODE, child).children[slot]
                    top += children[top] != EMPTY
                continue
            leaf, (start, end) = record(leaves, FLAT_LEAF, listed), leaf_range(child)
            for lane in range(LEAF_SIZE):
                leaf.triangles[lane] = pointer(source.order, np.int32)[min(start + lane, end - 1)]
            leaf.object_id, leaf.count, listed = number, end - start, listed + 1
    return listed


@compiled
def box_leaves(
    objects: int, matrices: Any, leaves: int, count: int, ends: int, boxes: int, areas: int, room: int
) -> None:
    """Write a low and a high corner for each box. A leaf's boxes run up to its entry in `ends`.

    Also write two areas for each leaf: that of its whole box, and that of its triangles seen along the axes.
    """
    corners = pointer(room, np.float64)
    for row in range(count):
        leaf = record(leaves, FLAT_LEAF, row)
        low, high, triangle_area, pad = _place_leaf(objects, matrices, leaf, corners)
        size = high - low
        pointer(areas, np.float64)[2 * row] = size[0] * (size[1] + size[2]) + size[1] * size[2]
        pointer(areas, np.float64)[2 * row + 1] = triangle_area
        axis = 0 if size[0] >= max(size[1], size[2]) else 1 if size[1] >= size[2] else 2
        first, end = pointer(ends, np.int64)[row - 1], pointer(ends, np.int64)[row]
        near, step = -np.inf, size[axis] / (end - first)
        for box in range(first, end):
            far = np.inf if box == end - 1 else low[axis] + step * (box + 1 - first)
            least, most = (low, high) if end - first == 1 else _clip(corners, leaf.count, axis, near, far)
            for each in range(3):
                pointer(boxes, np.float64)[6 * box + each] = least[each] - pad
                pointer(boxes, np.float64)[6 * box + 3 + each] = most[each] + pad
            near = far


@inlined
def _place_leaf(objects: int, matrices: Any, leaf: Any, corners: Any) -> tuple[Any, Any, float, float]:
    """Write its corners in the world. Returns their box, the triangles' area, and a bound on rounding."""
    shape = record(record(objects, OBJECT, leaf.object_id).shape, SHAPE, 0)
    source = record(shape.source, SOURCE, 0)
    x, y, z, position = columns_of(matrices, leaf.object_id)
    low, area = repeated(np.inf, 4), 0.0
    high = -low
    for lane in range(leaf.count):
        for corner in range(3):
            local = corner_at(source, np.int64(leaf.triangles[lane]), corner)
            point = x * local[0] + y * local[1] + z * local[2] + position
            store(corners, 12 * lane + 4 * corner, point)
            low, high = minimum(low, point), maximum(high, point)
        a = load(corners, 12 * lane, 4)
        area += 0.5 * magnitude(
            cross(load(corners, 12 * lane + 4, 4) - a, load(corners, 12 * lane + 8, 4) - a)
        )
    reach = absolute(load(shape.middle, 0, 4)) + load(shape.half_size, 0, 4)
    size = magnitude(x) * reach[0] + magnitude(y) * reach[1] + magnitude(z) * reach[2] + magnitude(position)
    return low, high, area, _ROUNDING * size


@inlined
def _clip(corners: Any, triangles: int, axis: int, near: float, far: float) -> tuple[Any, Any]:
    """The box around the triangles' parts between two planes, which is that around their edges' parts."""
    low = repeated(np.inf, 4)
    high = -low
    for lane in range(triangles):
        start = load(corners, 12 * lane + 8, 4)
        for corner in range(3):
            end = load(corners, 12 * lane + 4 * corner, 4)
            a, b = start[axis], end[axis]
            if min(a, b) <= far and max(a, b) >= near:
                enter = start if near <= a <= far else _at(start, end, axis, min(max(a, near), far))
                leave = end if near <= b <= far else _at(start, end, axis, min(max(b, near), far))
                low, high = minimum(low, minimum(enter, leave)), maximum(high, maximum(enter, leave))
            start = end
    return low, high


@inlined
def _at(start: Any, end: Any, axis: int, plane: float) -> Any:
    return start + (end - start) * ((plane - start[axis]) / (end[axis] - start[axis]))
