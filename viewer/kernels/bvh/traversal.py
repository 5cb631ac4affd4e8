"""The general BVH traversal, for queries other than rays: depth first, with the most promising child first.

A query is a record with a `limit`, and two `inlined` callbacks, as in three-mesh-bvh's `shapecast`.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from viewer.kernels.bvh.nodes import EMPTY, NODE, Node, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Int, dtype_of
from viewer.kernels.simd.functions import bitmask, lowest_bit
from viewer.kernels.simd.types import Float64x8


class Limited(Protocol):
    limit: float
    """Boxes whose bound is greater are passed over. A leaf's callback may lower it."""


Query = TypeVar("Query", bound=Limited)


class StackEntry:
    child: Int
    bound: float


STACK_ENTRY = dtype_of(StackEntry)


def traversal_with(
    bound_boxes: Callable[[Query, Node], Float64x8], visit_element: Callable[[Query, Int], None]
) -> Callable[[Query, Address, Address, Int, Address], None]:
    """`bound_boxes` gives a lower bound for what lies in each slot of a node."""

    @inlined
    def traverse(query: Query, nodes: Address, order: Address, root: Int, stack: Address) -> None:
        top = _push(stack, 0, 0, root, -np.inf)
        while top:
            top -= 1
            child, bound = record(stack, STACK_ENTRY, top).child, record(stack, STACK_ENTRY, top).bound
            if bound > query.limit:
                continue
            if child < 0:
                start, end = leaf_range(child)
                for position in range(start, end):
                    visit_element(query, np.int64(pointer(order, np.int32)[position]))
                continue
            node, floor = record(nodes, NODE, child), top
            bounds = bound_boxes(query, node)
            slots = bitmask(bounds <= query.limit)
            while slots:
                slot, slots = lowest_bit(slots), slots & (slots - 1)
                if node.children[slot] != EMPTY:
                    top = _push(stack, floor, top, np.int64(node.children[slot]), bounds[slot])

    return traverse


@inlined
def _push(stack: Address, floor: int, top: int, child: Int, bound: float) -> int:
    """Insertion sort among the entries from `floor` up, with the least bound on top. Returns the new top."""
    place = top
    while place > floor and record(stack, STACK_ENTRY, place - 1).bound < bound:
        below, entry = record(stack, STACK_ENTRY, place - 1), record(stack, STACK_ENTRY, place)
        entry.child, entry.bound = below.child, below.bound
        place -= 1
    entry = record(stack, STACK_ENTRY, place)
    entry.child, entry.bound = child, bound
    return top + 1
