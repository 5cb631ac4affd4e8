"""A scene as the records that kernels read: its objects, the tree over them, and its sections."""

import threading
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Ints, unit
from viewer.kernels.building import build_tree
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.placing import place_objects
from viewer.kernels.records import OBJECT, WORLD
from viewer.kernels.refitting import link_tree
from viewer.kernels.tree import WIDTH
from viewer.picking.probe import Probe
from viewer.picking.shape_table import ShapeTable
from viewer.scene.scene import Scene
from viewer.scene.section import Section

if TYPE_CHECKING:
    from viewer.picking.flat_world import FlatWorld

_FEW_MOVES = 64
_TOLERATED_GROWTH = 1.5
_FLATTENING_STEPS, _FLATTENING_STEPS_EACH = 2_000_000, 3
"""What flattening is taken to cost in a ray's steps: to start, and for each triangle."""
_MOST_FLATTENED = 16_000_000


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
        count = len(scene)
        self.shapes = (
            shapes if shapes and len(shapes.shapes) == len(scene.shapes) else ShapeTable(scene.shapes)
        )
        self.objects = aligned(count, OBJECT)
        self._record = np.zeros(1, WORLD)
        self._record[["objects", "shapes"]] = address_of(self.objects), address_of(self.shapes.records)
        self.address = address_of(self._record)

        corners = np.empty((2 * count, 3))
        self._place(scene, np.arange(count, dtype=np.int64), address_of(corners))
        self.tree = tree = build_tree(
            corners, np.arange(2 * count, dtype=np.int32).reshape(-1, 2), leaf_size=1
        )
        self.stack_size = tree.stack_size + self.shapes.stack_size + 2 * WIDTH
        self._parent_slots, waiting = np.empty(len(tree.nodes), np.int64), np.empty(self.stack_size, np.int64)
        self._record[["nodes", "order", "parent_slots", "root", "stack_size"]] = (
            *map(address_of, (tree.nodes, tree.order, self._parent_slots)),
            tree.root,
            self.stack_size,
        )
        self._record["tree_centre"][0, :3] = tree.centre
        link_tree(self.address, address_of(waiting))

        self.placements = _Placements(scene)
        self.probe = Probe(self.address, self.stack_size)
        self._area = self._record["area"]
        self._built_area, self._moves = float(self._area[0]), 0
        self._rules: tuple[tuple[Section, ...], bool] = (), False
        self._read_rules(scene)
        self._scene, self._flattening = scene, threading.Lock()
        self._excess = self._record["excess"]
        self._forget_flat()

    def quickest(self) -> "World | FlatWorld":
        """The flat world, once rays have wasted as much time in this one as it takes to make."""
        if self._excess[0] > self._patience and self._flattening.acquire(blocking=False):
            try:
                self._consider_flattening()
            finally:
                self._flattening.release()
        return self._flat or self

    def follow(self, scene: Scene, changed: Ints) -> bool:
        """Take in changes to these objects. Returns False where a new World is needed or quicker."""
        if changed.size > _FEW_MOVES + len(self.objects) // 4:
            return False
        self._moves += len(changed)
        self.placements.clear()
        self._forget_flat()
        self._read_rules(scene)
        if not self._place(scene, changed.ravel(), 0):
            return False
        return self._moves <= _FEW_MOVES or self._area[0] <= _TOLERATED_GROWTH * self._built_area

    def _forget_flat(self) -> None:
        self._flat: FlatWorld | None = None
        self.quick_probe, self.casts = self.probe, 0
        self._excess[0], self._patience = 0, float(_FLATTENING_STEPS)

    def _consider_flattening(self) -> None:
        from viewer.picking.flat_world import FlatWorld, can_flatten

        shapes = self._scene.shape_ids[: len(self.objects)][self.objects["shape"] != 0]
        triangles, matrices = int(self.shapes.triangle_counts[shapes].sum()), self._scene.world_from_object
        self._patience = _FLATTENING_STEPS + _FLATTENING_STEPS_EACH * triangles
        if self._excess[0] <= self._patience:
            return
        meshes_only = not self.shapes.records["is_sphere"][shapes].any()
        if meshes_only and 0 < triangles <= _MOST_FLATTENED and can_flatten(self.objects, matrices):
            self._flat = FlatWorld(self._record, self.objects, matrices, triangles, self.stack_size)
            self.quick_probe = self._flat.probe
        self._patience = np.inf

    def _place(self, scene: Scene, numbers: Ints, boxes: int) -> bool:
        columns = scene.world_from_object, scene.shape_ids, scene.shown
        return place_objects(self.address, numbers, *columns, boxes)

    def _read_rules(self, scene: Scene) -> None:
        rules = scene.sections, scene.cull_backfaces
        if rules != self._rules:
            self._rules = rules
            for row, section in enumerate(scene.sections):
                self._record["sections"][0, row, :, :3] = section.point, unit(section.normal)
            self._record[["section_count", "cull_backfaces"]] = len(scene.sections), scene.cull_backfaces
