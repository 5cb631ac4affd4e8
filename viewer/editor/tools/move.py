"""Moving, rotating and scaling the selected objects."""

from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from viewer.editor.input.gestures import Press
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke, arc
from viewer.editor.state.cached import Cached
from viewer.editor.state.history import placement
from viewer.editor.state.selection import topmost
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Floats, Ints, in_blocks, unit
from viewer.geometry.bounds import is_empty
from viewer.geometry.transforms import IDENTITY, about, rotation, scaling, translation
from viewer.picking.elements.selections import selection_bounds
from viewer.picking.hits.hit import Hit
from viewer.scene.selection import Selection

Operation: TypeAlias = Literal["move", "rotate", "scale"]
AxisSource: TypeAlias = Literal["x", "y", "z", "normal", "line"]


class _Start(Struct, frozen=True):
    """The objects as they were when a drag began."""

    objects: Ints
    parent_from_object: Floats
    parent_rows: Ints
    """Each one's row in the next two, which hold each parent once."""
    world_from_parent: Floats
    parent_from_world: Floats
    """Its linear part."""
    centre: Floats


class MoveTool(Tool):
    operation: Operation = "move"
    axis_source: AxisSource = "y"
    axis_hits: tuple[Hit, ...] = ()
    _start: _Start | None = None

    @property
    def snaps(self) -> bool:
        """Whether clicks set the axis of rotation, in place of selecting."""
        picked_axis = self.operation == "rotate" and self.axis_source in ("normal", "line")
        return picked_axis and self.centre() is not None

    @property
    def hint(self) -> str:
        if self.snaps:
            what = "a face for its normal" if self.axis_source == "normal" else "two points on the axis"
            return f"Click {what}, then set the angle"
        return f"Click: select    Drag a handle: {self.operation}    With Ctrl: in steps    Esc: cancel"

    @property
    def in_progress(self) -> bool:
        return self._start is not None and self.workspace.history.previewed is not None

    def reset(self) -> bool:
        begun, self.axis_hits = bool(self.axis_hits), ()
        self.dragging = False
        """Whether a handle of the gizmo is held."""
        self.degrees = 0.0
        self._centre: Cached[Floats | None] = Cached()
        return begun

    def centre(self) -> Floats | None:
        """The middle of the selected objects: where it was at the start, during a drag."""
        return self._start.centre if self._start and self.in_progress else self.centre_now()

    def centre_now(self) -> Floats | None:
        scene, selection = self.workspace.scene, self.workspace.scene.selection

        def compute() -> Floats | None:
            if scene.joints and len(tops := topmost(self.workspace)) == 1 and tops[0] in scene.joints:
                return scene.world_from_object[tops[0], :3, 3].copy()  # A joint turns about itself.
            box = selection_bounds(scene, Selection.of("object", selection.objects))
            return None if is_empty(box) else box.mean(axis=0)

        return self._centre.get((scene.journal.revision, selection), compute)

    def axis(self) -> tuple[Floats, Floats] | None:
        """A point on the axis of rotation and its direction, once enough is picked."""
        hits, centre = self.axis_hits, self.centre()
        if self.axis_source == "normal":
            return (
                (np.array(hits[-1].point), unit(hits[-1].normal))
                if hits and hits[-1].normal is not None
                else None
            )
        if self.axis_source == "line":
            return (
                (np.array(hits[0].point), unit(np.subtract(hits[1].point, hits[0].point)))
                if hits[1:]
                else None
            )
        return None if centre is None else (centre, np.eye(3)["xyz".index(self.axis_source)])

    def click(self, press: Press) -> None:
        if not self.snaps:
            super().click(press)
        elif hit := self.snapped_hit(press):
            first = self.axis_hits if len(self.axis_hits) == 1 and self.axis_source == "line" else ()
            if first and np.array_equal(first[0].point, hit.point):
                self.note("The two points of an axis must differ")
            else:
                self.axis_hits = (*first, hit)

    def preview_move(self, offset: ArrayLike) -> None:
        self._preview("Move", translation(offset))

    def preview_rotation(self, degrees: float, direction: ArrayLike | None = None) -> None:
        """Turn about the chosen axis, or about `direction` through the centre."""
        centre = self.centre()
        axis = self.axis() if direction is None or centre is None else (centre, direction)
        if axis:
            self.degrees = degrees
            self._preview("Rotate", about(axis[0], rotation(axis[1], degrees)))

    def preview_scale(self, factors: ArrayLike) -> None:
        if (centre := self.centre()) is not None and np.all(factors):
            self._preview("Scale", about(centre, scaling(factors)))

    def apply_typed(self, numbers: list[float]) -> None:
        """An offset (x, y, z), an angle, or factors (x, y, z, all), as one edit."""
        self.workspace.history.commit()
        if self.operation == "move":
            self.preview_move(numbers)
        elif self.operation == "rotate":
            self.preview_rotation(numbers[0])
        elif all(numbers):
            self.preview_scale(np.multiply(numbers[:3], numbers[3]))
        else:
            self.note("A scale of 0 would flatten the object for good")
        self.workspace.history.commit()

    def overlay_shapes(self) -> list[OverlayShape]:
        overlay_shapes: list[OverlayShape] = [Markers([hit.point for hit in self.axis_hits], "section")]
        if self.operation == "rotate" and not self.dragging and (axis := self.axis()):
            point, direction = axis
            reach = float(self.viewport.camera.height_at(self.viewport.camera.distance))
            overlay_shapes.append(
                Stroke(point + np.outer([-0.35, 0.35], reach * direction), "section", arrow=True)
            )
            if self.in_progress:
                turn = arc(point + 0.25 * reach * direction, direction, 0.06 * reach, self.degrees)
                label = Markers(turn[-1:], "section", "none", [f"{self.degrees:g}°"])
                overlay_shapes += [Stroke(turn, "section", width=2, arrow=True), label]
        return overlay_shapes

    def _preview(self, label: str, change: Floats) -> None:
        """Apply `change`, given in the world, to the objects as they were at the start."""
        start = self._start = self._start if self.in_progress else self._begin()
        if start is None or not np.isfinite(change).all():
            return
        # Only the difference passes through the parent's frame, so that no change leaves no rounding.
        in_parent = start.parent_from_world @ ((change - IDENTITY) @ start.world_from_parent)[:, :3]
        moved = start.parent_from_object.copy()
        for block in in_blocks(len(moved)):
            moved[block, :3] += in_parent[start.parent_rows[block]] @ moved[block]
        self.workspace.history.preview(placement(self.workspace.scene, label, start.objects, moved))

    def _begin(self) -> _Start | None:
        scene, centre = self.workspace.scene, self.centre()
        if centre is None:
            return None
        objects = topmost(self.workspace)
        parents, among = np.unique(scene.parents[objects], return_inverse=True)
        world_from_parent = np.where(parents[:, None, None] < 0, IDENTITY, scene.world_from_object[parents])
        inverses = np.linalg.pinv(world_from_parent[:, :3, :3])
        # Without the objects' own animation, which an edit lies on top of.
        unposed = scene.parent_from_object[objects]
        return _Start(objects, unposed, among, world_from_parent, inverses, centre)
