"""The scene as it was last drawn. A script may have changed it again by the time that a click arrives."""

from dataclasses import dataclass

from viewer.editor.input.gestures import Press
from viewer.editor.state.click import Click
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import same_topology

_MOST_OBJECTS = 5000
"""A copy of more would cost each frame over a millisecond."""


@dataclass(frozen=True)
class DrawnScene:
    live: Scene
    revision: int
    copy: Scene

    @classmethod
    def of(cls, scene: Scene, last: "DrawnScene | None") -> "DrawnScene | None":
        with scene.lock:
            if last and last.live is scene and last.revision == scene.journal.revision:
                return last
            return (
                cls(scene, scene.journal.revision, scene.copy()) if scene.row_count <= _MOST_OBJECTS else None
            )

    def click(self, scene: Scene, press: Press) -> Click | None:
        """None where the scene itself can answer, or must, as its objects are other ones."""
        from viewer.picking.picker import Picker

        if scene is not self.live or not scene.journal.reloaded_at <= self.revision < scene.journal.revision:
            return None
        hits = Picker(self.copy).pick_all(press.camera, press.pixel, press.size)
        drawn, now = self.copy.shape_of, scene.shape_of
        if all(same_topology(drawn(hit.object_id), now(hit.object_id)) for hit in hits):
            return Click.on(self.copy, hits, press)
        return None
