"""One tree over the triangles of all objects, for many rays in a scene whose own trees serve them badly.

That is where objects overlap, or triangles are long and slanting. A ray is still carried into the object of
each leaf and meets the same triangle test there, so no digit of a hit changes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer import progress
from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.building import build_box_tree
from viewer.kernels.flattening import CORNER_BYTES, box_leaves, list_leaves
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import FLAT_LEAF, OBJECT, SHAPE
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import EMPTY, WIDTH, Tree, leaf_of
from viewer.kernels.workers import share
from viewer.picking.probe import Probe
from viewer.picking.world import World

_CHUNK = 1 << 14
_FINEST = 2.5
"""A leaf gets at most this many boxes for each time that its triangles' area goes into its box's."""
_MOST_CUTS = 64
_FEWEST_SPARE_BOXES, _MOST_SPARE_BOXES = 1 << 18, 1 << 21


class FlatWorld:
    """To the kernels it is a world of one more object, alone in it, whose leaves name their true objects."""

    def __init__(self, world: World, used: Ints, triangles: int) -> None:
        record, objects, count = world.record, world.objects, len(world.objects)
        self._shapes, leaves = world.shapes, np.empty(triangles, FLAT_LEAF)
        self._objects, waiting = aligned(count + 1, OBJECT), np.empty(world.stack_size, np.int32)
        self._objects[:count] = objects
        listed = list_leaves(address_of(self._objects), used, address_of(leaves), address_of(waiting))
        self._leaves = leaves[:listed]
        self._tree = tree = _tree_over(self._objects, world.scene.world_from_object, self._leaves)

        self._source, self._shape = np.zeros(1, SOURCE), np.zeros(1, SHAPE)
        self._source[["nodes", "order", "root"]] = address_of(tree.nodes), address_of(leaves), tree.root
        self._source["centre"][0, :3] = tree.centre
        self._shape["source"] = address_of(self._source)
        whole = record["centre"][0], record["radius"][0], True, -1, address_of(self._shape), 0, np.eye(3, 4)
        self._objects[count] = whole

        self._record, self._order = record.copy(), np.array([count], np.int32)
        self._record[["objects", "order"]] = address_of(self._objects), address_of(self._order)
        self.stack_size = tree.stack_size + 3 * WIDTH
        self._record[["first_child", "is_flat", "stack_size"]] = leaf_of.py_func(0, 1), True, self.stack_size
        self.address = address_of(self._record)
        self.probe = Probe(self.address, self.stack_size)


def _tree_over(objects: NDArray[Any], matrices: Floats, leaves: NDArray[Any]) -> Tree:
    corners, areas = _boxes(objects, matrices, leaves, np.ones(len(leaves), np.int64))
    if ((counts := _box_counts(*areas.T)) > 1).any():
        corners = _boxes(objects, matrices, leaves, counts)[0]
    tree = build_box_tree(corners)
    # Its leaves name boxes, and are made to name the words of their FLAT_LEAF. Unused nodes hold anything.
    words = FLAT_LEAF.itemsize // 4 * np.arange(len(leaves), dtype=np.int32)
    named = leaf_of.py_func(words, leaves["count"]).repeat(counts).take(tree.order, mode="clip")
    children = tree.nodes["children"]
    if len(named):
        np.copyto(children, named.take(~children >> 3, mode="clip"), where=children < EMPTY)
    return tree


def _boxes(
    objects: NDArray[Any], matrices: Floats, leaves: NDArray[Any], counts: Ints
) -> tuple[Floats, Floats]:
    """The corners of each leaf's `counts` boxes, and its two areas."""
    ends = np.concatenate([[0], np.cumsum(counts)])
    corners, areas = np.empty((2 * ends[-1], 3)), np.empty((len(leaves), 2))

    def work(numbers: Iterator[int]) -> None:
        room = aligned(CORNER_BYTES, np.uint8)
        for number in numbers:
            run = slice(number * _CHUNK, (number + 1) * _CHUNK)
            given = address_of(objects), matrices, address_of(leaves[run])
            written = map(address_of, (ends[1:][run], corners, areas[run], room))
            box_leaves(*given, len(leaves[run]), *written)

    share(-(-len(leaves) // _CHUNK), work, lambda _: progress.report("Casting rays"))
    return corners, areas


def _box_counts(areas: Floats, triangle_areas: Floats) -> Ints:
    """k boxes have a kth of the area of one, so a budget is best shared by the square roots of the areas."""
    with np.errstate(all="ignore"):
        useful = np.fmin(_FINEST * areas / triangle_areas, _MOST_CUTS)
        weights = np.sqrt(areas, where=useful >= 2, out=np.zeros(len(areas)))
        budget = np.clip(len(areas), _FEWEST_SPARE_BOXES, _MOST_SPARE_BOXES)
        return np.fmax(np.fmin(1 + weights * (budget / weights.sum()), useful), 1).astype(np.int64)
