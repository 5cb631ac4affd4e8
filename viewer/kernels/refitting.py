"""Keeping the tree of objects right when one of them moves, without building it again."""

import math
from typing import Any

import numpy as np

from viewer.kernels.boxes import no_box, outward_box, read_slot, write_slot
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.lane_functions import convert, lanes
from viewer.kernels.lanes import minimum
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import OBJECT, WORLD
from viewer.kernels.tree import EMPTY, NODE_BYTES, WIDTH, leaf_range
from viewer.kernels.vectors import dot, magnitude

_LARGEST = 1e36


@compiled
def link_tree(world_address: int, waiting: int) -> None:
    """Note each object's and each node's slot in a new tree. `waiting` is room for a stack of int64."""
    world, nodes = record(world_address, WORLD, 0), pointer(waiting, np.int64)
    nodes[0], count, objects, last_leaf, world.area = world.root, 1, 0, EMPTY, 0.0
    while count:
        count -= 1
        node = nodes[count]
        for lane in range(WIDTH):
            box, child = read_slot(world.nodes + node * NODE_BYTES, lane)
            if child >= 0:
                pointer(world.parent_slots, np.int64)[child] = WIDTH * node + lane
                nodes[count], count = child, count + 1
                world.area += _area(box)
            elif child != EMPTY:
                number = pointer(world.order, np.int32)[leaf_range(child)[0]]
                record(world.objects, OBJECT, number).slot = WIDTH * node + lane
                objects, last_leaf = objects + 1, child
    world.first_child = world.root if objects > 1 else last_leaf
    _enclose(world)


@inlined
def refit(world: Any, slot: int, low: Any, high: Any) -> bool:
    """Give an object's slot a new box, and fit the boxes above it. Returns whether that could be done."""
    centre = load(world.tree_centre, 0, 4)
    if slot < 0 or not magnitude(low - centre) + magnitude(high - centre) < _LARGEST:
        return False
    box = outward_box(low - centre, high - centre)
    while True:
        node = slot // WIDTH
        before, child = read_slot(world.nodes + node * NODE_BYTES, slot % WIDTH)
        write_slot(world.nodes + node * NODE_BYTES, slot % WIDTH, box, child)
        if child >= 0:
            world.area += _area(box) - _area(before)
        if node == world.root:
            _enclose(world)
            return True
        box, slot = _node_box(world.nodes, node), pointer(world.parent_slots, np.int64)[node]


@inlined
def node_extent(nodes: int, node: int) -> tuple[Any, Any]:
    """The middle and the half size of the box around a node's slots. The middle is NaN if it has none."""
    box = convert(_node_box(nodes, node), np.float64)
    low, high = lanes((box[0], box[1], box[2], 0.0)), lanes((-box[4], -box[5], -box[6], 0.0))
    return (low + high) * 0.5, (high - low) * 0.5


@inlined
def _node_box(nodes: int, node: int) -> Any:
    box = no_box()
    for lane in range(WIDTH):
        box = minimum(box, read_slot(nodes + node * NODE_BYTES, lane)[0])
    return box


@inlined
def _enclose(world: Any) -> None:
    middle, half_size = node_extent(world.nodes, world.root)
    store(world.centre, 0, middle + load(world.tree_centre, 0, 4))
    world.radius = math.sqrt(dot(half_size, half_size))


@inlined
def _area(box: Any) -> float:
    x, y, z = np.float64(box[0] + box[4]), np.float64(box[1] + box[5]), np.float64(box[2] + box[6])
    return x * y + y * z + z * x
