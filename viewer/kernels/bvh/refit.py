"""Refitting a BLAS to moved vertices: the same hierarchy with new boxes (van den Bergen 1997).

As in RT-DEFORM (Lauterbach, Yoon, Tuft and Manocha 2006), it is built again once refitting has made it slow.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.boxes import choose_centre, element_box, half_area, no_box, node_box, write_slot
from viewer.kernels.bvh.build import BlasSet
from viewer.kernels.bvh.nodes import EMPTY, LEAF_SIZE, NODE, NODE_BYTES, WIDTH, leaf_range
from viewer.kernels.compiling import compiled, in_python
from viewer.kernels.memory import address_of, aligned, pointer, record
from viewer.kernels.records import Address, Numbers
from viewer.kernels.simd.vectors import minimum
from viewer.kernels.workers import share

_TOLERATED_GROWTH = 2.0
"""Of the cost by the surface area heuristic. More saves builds, and slows every ray."""
_CHUNK = 2048
"""Nodes that a thread takes at a time."""


class RefitTemplate:
    """One BLAS's nodes, breadth first, so that each child comes after its parent."""

    def __init__(self, built: BlasSet, blas: NDArray[Any]) -> None:
        """`blas` is a table of one record, whose arrays are those of `built`."""
        rows, levels = blas["root"], []
        while len(rows):
            levels.append(rows)
            children = built.nodes["children"][rows]
            rows = children[children >= 0]
        self._nodes = built.nodes.take(np.concatenate(levels))
        children = self._nodes["children"]
        children[children >= 0] = np.arange(1, len(self._nodes))
        self._order, self._blas = built.order, blas.copy()
        self._cost = _fit_inner_slots(address_of(self._nodes), len(self._nodes))
        self._left_out = self._elements_in_no_leaf()

    def refit(self, vertices: NDArray[Any]) -> BlasSet | None:
        """None if it has grown slow, or if other elements than before are degenerate."""
        blas, nodes = self._blas.copy(), aligned(len(self._nodes), NODE)
        blas[["vertices", "vertex_bytes"]] = address_of(vertices), 3 * vertices.itemsize
        blas[["nodes", "root"]] = address_of(nodes), 0
        sound = [_begin(address_of(blas), self._left_out)]

        def work(numbers: Iterator[int]) -> None:
            for number in numbers:
                first, last = number * _CHUNK, min((number + 1) * _CHUNK, len(nodes))
                sound.append(_fit_leaves(address_of(blas), address_of(self._nodes), first, last))

        share(-(-len(nodes) // _CHUNK), work)
        if not all(sound) or _fit_inner_slots(address_of(nodes), len(nodes)) > _TOLERATED_GROWTH * self._cost:
            return None
        return BlasSet(nodes, self._order, blas)

    def _elements_in_no_leaf(self) -> NDArray[np.int64]:
        children = self._nodes["children"]
        starts, ends = in_python(leaf_range)(children[children < EMPTY])
        missing = np.ones(self._blas["count"].item(), bool)
        if np.sum(ends - starts) == len(missing):
            return np.empty(0, np.int64)
        for step in range(LEAF_SIZE):
            missing[self._order[np.minimum(starts + step, ends - 1)]] = False
        return np.flatnonzero(missing)


@compiled
def _begin(blas_address: Address, left_out: Numbers) -> bool:
    """Choose the centre. Returns whether the elements that are in no leaf are still degenerate."""
    blas, usable = record(blas_address, BLAS, 0), 0
    choose_centre(blas)
    for element in left_out:
        usable += element_box(blas, element)[1]
    return usable == 0


@compiled
def _fit_leaves(blas_address: Address, template: Address, first: int, last: int) -> bool:
    """Copy some nodes with new boxes for their leaves. Returns False if an element is degenerate now."""
    blas, sound = record(blas_address, BLAS, 0), True
    for node in range(first, last):
        for slot in range(WIDTH):
            child, box = np.int64(record(template, NODE, node).children[slot]), no_box()
            start, end = leaf_range(child if child < 0 else EMPTY)
            for position in range(start, end):
                own_box, usable = element_box(blas, np.int64(pointer(blas.order, np.int32)[position]))
                box, sound = minimum(box, own_box), sound & usable
            write_slot(blas.nodes + node * NODE_BYTES, slot, box, child)
    return sound


@compiled
def _fit_inner_slots(nodes: Address, count: int) -> float:
    """From the leaves up. Returns the area of all nodes, as a multiple of the root's."""
    area = 0.0
    for node in range(count - 1, -1, -1):
        for slot in range(WIDTH):
            child = np.int64(record(nodes, NODE, node).children[slot])
            if child >= 0:
                box = node_box(nodes, child)
                write_slot(nodes + node * NODE_BYTES, slot, box, child)
                area += half_area(box)
    return 1 + area / half_area(node_box(nodes, 0))
