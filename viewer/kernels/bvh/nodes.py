"""A wide bounding volume hierarchy (BVH8) over triangles, lines, points or objects.

A node has eight slots, so that one SIMD operation tests them all (Dammertz, Hanika and Keller 2008, "Shallow
Bounding Volume Hierarchies for Fast SIMD Ray Tracing of Incoherent Rays"). A slot holds a box and a child:
a node's row if it is 0 or more, and otherwise a leaf, which names a short run of `Bvh.order`.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.compiling import inlined
from viewer.kernels.records import Int, Numbers, dtype_of, offset_of

WIDTH = 8
LEAF_SIZE = 4
"""One SIMD test of triangles in float64. Larger leaves would save nodes, and test more that is missed."""
EMPTY = -1
"""The child of an unused slot: a leaf with no elements, whose box runs from +inf to -inf."""


class Node:
    planes: Annotated[Numbers, np.float32, (6, WIDTH)]
    """Low x, y, z and high x, y, z, measured from the BVH's centre and rounded outward."""
    children: Annotated[Numbers, np.int32, WIDTH]


NODE = dtype_of(Node)
NODE_BYTES = NODE.itemsize
HIGH_PLANES = 3 * WIDTH
"""How many floats lie between a slot's low plane and its high one."""
CHILDREN = offset_of(NODE, "children") // 4
"""Where the children start, in a node that is read as int32."""


class Bvh(NamedTuple):
    """BVHs that were built together share `nodes` and `order`, so start from `root`."""

    nodes: NDArray[Any]
    order: NDArray[np.int32]
    """Element rows. Elements with a non-finite corner, and triangles with no area, are in no leaf."""
    root: int
    centre: tuple[float, float, float]
    stack_size: int
    """A depth-first traversal that pushes every child never holds more entries than this."""


@inlined
def leaf_of(start: Int, count: Int) -> Int:
    return ~(start << 3 | count)


@inlined
def leaf_range(child: Int) -> tuple[Int, Int]:
    """The start and the end of a leaf's run in `order`."""
    start = ~child >> 3
    return start, start + (~child & 7)
