"""The boxes around a scene's objects, kept up to date as they change."""

from typing import Any

import numpy as np

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.bounds import EMPTY, box_of, transform_boxes
from viewer.scene.hierarchy import Hierarchy


class WorldBounds:
    def __init__(self) -> None:
        self._revision = -1
        self.boxes: Floats = np.empty((0, 2, 3))
        """Each object's world box (n, 2, 3), and room for more; empty for a group or a hidden object."""
        self.whole: Floats = EMPTY

    def __reduce__(self) -> tuple[Any, ...]:
        return WorldBounds, ()

    def updated(self, scene: Hierarchy) -> "WorldBounds":
        if scene.journal.revision == self._revision:
            return self
        with scene.journal.lock:
            changed = scene.journal.changed_since(self._revision)
            if changed is None:
                self.boxes = _world_boxes(scene, np.arange(scene.row_count))
                self.whole = read_only(box_of(self.boxes.reshape(-1, 3)))
            elif len(changed):
                self._update(scene, changed)
            self._revision = scene.journal.revision
        return self

    def _update(self, scene: Hierarchy, changed: Ints) -> None:
        if scene.row_count > len(self.boxes):
            spare = np.full((scene.row_count * 5 // 4 - len(self.boxes), 2, 3), np.nan)
            self.boxes = np.concatenate([self.boxes, spare])
        may_shrink = (self.boxes[changed] == self.whole).any()
        self.boxes[changed] = moved = _world_boxes(scene, changed)
        boxes = self.boxes if may_shrink else np.concatenate([moved, self.whole[None]])
        self.whole = read_only(box_of(boxes.reshape(-1, 3)))


def _world_boxes(scene: Hierarchy, objects: Ints) -> Floats:
    shapes, slots = scene.shapes, np.where(scene.shown[objects], scene.shape_ids[objects], -1)
    if len(objects) < len(shapes):
        local = np.array([EMPTY if slot < 0 else shapes[slot].bounds for slot in slots.tolist()]).reshape(
            -1, 2, 3
        )
    else:
        local = np.array([*(shape.bounds for shape in shapes), EMPTY])[slots]  # The last row serves -1.
    return transform_boxes(scene.world_from_object.take(objects, axis=0), local)
