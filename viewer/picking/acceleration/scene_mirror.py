"""The picker's own copy of a scene, which stands still while queries run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.picking.hits.surface_points import HitObject
from viewer.scene.scene import Scene

_SPARE_ROWS = 64
"""Room for added objects is this, and a quarter of the rest. More puts off the next build, at its memory."""


class SceneMirror(dict[int, HitObject]):
    """Make and update it under the scene's lock. By number, it gives an object as its hits keep it."""

    def __init__(self, scene: Scene) -> None:
        self.count = count = scene.row_count
        self.capacity = count + count // 4 + _SPARE_ROWS
        self.world_from_object: Floats = np.empty((self.capacity, 4, 4))
        self.shape_ids: Ints = np.full(self.capacity, -1, np.int32)
        self.hittable: Bools = np.zeros(self.capacity, bool)
        self.shapes: NDArray[Any] = np.empty(len(scene.shapes) + self.capacity - count, object)
        self.shapes[: len(scene.shapes)] = np.fromiter(scene.shapes, object, len(scene.shapes))
        self.shape_count = len(scene.shapes)
        self._copy_rows(scene, slice(0, count))

    def has_room_for(self, scene: Scene) -> bool:
        return scene.row_count <= self.capacity and len(scene.shapes) <= len(self.shapes)

    def take_in(self, scene: Scene, changed: Ints, reshaped: Ints) -> list[int]:
        """Returns the slots that may hold another shape."""
        slots = []
        if len(reshaped):
            before, after = self.shape_ids[reshaped].tolist(), scene.shape_ids[reshaped].tolist()
            slots = sorted({*before, *after, *range(self.shape_count, len(scene.shapes))} - {-1})
            for slot in slots:
                self.shapes[slot] = scene.shapes[slot]
            self.count, self.shape_count = scene.row_count, len(scene.shapes)
        self._copy_rows(scene, changed.item() if changed.size == 1 else changed)
        self.clear()
        return slots

    def __missing__(self, number: int) -> HitObject:
        matrix, shape = self.world_from_object[number].tobytes(), self.shapes[self.shape_ids[number]]
        found = self[number] = matrix, shape, self.naming, self.instances
        return found

    def _copy_rows(self, scene: Scene, rows: Ints | slice | int) -> None:
        self.world_from_object[rows] = scene.world_from_object[rows]
        self.shape_ids[rows], self.hittable[rows] = scene.shape_ids[rows], scene.hittable[rows]
        self.naming, self.instances = scene.naming, scene.instances
        self.rules = scene.sections, scene.cull_backfaces
