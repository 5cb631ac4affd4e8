"""A binary heap of the nodes that a traversal has still to visit, with the least rank on top."""

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int, dtype_of


class HeapEntry:
    """A node or leaf of a BLAS or of the TLAS, and where it lies to the frustum."""

    rank: float
    object: Int
    child: Int
    side: Int


HEAP_ENTRY = dtype_of(HeapEntry)


@inlined
def push(heap: np.ndarray, size: Int, rank: float, owner: Int, child: Int, side: int) -> None:
    at = size
    while at > 0 and heap[(at - 1) >> 1].rank > rank:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    entry = heap[at]
    entry.rank, entry.object, entry.child, entry.side = rank, owner, child, side


@inlined
def drop_top(heap: np.ndarray, size: Int) -> None:
    """`size` is the one that the heap has afterwards."""
    at, below = np.int64(0), np.int64(1)
    while below < size:
        below += below + 1 < size and heap[below + 1].rank < heap[below].rank
        if heap[below].rank >= heap[size].rank:
            break
        heap[at] = heap[below]
        at, below = below, 2 * below + 1
    heap[at] = heap[size]
