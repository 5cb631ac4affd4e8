"""A search's stack in an ordered depth-first traversal, nearest box first, with no branches.

A key is the bits of a float32, which sort as the number does. Rounding keeps the order, so a box whose key is
beyond the limit's is beyond the limit.
"""

import numpy as np

from viewer.kernels.bvh.nodes import EMPTY, NODE, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.proximity.boxes import squared_gaps, squared_gaps_to_point
from viewer.kernels.proximity.closest_records import Search
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import (
    bitmask,
    broadcast,
    convert,
    count_bits,
    lowest_bit,
    make_vector,
    permute,
    reinterpret,
    shuffle,
    where,
)
from viewer.kernels.simd.sorting import descending

SPARE_ENTRIES = 2 * WIDTH + 4
"""Beyond those of the BVHs: whole vectors are read under the top and written above it, and two roots have
their marks."""


@inlined
def clear_stack(search: Search) -> None:
    search.top = WIDTH


@inlined
def push_root(search: Search, root: Int) -> None:
    """Under it lies EMPTY, which marks the end of the BVH."""
    store(pointer(search.keys, np.int32), search.top, broadcast(np.int32(0), 2))
    store(pointer(search.children, np.int32), search.top, make_vector((np.int32(EMPTY), root)))
    search.top += 2


@inlined
def push_children(search: Search) -> None:
    """Those of the node that it has reached whose boxes are within its limit, with the nearest on top."""
    node, offset = record(search.nodes, NODE, search.child), load(search.offset, 0, 4)
    if search.stretch:
        gaps = squared_gaps_to_point(node, offset, search.padding) * search.stretch
    else:
        x, y, z = load(search.axes, 0, 4), load(search.axes, 4, 4), load(search.axes, 8, 4)
        gaps = squared_gaps(node, x, y, z, offset, broadcast(search.padding, 4))
    children, top = load(node.children, 0, 8), search.top
    is_near = (gaps <= search.limit) & (children != EMPTY)
    # The lowest three bits carry the slot through the sort.
    keys = reinterpret(convert(gaps, np.float32), np.int32) & ~7
    keys = descending(where(is_near, keys | make_vector((np.int32(0), 1, 2, 3, 4, 5, 6, 7)), -1))
    store(pointer(search.keys, np.int32), top, keys)
    store(pointer(search.children, np.int32), top, permute(children, keys & 7))
    search.top = top + count_bits(bitmask(is_near))


@inlined
def pop(search: Search) -> Int:
    """The topmost child that is still within the limit."""
    limit, top = reinterpret(broadcast(np.float32(search.limit), 8), np.int32) | 7, search.top
    while True:
        keys = load(pointer(search.keys, np.int32), top - WIDTH, 8)
        near = bitmask(shuffle(keys, keys, "76543210") <= limit)
        if near:
            break
        top -= WIDTH
    search.top = top = top - 1 - lowest_bit(near)
    search.child = child = np.int64(pointer(search.children, np.int32)[top])
    return child
