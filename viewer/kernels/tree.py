"""A tree of boxes over triangles, lines, points or objects, and how to walk it.

A node has eight slots, so that one vector operation tests them all. A slot holds a box and a child:
a node's row if it is 0 or more, and otherwise a leaf, which names a short run of `Tree.order`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.compiling import inlined

WIDTH = 8
LEAF_SIZE = 4
EMPTY = -1
"""The child of an unused slot: a leaf with no elements, whose box runs from +inf to -inf."""

NODE = np.dtype([("planes", np.float32, (6, WIDTH)), ("children", np.int32, WIDTH)])
"""The planes are low x, y, z and high x, y, z, measured from the tree's centre and rounded outward."""
NODE_BYTES = NODE.itemsize


class Tree(NamedTuple):
    """Trees that were built together share `nodes` and `order`, so start from `root`."""

    nodes: NDArray[Any]
    order: NDArray[np.int32]
    """Element rows. Elements with a non-finite corner, and triangles with no area, are in no leaf."""
    root: int
    centre: tuple[float, float, float]
    stack_size: int
    """A depth-first walk that pushes every child never holds more entries than this."""


@inlined
def leaf_of(start: int, count: int) -> int:
    return ~(start << 3 | count)


@inlined
def leaf_range(child: int) -> tuple[int, int]:
    """The start and the end of a leaf's run in `order`."""
    start = ~child >> 3
    return start, start + (~child & 7)
