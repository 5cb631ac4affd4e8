"""Refitting a BLAS to moved vertices: the same hierarchy with new boxes (van den Bergen 1997).

As in RT-DEFORM (Lauterbach, Yoon, Tuft and Manocha 2006), it is built again once refitting has made it slow.
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.blas import BLAS, vertex_at
from viewer.kernels.bvh.boxes import (
    Box,
    choose_centre,
    element_box,
    half_area,
    has_area,
    is_finite,
    no_box,
    outward_box,
    write_slot,
)
from viewer.kernels.bvh.build import BlasSet, build_blases
from viewer.kernels.bvh.nodes import EMPTY, LEAF_SIZE, NODE, NODE_BYTES, WIDTH, leaf_of, leaf_range
from viewer.kernels.compiling import compiled, in_python, inlined
from viewer.kernels.memory import address_of, aligned, load, pointer, record
from viewer.kernels.records import Address, Int32, Numbers, dtype_of
from viewer.kernels.simd.functions import absolute, broadcast, make_vector, maximum, minimum, shuffle
from viewer.kernels.simd.types import Float32x8
from viewer.kernels.workers import share

_TOLERATED_GROWTH = 2.0
"""Of the cost by the surface area heuristic. More saves builds, and slows every ray."""
_JITTER = 1e-11
"""Of a coordinate: enough to give every triangle an area, and too little to change the hierarchy."""
_CHUNK = 49_152
"""Leaves that a thread takes at a time. Fewer are done before a second thread has started."""


class _Leaf:
    """All that its box needs, so that refitting reads memory in order and follows no index but a vertex's."""

    slot: Int32
    child: Int32
    corners: Annotated[Numbers, np.int32, 3 * LEAF_SIZE]
    """Vertex rows. A short leaf repeats its last element, and a line or a point its corners."""


_LEAF = dtype_of(_Leaf)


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
        # Lists of slots, each as node * WIDTH + slot, spare the kernels a branch that cannot be predicted.
        self._parent_slots = np.append(0, np.flatnonzero(children >= 0))
        slots = np.flatnonzero(children < EMPTY)
        slots = slots[
            np.argsort(~children.ravel()[slots])
        ]  # In the elements' order, neighbours share vertices.
        self._leaves = np.empty(len(slots), _LEAF)
        self._leaves["slot"], self._leaves["child"] = slots, children.ravel()[slots]
        _gather_corners(address_of(self._blas), address_of(self._leaves), len(slots))
        self._cost = _fit_inner_slots(address_of(self._nodes), self._parent_slots)
        self._left_out = self._elements_in_no_leaf()

    @classmethod
    def with_every_element(cls, vertices: NDArray[Any], elements: NDArray[Any]) -> "RefitTemplate":
        """A build leaves out triangles with no area. This has a place for them, since they may open."""
        shares = np.random.default_rng(0).uniform(0, _JITTER, vertices.shape)
        with np.errstate(invalid="ignore"):
            jittered = vertices + shares * (np.abs(vertices) + _JITTER)
        built = build_blases([(jittered, elements)])
        return cls(built, built.blases)

    def lacks_elements_of(self, vertices: NDArray[Any]) -> bool:
        """Whether one that was degenerate at the build, and so is in no leaf, no longer is."""
        blas = self._on(vertices)
        return not _begin(address_of(blas), self._left_out)

    def refit(self, vertices: NDArray[Any]) -> BlasSet | None:
        """None if it has grown slow, or lacks elements."""
        blas, order = self._on(vertices), self._order
        if not _begin(address_of(blas), self._left_out):
            return None
        nodes, is_sound = aligned(len(self._nodes), NODE), np.empty(len(self._leaves), np.uint8)
        nodes.view(np.uint8)[:] = self._nodes.view(np.uint8)
        blas["nodes"], blas["root"] = address_of(nodes), 0

        def work(numbers: Iterator[int]) -> None:
            for number in numbers:
                chunk = slice(number * _CHUNK, (number + 1) * _CHUNK)
                _fit_leaves(address_of(blas), address_of(self._leaves[chunk]), is_sound[chunk])

        share(-(-len(self._leaves) // _CHUNK), work)
        if not is_sound.all():
            order = order.copy()
            blas["order"] = address_of(order)
            _drop_degenerate(address_of(blas), address_of(self._leaves), np.flatnonzero(is_sound == 0))
        cost = _fit_inner_slots(address_of(nodes), self._parent_slots)
        return BlasSet(nodes, order, blas) if cost <= _TOLERATED_GROWTH * self._cost else None

    def _on(self, vertices: NDArray[Any]) -> NDArray[Any]:
        blas = self._blas.copy()
        blas["vertices"], blas["vertex_bytes"] = address_of(vertices), 3 * vertices.itemsize
        return blas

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
def _gather_corners(blas_address: Address, leaves: Address, count: int) -> None:
    blas = record(blas_address, BLAS, 0)
    order, elements, last = pointer(blas.order, np.int32), pointer(blas.elements, np.int32), blas.corners - 1
    for row in range(count):
        leaf = record(leaves, _LEAF, row)
        start, end = leaf_range(np.int64(leaf.child))
        for step in range(LEAF_SIZE):
            first = blas.corners * np.int64(order[min(start + step, end - 1)])
            for corner in range(3):
                leaf.corners[3 * step + corner] = elements[first + min(corner, last)]


@compiled
def _fit_leaves(blas_address: Address, leaves: Address, is_sound: Numbers) -> None:
    """Give these leaves their new boxes, and note for each whether it is free of degenerate elements.

    The boxes are those of `element_box`, but rounded outward once a leaf and not once an element.
    """
    blas = record(blas_address, BLAS, 0)
    centre, needs_no_area = load(blas.centre, 0, 4), blas.corners < 3
    for row in range(len(is_sound)):
        leaf, sound = record(leaves, _LEAF, row), True
        low, high, sizes = broadcast(np.inf, 4), broadcast(-np.inf, 4), broadcast(0.0, 4)
        for step in range(LEAF_SIZE):
            a = make_vector((*vertex_at(blas, np.int64(leaf.corners[3 * step])), 0.0))
            b = make_vector((*vertex_at(blas, np.int64(leaf.corners[3 * step + 1])), 0.0))
            c = make_vector((*vertex_at(blas, np.int64(leaf.corners[3 * step + 2])), 0.0))
            sound &= has_area(a, b, c) | needs_no_area
            sizes = sizes + (absolute(a) + absolute(b) + absolute(c))
            low, high = minimum(minimum(a, b), minimum(c, low)), maximum(maximum(a, b), maximum(c, high))
        is_sound[row] = sound & is_finite(sizes)
        node, slot = divmod(np.int64(leaf.slot), WIDTH)
        write_slot(blas.nodes + node * NODE_BYTES, slot, outward_box(low - centre, high - centre), leaf.child)


@compiled
def _drop_degenerate(blas_address: Address, leaves: Address, rows: Numbers) -> None:
    """Shorten some leaves to their other elements, as no query expects a degenerate one."""
    blas = record(blas_address, BLAS, 0)
    order = pointer(blas.order, np.int32)
    for row in rows:
        leaf, box, count = record(leaves, _LEAF, row), no_box(), 0
        start, end = leaf_range(np.int64(leaf.child))
        for position in range(start, end):
            element = order[position]
            own_box, usable = element_box(blas, np.int64(element))
            if usable:
                order[position], order[start + count] = order[start + count], element
                box, count = minimum(box, own_box), count + 1
        node, slot = divmod(np.int64(leaf.slot), WIDTH)
        write_slot(blas.nodes + node * NODE_BYTES, slot, box, leaf_of(start, count) if count else EMPTY)


@inlined
def _least(lanes: Float32x8) -> float:
    lanes = minimum(lanes, shuffle(lanes, lanes, "45670123"))
    lanes = minimum(lanes, shuffle(lanes, lanes, "23016745"))
    return min(lanes[0], lanes[1])


@inlined
def _box_around(node: Address) -> Box:
    """`node_box`, with the eight slots side by side."""
    planes = pointer(node, np.float32)
    x, y, z = load(planes, 0, 8), load(planes, WIDTH, 8), load(planes, 2 * WIDTH, 8)
    low = _least(x), _least(y), _least(z)
    x, y, z = load(planes, 3 * WIDTH, 8), load(planes, 4 * WIDTH, 8), load(planes, 5 * WIDTH, 8)
    return make_vector((*low, 0, _least(-x), _least(-y), _least(-z), 0))


@compiled
def _fit_inner_slots(nodes: Address, parent_slots: Numbers) -> float:
    """From the leaves up. Returns the area of all nodes, as a multiple of the root's, if that has one."""
    area = 0.0
    for node in range(len(parent_slots) - 1, 0, -1):
        box, slot = _box_around(nodes + node * NODE_BYTES), parent_slots[node]
        write_slot(nodes + (slot // WIDTH) * NODE_BYTES, slot % WIDTH, box, node)
        area += half_area(box) if box[0] < np.inf else 0.0
    whole = half_area(_box_around(nodes))
    return 1 + area / whole if 0 < whole < np.inf else np.nan
