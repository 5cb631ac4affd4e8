"""The last click, and everything that its ray crossed."""

from dataclasses import dataclass, replace

import numpy as np

from viewer.editor.pointer import Press
from viewer.picking.anchors import anchor_of, seen_hit
from viewer.picking.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene


@dataclass(frozen=True)
class Click:
    crossings: list[Hit]
    press: Press | None
    """None for a spot that no ray found in the scene as it is now."""
    index: int = 0
    snap: str | None = None

    @property
    def hit(self) -> Hit | None:
        return self.crossings[self.index] if self.crossings else None

    def stepped_to(self, index: int) -> "Click":
        return replace(self, index=index % len(self.crossings))

    def followed(self, scene: Scene, camera: Camera) -> "Click | None":
        """The same spot after the scene changed, unless it is hidden, culled or cut away."""
        old = self.hit
        if old is None or not scene.shown[old.object_id]:
            return None
        hit = seen_hit(scene, camera, old.object_id, old.kind, old.element, anchor_of(old).weights)
        if scene.cull_backfaces and hit.front is False:
            return None
        if any(np.subtract(hit.point, section.point) @ section.normal > 0 for section in scene.sections):
            return None
        return Click([hit], None, snap=self.snap)
