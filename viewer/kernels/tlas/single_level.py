"""The leaves of every BLAS as boxes in the world, for a single-level BVH over them all.

This is re-braiding (Benthin, Woop, Wald and Afra 2017) taken down to the leaves. A leaf of long slanting
triangles fills little of its box, so it gets several, by early split clipping (Ernst and Greiner 2007).
"""

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.nodes import EMPTY, LEAF_SIZE, NODE, WIDTH, leaf_range
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import absolute, broadcast
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import columns_of, cross, magnitude
from viewer.kernels.simd.vectors import maximum, minimum
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, SINGLE_LEVEL_LEAF, SingleLevelLeaf

CORNER_BYTES = 32 * 3 * LEAF_SIZE
_ROUNDING = 2.0**-45


@compiled
def list_leaves(instances: Address, used: Numbers, leaves: Address, waiting: Address) -> int:
    """Write a SINGLE_LEVEL_LEAF for each leaf of each used object, and return how many there are."""
    listed, children = 0, pointer(waiting, np.int32)
    for number in used:
        instance = record(instances, INSTANCE, number)
        blas = record(record(instance.shape, SHAPE, 0).blas, BLAS, 0)
        children[0], top = blas.root, 1
        while top:
            top -= 1
            child = np.int64(children[top])
            if child >= 0:
                for slot in range(WIDTH):
                    children[top] = record(blas.nodes, NODE, child).children[slot]
                    top += children[top] != EMPTY
                continue
            leaf, (start, end) = record(leaves, SINGLE_LEVEL_LEAF, listed), leaf_range(child)
            for lane in range(LEAF_SIZE):
                leaf.triangles[lane] = pointer(blas.order, np.int32)[min(start + lane, end - 1)]
            leaf.object_id, leaf.count, listed = number, end - start, listed + 1
    return listed


@compiled
def box_leaves(
    instances: Address,
    matrices: Address,
    leaves: Address,
    count: Int,
    ends: Address,
    boxes: Address,
    areas: Address,
    room: Address,
) -> None:
    """Write a low and a high corner for each box. A leaf's boxes run up to its entry in `ends`.

    Also write two areas for each leaf: that of its whole box, and that of its triangles seen along the axes.
    """
    corners = pointer(room, np.float64)
    for row in range(count):
        leaf = record(leaves, SINGLE_LEVEL_LEAF, row)
        low, high, triangle_area, pad = _place_leaf(instances, matrices, leaf, corners)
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
def _place_leaf(
    instances: Address, matrices: Address, leaf: SingleLevelLeaf, corners: Numbers
) -> tuple[Vec3, Vec3, float, float]:
    """Write its corners in the world. Returns their box, the triangles' area, and a bound on rounding."""
    shape = record(record(instances, INSTANCE, leaf.object_id).shape, SHAPE, 0)
    blas = record(shape.blas, BLAS, 0)
    x, y, z, position = columns_of(matrices, leaf.object_id)
    low, area = broadcast(np.inf, 4), 0.0
    high = -low
    for lane in range(leaf.count):
        for corner in range(3):
            local = corner_at(blas, np.int64(leaf.triangles[lane]), corner)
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
def _clip(corners: Numbers, triangles: Int, axis: Int, near: float, far: float) -> tuple[Vec3, Vec3]:
    """The box around the triangles' parts between two planes, which is that around their edges' parts."""
    low = broadcast(np.inf, 4)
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
def _at(start: Vec3, end: Vec3, axis: Int, plane: float) -> Vec3:
    return start + (end - start) * ((plane - start[axis]) / (end[axis] - start[axis]))
