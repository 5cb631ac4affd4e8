"""A ray's walk through a tree, nearest box first. Objects and triangles are walked alike.

A stack entry is two words: a child, and the distance at which the ray enters its box.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import bits, count_bits, lanes, permute, reinterpret, shuffle, where
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, prefetch, store
from viewer.kernels.ray_box import limit_boxes, meet_boxes
from viewer.kernels.tree import EMPTY, NODE_BYTES

STAGES = AT_NODE, AT_TRIANGLES, AT_OBJECT, AT_END = range(4)
"""What a ray has come to. AT_END is the end of a tree."""


@inlined
def push(ray: Any, child: int) -> None:
    entries = pointer(ray.stack, np.int32)
    entries[2 * ray.top], entries[2 * ray.top + 1] = child, 0
    ray.top += 1


@inlined
def begin_tree(ray: Any, nodes: int, order: int, root: int, leaf_stage: int) -> None:
    push(ray, np.int64(EMPTY))
    ray.nodes, ray.order, ray.leaf_stage, ray.floor = nodes, order, leaf_stage, ray.top
    push(ray, root)


@inlined
def pop(ray: Any) -> int:
    """Move the ray to the next child, ask for that child's memory, and return the stage it is at."""
    ray.top -= 1
    ray.child = child = np.int64(pointer(ray.stack, np.int32)[2 * ray.top])
    is_node = child >= 0
    address = where(is_node, ray.nodes + child * NODE_BYTES, ray.order + 4 * (~child >> 3))
    step = where(is_node, 64, 4)
    for line in range(4):
        prefetch(address + line * step)
    return where(is_node, AT_NODE, where(child == EMPTY, AT_END, ray.leaf_stage))


@inlined
def open_node(ray: Any) -> None:
    """Push the children whose boxes the ray meets, so that the nearest is on top."""
    node = ray.nodes + ray.child * NODE_BYTES
    entry, met = meet_boxes(ray, node)
    # Floats that are not negative sort like their bits, and the lowest three can carry the slot.
    keys = reinterpret(entry, np.int32) & ~7 | lanes((np.int32(0), 1, 2, 3, 4, 5, 6, 7))
    keys = _descending(where(met, keys, -1))
    children = permute(load(pointer(node, np.int32), 48, 8), keys & 7)
    store(pointer(ray.stack, np.int32), 2 * ray.top, shuffle(children, keys, "08192a3b4c5d6e7f"))
    ray.top += count_bits(bits(met))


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
