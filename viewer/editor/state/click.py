"""The last click, and everything that its ray crossed."""

import numpy as np
from msgspec import Struct, structs

from viewer.editor.input.gestures import Press
from viewer.picking.anchors import anchor_of, seen_hit
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import same_topology
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape


class Click(Struct, frozen=True):
    crossings: list[Hit]
    press: Press | None
    """None for a point that no ray found in the scene as it is now."""
    index: int = 0
    snap: str | None = None
    shapes: tuple[Shape | None, ...] = ()
    """Of each crossing's object, at the time."""

    @classmethod
    def on(
        cls, scene: Scene, crossings: list[Hit], press: Press | None = None, snap: str | None = None
    ) -> "Click":
        return cls(
            crossings, press, snap=snap, shapes=tuple(scene.shape_of(hit.object_id) for hit in crossings)
        )

    @property
    def hit(self) -> Hit | None:
        return self.crossings[self.index] if self.crossings else None

    def stepped_to(self, index: int) -> "Click":
        return structs.replace(self, index=index % len(self.crossings))

    def followed(self, scene: Scene, camera: Camera) -> "Click | None":
        """The same point after the scene changed, unless it is gone, hidden, culled or cut away."""
        old = self.hit
        if old is None or not scene.hittable[old.object_id]:
            return None
        if not same_topology(self.shapes[self.index], scene.shape_of(old.object_id)):
            return None
        if _is_hidden(scene, old):
            return None
        hit = seen_hit(scene, camera, old.object_id, old.kind, old.element, anchor_of(old).weights)
        if scene.cull_backfaces and hit.front is False:
            return None
        if any(np.subtract(hit.point, section.point) @ section.normal > 0 for section in scene.sections):
            return None
        return Click.on(scene, [hit], snap=self.snap)


def _is_hidden(scene: Scene, hit: Hit) -> bool:
    mesh, hidden = scene.shape_of(hit.object_id), scene.hidden_elements(hit.object_id)
    if hidden is None or hit.element is None or not isinstance(mesh, Mesh):
        return False
    return hit.kind in ("triangle", "line", "point") and bool(
        hidden[mesh.first_element(hit.kind) + hit.element]
    )
