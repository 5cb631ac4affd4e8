"""The boxes around a scene's objects, kept up to date as they move."""

from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import EMPTY, box_of, transform_boxes

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


class WorldBounds:
    def __init__(self) -> None:
        self._revision = -1
        self._shape_boxes: Floats = EMPTY[None]
        self.boxes: Floats = np.empty((0, 2, 3))
        """Each object's world box (n, 2, 3); empty for a group or a hidden object."""
        self.whole: Floats = EMPTY

    def updated(self, scene: "Scene") -> "WorldBounds":
        revision = scene.journal.revision
        if revision == self._revision:
            return self
        changed = scene.journal.changed_since(self._revision)
        if changed is None:
            # The last row serves the index -1.
            self._shape_boxes = np.array([*(shape.bounds for shape in scene.shapes), EMPTY])
            shapes = np.where(scene.shown, scene.shape_ids, -1)
            self.boxes = transform_boxes(scene.world_from_object, self._shape_boxes[shapes])
            self.whole = box_of(self.boxes.reshape(-1, 3))
        elif len(changed):
            shapes = np.where(scene.shown[changed], scene.shape_ids[changed], -1)
            may_shrink = (self.boxes[changed] == self.whole).any()
            moved = transform_boxes(scene.world_from_object[changed], self._shape_boxes[shapes])
            self.boxes[changed] = moved
            boxes = self.boxes if may_shrink else np.concatenate([moved, self.whole[None]])
            self.whole = box_of(boxes.reshape(-1, 3))
        self._revision = revision
        return self
