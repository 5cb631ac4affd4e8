"""The scene as it was last drawn. A script may have changed it again by the time that a click arrives."""

from typing import TYPE_CHECKING

from msgspec import Struct, structs

from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import same_topology

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


class DrawnScene(Struct, frozen=True):
    live: Scene
    revision: int
    copy: Scene
    """It shares the shapes, and so their BVHs."""
    camera: Camera | None = None
    """The one it was drawn with, where the viewport's may no longer be that."""

    @classmethod
    def of(cls, scene: Scene, last: "DrawnScene | None") -> "DrawnScene":
        with scene.lock:
            if last and last.live is scene and last.revision == scene.journal.revision:
                return structs.replace(last, camera=None)
            return cls(scene, scene.journal.revision, scene.copy())

    def seen_through(self, camera: Camera) -> "DrawnScene":
        return self if self.camera else structs.replace(self, camera=camera)

    def picker_unless_current(self, scene: Scene) -> "Picker | None":
        """None where the scene itself can answer, or must, as its objects are other ones."""
        from viewer.picking.picker import Picker

        if scene is self.live and scene.journal.reloaded_at <= self.revision < scene.journal.revision:
            return Picker(self.copy)
        return None

    def carries_over(self, hit: Hit) -> bool:
        """Whether the element that was hit is one of the live scene too."""
        return same_topology(self.copy.shape_of(hit.object_id), self.live.shape_of(hit.object_id))
