"""A binary min-heap of fixed capacity. Unlike numba's own lists, it costs no reference counts."""

from typing import NamedTuple

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int


class MinHeap(NamedTuple):
    keys: np.ndarray
    items: np.ndarray
    size: np.ndarray
    """(1,)."""


def new_heap(capacity: Int) -> MinHeap:
    return MinHeap(np.empty(capacity), np.empty(capacity, np.int32), np.zeros(1, np.int64))


@inlined
def heap_push(heap: MinHeap, key: float, item: Int) -> None:
    """The caller sees to it that there is room."""
    keys, items, at = heap.keys, heap.items, heap.size[0]
    heap.size[0] += 1
    while at > 0 and keys[(at - 1) >> 1] > key:
        keys[at], items[at] = keys[(at - 1) >> 1], items[(at - 1) >> 1]
        at = (at - 1) >> 1
    keys[at], items[at] = key, item


@inlined
def heap_pop(heap: MinHeap) -> tuple[float, Int]:
    keys, items, size = heap.keys, heap.items, heap.size[0] - 1
    heap.size[0] = size
    least, at, child = (keys[0], np.int64(items[0])), 0, 1
    while child < size:
        child += keys[child + 1] < keys[child]
        if keys[child] >= keys[size]:
            break
        keys[at], items[at] = keys[child], items[child]
        at, child = child, 2 * child + 1
    keys[at], items[at] = keys[size], items[size]
    return least
