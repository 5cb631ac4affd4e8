"""A ray's walk through a tree, nearest box first. Objects and triangles are walked alike.

A stack entry is two words: a child, and the distance at which the ray enters its box.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import bits, count_bits, lanes, permute, shuffle, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import CACHE_LINE, load, pointer, prefetch, store
from viewer.kernels.ray_box import limit_boxes, meet_boxes
from viewer.kernels.tree import EMPTY, NODE_BYTES, leaf_range


@inlined
def begin_tree(ray: Any, nodes: int, order: int, root: int, in_mesh: bool) -> None:
    """Push the root, and under it EMPTY, which marks the end of the tree."""
    store(pointer(ray.stack, np.int32), 2 * ray.top, lanes((np.int32(EMPTY), 0, root, 0)))
    ray.nodes, ray.order, ray.in_mesh, ray.floor = nodes, order, in_mesh, ray.top + 1
    ray.top += 2


@inlined
def pop(ray: Any) -> Any:
    ray.top = top = ray.top - 1
    ray.child = child = np.int64(pointer(ray.stack, np.int32)[2 * top])
    return child


@inlined
def fetch_node(ray: Any) -> None:
    ray.node = node = ray.nodes + ray.child * NODE_BYTES
    for line in range(0, NODE_BYTES, CACHE_LINE):
        prefetch(node + line)


@inlined
def fetch_leaf(ray: Any) -> None:
    prefetch(ray.order + 4 * leaf_range(ray.child)[0])


@inlined
def test_node(ray: Any) -> None:
    entry, met = meet_boxes(ray, ray.node)
    # The lowest three bits carry the slot through the sort.
    keys = entry & ~7 | lanes((np.int32(0), 1, 2, 3, 4, 5, 6, 7))
    store(ray.keys, 0, where(met, keys, -1))


@inlined
def push_children(ray: Any) -> None:
    """Push the children whose boxes the ray meets, so that the nearest is on top."""
    keys = _descending(load(ray.keys, 0, 8))
    children = permute(load(pointer(ray.node, np.int32), 48, 8), keys & 7)
    store(pointer(ray.stack, np.int32), 2 * ray.top, shuffle(children, keys, "08192a3b4c5d6e7f"))
    ray.top += count_bits(bits(keys >= 0))


@inlined
def _descending(keys: Any) -> Any:
    """A bitonic sorting network."""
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
def drop_farther(ray: Any) -> None:
    """Forget the children of this tree that the ray enters beyond its limit."""
    limit_boxes(ray)
    entries, distances, kept = pointer(ray.stack, np.int64), pointer(ray.stack, np.float32), ray.floor
    limit = ray.box_limit * np.float32(1 + 2.0**-18)
    for row in range(ray.floor, ray.top):
        near_enough = distances[2 * row + 1] <= limit
        entries[kept] = entries[row]
        kept += near_enough
    ray.top = kept
