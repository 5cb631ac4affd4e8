"""Keeping the TLAS right as objects move or arrive, without building it again.

A move refits the boxes above the object. A new object is inserted where it adds the least surface area
(Goldsmith and Salmon 1987, "Automatic Creation of Object Hierarchies for Ray Tracing").
"""

import math

import numpy as np

from viewer.kernels.bvh.boxes import Box, half_area, no_box, node_box, outward_box, read_slot, write_slot
from viewer.kernels.bvh.nodes import EMPTY, NODE_BYTES, WIDTH, leaf_of, leaf_range
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import convert, make_vector, minimum
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, TLAS, Instance, Tlas

_LARGEST = 1e36


SPARE_DEPTH = 16
"""Levels that insertions may add. More put off the next build, and lengthen the rays' stacks."""


@standalone
def link_tlas(tlas_address: Address, waiting: Address) -> None:
    """Note each object's and each node's slot in a new TLAS. `waiting` is room for a stack of int64 pairs."""
    tlas, stack = record(tlas_address, TLAS, 0), pointer(waiting, np.int64)
    stack[0], stack[1], top, objects, tlas.area = tlas.root, 1, 2, 0, 0.0
    last_leaf: Int = EMPTY
    while top:
        top -= 2
        node, depth = stack[top], stack[top + 1]
        tlas.max_depth = max(tlas.max_depth, depth + SPARE_DEPTH)
        for slot in range(WIDTH):
            box, child = read_slot(tlas.nodes + node * NODE_BYTES, slot)
            if child >= 0:
                pointer(tlas.parent_slots, np.int64)[child] = WIDTH * node + slot
                stack[top], stack[top + 1], top = child, depth + 1, top + 2
                tlas.area += half_area(box)
            elif child != EMPTY:
                _instance_of(tlas, child).slot = WIDTH * node + slot
                objects, last_leaf = objects + 1, child
    tlas.first_child = tlas.root if objects > 1 else last_leaf
    _enclose(tlas)


@standalone
def insert_instances(tlas_address: Address, numbers: Address, count: Int) -> bool:
    """Give a slot to each of `count` objects that can be hit and has none. Returns whether all found one.

    The caller has left room for a node and an entry of `order` for each, and then refits their slots.
    """
    tlas = record(tlas_address, TLAS, 0)
    for row in range(count):
        number = pointer(numbers, np.int64)[row]
        instance = record(tlas.instances, INSTANCE, number)
        if instance.slot >= 0 or not instance.is_hittable:
            continue
        centre = load(instance.centre, 0, 4) - load(tlas.bvh_centre, 0, 4)
        if tlas.first_child < 0 or not magnitude(centre) + instance.radius < _LARGEST:
            return False
        reach = make_vector((instance.radius, instance.radius, instance.radius, 0.0))
        box = outward_box(centre - reach, centre + reach)
        slot = _free_slot(tlas, box)
        if slot < 0:
            return False
        pointer(tlas.order, np.int32)[tlas.order_count] = number
        write_slot(tlas.nodes + slot // WIDTH * NODE_BYTES, slot % WIDTH, box, leaf_of(tlas.order_count, 1))
        instance.slot, tlas.order_count = slot, tlas.order_count + 1
    return True


@inlined
def _free_slot(tlas: Tlas, box: Box) -> Int:
    """Descend to where a box adds the least area, and make room there. -1 if that lies too deep."""
    node = tlas.root
    for _ in range(tlas.max_depth - 1):
        address, free, best, least = tlas.nodes + node * NODE_BYTES, -1, 0, np.inf
        for slot in range(WIDTH):
            held, child = read_slot(address, slot)
            added = half_area(minimum(held, box)) - (half_area(held) if child >= 0 else 0.0)
            if child == EMPTY:
                free = slot
            elif added < least:
                best, least = slot, added
        held, child = read_slot(address, best)
        if free >= 0 and (child < 0 or least > 0):
            return WIDTH * node + free
        if child < 0:
            return _split_leaf(tlas, WIDTH * node + best, held, child)
        node = child
    return -1


@inlined
def _split_leaf(tlas: Tlas, slot: Int, box: Box, leaf: Int) -> Int:
    """Move a leaf into a new node in its place, and return a free slot of that node."""
    node, tlas.node_count = tlas.node_count, tlas.node_count + 1
    for each in range(WIDTH):
        write_slot(tlas.nodes + node * NODE_BYTES, each, no_box(), EMPTY)
    write_slot(tlas.nodes + node * NODE_BYTES, 0, box, leaf)
    write_slot(tlas.nodes + slot // WIDTH * NODE_BYTES, slot % WIDTH, box, node)
    _instance_of(tlas, leaf).slot, pointer(tlas.parent_slots, np.int64)[node] = WIDTH * node, slot
    tlas.area += half_area(box)
    return WIDTH * node + 1


@inlined
def _instance_of(tlas: Tlas, leaf: Int) -> Instance:
    return record(tlas.instances, INSTANCE, pointer(tlas.order, np.int32)[leaf_range(leaf)[0]])


@inlined
def refit(tlas: Tlas, slot: Int, low: Vec3, high: Vec3) -> bool:
    """Give an object's slot a new box, and fit the boxes above it. Returns whether that could be done."""
    centre = load(tlas.bvh_centre, 0, 4)
    if slot < 0 or not magnitude(low - centre) + magnitude(high - centre) < _LARGEST:
        return False
    box = outward_box(low - centre, high - centre)
    while True:
        node = slot // WIDTH
        before, child = read_slot(tlas.nodes + node * NODE_BYTES, slot % WIDTH)
        write_slot(tlas.nodes + node * NODE_BYTES, slot % WIDTH, box, child)
        if child >= 0:
            tlas.area += half_area(box) - half_area(before)
        if node == tlas.root:
            _enclose(tlas)
            return True
        box, slot = node_box(tlas.nodes, node), pointer(tlas.parent_slots, np.int64)[node]


@inlined
def node_extent(nodes: Address, node: Int) -> tuple[Vec3, Vec3]:
    """The middle and the half size of the box around a node's slots. The middle is NaN if it has none."""
    box = convert(node_box(nodes, node), np.float64)
    low, high = make_vector((box[0], box[1], box[2], 0.0)), make_vector((-box[4], -box[5], -box[6], 0.0))
    return (low + high) * 0.5, (high - low) * 0.5


@inlined
def _enclose(tlas: Tlas) -> None:
    middle, half_size = node_extent(tlas.nodes, tlas.root)
    store(tlas.centre, 0, middle + load(tlas.bvh_centre, 0, 4))
    tlas.radius = math.sqrt(dot(half_size, half_size))
