"""The leaves of every BLAS as boxes in the world, for a single-level BVH over them all.

This is re-braiding (Benthin, Woop, Wald and Afra 2017) taken down to the leaves. A leaf of long slanting
triangles fills little of its box, so it gets several, by early split clipping (Ernst and Greiner 2007).
"""

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.leaves import AXIS_STEP, LEAF, Leaf, find_triangles, gather_corners
from viewer.kernels.bvh.nodes import EMPTY, LEAF_SIZE, NODE, WIDTH
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.intersect.oriented_box import ORIENTED_BOX_BYTES, fit_oriented_box
from viewer.kernels.memory import flat_record, load, pointer, record, store
from viewer.kernels.records import Address, Int, Int32, Numbers, dtype_of
from viewer.kernels.simd.functions import absolute, broadcast, count_bits, maximum, minimum
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import columns_of, cross, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS, ShapeRecord

CORNER_BYTES = 32 * 3 * LEAF_SIZE
_ROUNDING = 2.0**-45


class LeafSource:
    child: Int32
    object_id: Int32


LEAF_SOURCE = dtype_of(LeafSource)


@standalone
def list_leaves(instances: Address, used: Address, count: Int, sources: Address, waiting: Address) -> int:
    """Write a LEAF_SOURCE for each leaf of each used object, and return how many there are."""
    listed, children = 0, pointer(waiting, np.int32)
    for row in range(count):
        number = pointer(used, np.int64)[row]
        blas = record(_shape_of(instances, number).blas, BLAS, 0)
        children[0], top = blas.root, 1
        while top:
            top -= 1
            child = np.int64(children[top])
            if child >= 0:
                for slot in range(WIDTH):
                    children[top] = record(blas.nodes, NODE, child).children[slot]
                    top += children[top] != EMPTY
                continue
            source = record(sources, LEAF_SOURCE, listed)
            source.child, source.object_id, listed = child, number, listed + 1
    return listed


@standalone
def fill_leaves(instances: Address, frames: Address, sources: Address, leaves: Address, count: Int) -> None:
    """`frames` holds an int64 for each object."""
    for row in range(count):
        source, leaf = record(sources, LEAF_SOURCE, row), flat_record(leaves, LEAF, row)
        leaf.object_id, leaf.frame = source.object_id, pointer(frames, np.int64)[source.object_id]
        blas = _shape_of(instances, np.int64(source.object_id)).blas
        find_triangles(leaf, blas, np.int64(source.child))
        gather_corners(leaf, blas)


@inlined
def _shape_of(instances: Address, number: Int) -> ShapeRecord:
    return record(record(instances, INSTANCE, number).shape, SHAPE, 0)


@standalone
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
        leaf = flat_record(leaves, LEAF, row)
        low, high, triangle_area, pad = _place_leaf(instances, matrices, leaf, corners)
        size = high - low
        pointer(areas, np.float64)[2 * row] = size[0] * (size[1] + size[2]) + size[1] * size[2]
        pointer(areas, np.float64)[2 * row + 1] = triangle_area
        axis = 0 if size[0] >= max(size[1], size[2]) else 1 if size[1] >= size[2] else 2
        first, end = pointer(ends, np.int64)[row - 1], pointer(ends, np.int64)[row]
        near, step = -np.inf, size[axis] / (end - first)
        for box in range(first, end):
            far = np.inf if box == end - 1 else low[axis] + step * (box + 1 - first)
            least, most = (
                (low, high)
                if end - first == 1
                else _clip(corners, count_bits(leaf.used_lanes), axis, near, far)
            )
            for each in range(3):
                pointer(boxes, np.float64)[6 * box + each] = least[each] - pad
                pointer(boxes, np.float64)[6 * box + 3 + each] = most[each] + pad
            near = far


@standalone
def orient_leaves(tlas_address: Address, matrices: Address, first: Int, end: Int, room: Address) -> None:
    """Write the oriented boxes of some leaves."""
    tlas, corners = record(tlas_address, TLAS, 0), pointer(room, np.float64)
    for row in range(first, end):
        leaf, box = flat_record(tlas.leaves, LEAF, row), tlas.oriented_boxes + row * ORIENTED_BOX_BYTES
        pad = _place_leaf(tlas.instances, matrices, leaf, corners)[3]
        fit_oriented_box(box, corners, count_bits(leaf.used_lanes), load(tlas.centre, 0, 4), pad)


@inlined
def _place_leaf(
    instances: Address, matrices: Address, leaf: Leaf, corners: Numbers
) -> tuple[Vec3, Vec3, float, float]:
    """Write its corners in the world. Returns their box, the triangles' area, and a bound on rounding."""
    shape, local = _shape_of(instances, np.int64(leaf.object_id)), leaf.corners
    x, y, z, position = columns_of(matrices, leaf.object_id)
    low, area = broadcast(np.inf, 4), 0.0
    high = -low
    for lane in range(count_bits(leaf.used_lanes)):
        for corner in range(3):
            at = LEAF_SIZE * corner + lane
            point = x * local[at] + y * local[at + AXIS_STEP] + z * local[at + 2 * AXIS_STEP] + position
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
