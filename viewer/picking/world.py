"""A scene as the records that kernels read: its objects, the tree over them, and its sections."""

import numpy as np

from viewer.geometry.arrays import Ints, unit
from viewer.kernels.building import build_box_tree
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.placing import place_objects
from viewer.kernels.records import OBJECT, WORLD
from viewer.kernels.refitting import link_tree
from viewer.kernels.tree import WIDTH
from viewer.picking.probe import Probe
from viewer.picking.shape_table import ShapeTable
from viewer.picking.shortcut import Shortcut
from viewer.scene.scene import Scene
from viewer.scene.section import Section

_FEW_MOVES = 64
_TOLERATED_GROWTH = 1.5


class _Placements(dict[int, bytes]):
    """The world matrices of objects that were hit, as bytes that hits can keep."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def __missing__(self, number: int) -> bytes:
        placement = self[number] = self._scene.world_from_object[number].tobytes()
        return placement


class World:
    """It keeps alive every array whose address it holds, so hold it for as long as a kernel runs."""

    def __init__(self, scene: Scene, shapes: ShapeTable | None) -> None:
        self.scene, count = scene, len(scene)
        self.shapes = (
            shapes if shapes and len(shapes.shapes) == len(scene.shapes) else ShapeTable(scene.shapes)
        )
        self.objects = aligned(count, OBJECT)
        self.record = np.zeros(1, WORLD)
        self.record[["objects", "shapes"]] = address_of(self.objects), address_of(self.shapes.records)
        self.address = address_of(self.record)

        corners = np.empty((2 * count, 3))
        self._place(np.arange(count, dtype=np.int64), address_of(corners))
        self.tree = tree = build_box_tree(corners)
        self.stack_size = tree.stack_size + self.shapes.stack_size + 2 * WIDTH
        self._parent_slots, waiting = np.empty(len(tree.nodes), np.int64), np.empty(self.stack_size, np.int64)
        self.record[["nodes", "order", "parent_slots", "root", "stack_size"]] = (
            *map(address_of, (tree.nodes, tree.order, self._parent_slots)),
            tree.root,
            self.stack_size,
        )
        self.record["tree_centre"][0, :3] = tree.centre
        link_tree(self.address, address_of(waiting))

        self.placements = _Placements(scene)
        self.probe = Probe(self.address, self.stack_size)
        self.shortcut = Shortcut(self.probe)
        self._area, self.excess = self.record["area"], self.record["excess"]
        self._built_area, self._moves = float(self._area[0]), 0
        self._rules: tuple[tuple[Section, ...], bool] = (), False
        self._read_rules()

    def follow(self, changed: Ints) -> bool:
        """Take in changes to these objects. Returns False where a new World is needed or quicker."""
        if changed.size > _FEW_MOVES + len(self.objects) // 4:
            return False
        self._moves += len(changed)
        self.placements.clear()
        self._read_rules()
        if not self._place(changed.ravel(), 0):
            return False
        self.excess[0], self.shortcut = 0, Shortcut(self.probe)
        return self._moves <= _FEW_MOVES or self._area[0] <= _TOLERATED_GROWTH * self._built_area

    def _place(self, numbers: Ints, boxes: int) -> bool:
        columns = self.scene.world_from_object, self.scene.shape_ids, self.scene.shown
        return place_objects(self.address, numbers, *columns, boxes)

    def _read_rules(self) -> None:
        rules = sections, culls = self.scene.sections, self.scene.cull_backfaces
        if rules != self._rules:
            self._rules = rules
            for row, section in enumerate(sections):
                self.record["sections"][0, row, :, :3] = section.point, unit(section.normal)
            self.record[["section_count", "cull_backfaces"]] = len(sections), culls
