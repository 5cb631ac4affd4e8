"""A ray's stack in an ordered depth-first traversal, nearest box first. It serves the TLAS and each BLAS.

A stack entry is two words: a child, and the distance at which the ray enters its box.
"""

import numpy as np

from viewer.kernels.bvh.nodes import CHILDREN, EMPTY, NODE_BYTES, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.intersect.ray_box import intersect_boxes, update_box_t_max
from viewer.kernels.memory import CACHE_LINE, load, pointer, prefetch, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import bitmask, count_bits, make_vector, permute, shuffle, where
from viewer.kernels.simd.types import Int32x8
from viewer.kernels.simd.vectors import maximum, minimum
from viewer.kernels.traverse.rays import Ray


@inlined
def begin_bvh(ray: Ray, nodes: Address, order: Address, root: Int, in_blas: bool) -> None:
    """Push the root, and under it EMPTY, which marks the end of the BVH."""
    store(pointer(ray.stack, np.int32), 2 * ray.top, make_vector((np.int32(EMPTY), 0, root, 0)))
    ray.nodes, ray.order, ray.in_blas, ray.floor = nodes, order, in_blas, ray.top + 1
    ray.top += 2


@inlined
def pop(ray: Ray) -> Int:
    ray.top = top = ray.top - 1
    ray.child = child = np.int64(pointer(ray.stack, np.int32)[2 * top])
    return child


@inlined
def fetch_node(ray: Ray) -> None:
    ray.node = node = ray.nodes + ray.child * NODE_BYTES
    for line in range(0, NODE_BYTES, CACHE_LINE):
        prefetch(node + line)


@inlined
def fetch_leaf(ray: Ray) -> None:
    prefetch(ray.order + 4 * leaf_range(ray.child)[0])


@inlined
def test_node(ray: Ray) -> None:
    entry, met = intersect_boxes(ray, ray.node)
    # The lowest three bits carry the slot through the sort.
    keys = entry & ~7 | make_vector((np.int32(0), 1, 2, 3, 4, 5, 6, 7))
    store(ray.keys, 0, where(met, keys, -1))


@inlined
def push_children(ray: Ray) -> None:
    """Push the children whose boxes the ray meets, so that the nearest is on top."""
    keys = _descending(load(ray.keys, 0, 8))
    children = permute(load(pointer(ray.node, np.int32), CHILDREN, 8), keys & 7)
    store(pointer(ray.stack, np.int32), 2 * ray.top, shuffle(children, keys, "08192a3b4c5d6e7f"))
    ray.top += count_bits(bitmask(keys >= 0))


@inlined
def _descending(keys: Int32x8) -> Int32x8:
    """A bitonic sorting network (Batcher 1968)."""
    other = shuffle(keys, keys, "10325476")
    keys = shuffle(maximum(keys, other), minimum(keys, other), "092b4d6f")
    other = shuffle(keys, keys, "32107654")
    keys = shuffle(maximum(keys, other), minimum(keys, other), "01ab45ef")
    other = shuffle(keys, keys, "10325476")
    keys = shuffle(maximum(keys, other), minimum(keys, other), "092b4d6f")
    other = shuffle(keys, keys, "76543210")
    keys = shuffle(maximum(keys, other), minimum(keys, other), "0123cdef")
    other = shuffle(keys, keys, "23016745")
    keys = shuffle(maximum(keys, other), minimum(keys, other), "01ab45ef")
    other = shuffle(keys, keys, "10325476")
    return shuffle(maximum(keys, other), minimum(keys, other), "092b4d6f")


@inlined
def drop_farther(ray: Ray) -> None:
    """Forget the children of this BVH that the ray enters beyond its t_max."""
    update_box_t_max(ray)
    entries, distances, kept = pointer(ray.stack, np.int64), pointer(ray.stack, np.float32), ray.floor
    t_max = ray.box_t_max * np.float32(1 + 2.0**-18)
    for row in range(ray.floor, ray.top):
        near_enough = distances[2 * row + 1] <= t_max
        entries[kept] = entries[row]
        kept += near_enough
    ray.top = kept
