"""The nodes that a walk has still to visit, with the least rank on top."""

import numpy as np

from viewer.kernels.compiling import inlined

WAITING = np.dtype([("rank", np.float64), ("object", np.int64), ("child", np.int64), ("side", np.int64)])
"""A node or leaf of an object's tree, or of the tree over the objects, and where it lies to the frustum."""


@inlined
def push(heap: np.ndarray, size: int, rank: float, owner: int, child: int, side: int) -> None:
    at = size
    while at > 0 and heap[(at - 1) >> 1].rank > rank:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    entry = heap[at]
    entry.rank, entry.object, entry.child, entry.side = rank, owner, child, side


@inlined
def drop_top(heap: np.ndarray, size: int) -> None:
    """`size` is the one that the heap has afterwards."""
    at, below = np.int64(0), np.int64(1)
    while below < size:
        below += below + 1 < size and heap[below + 1].rank < heap[below].rank
        if heap[below].rank >= heap[size].rank:
            break
        heap[at] = heap[below]
        at, below = below, 2 * below + 1
    heap[at] = heap[size]
