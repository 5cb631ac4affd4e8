"""The measuring tool: click one thing for its size, or two for the distance and angle between them."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from viewer.editor.features.background import finish_if_quick
from viewer.editor.features.readings import Readings, is_slow
from viewer.editor.input.gestures import Drag, Press
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.cached import Cached
from viewer.editor.state.click import Click
from viewer.editor.state.history import Edit, assignment
from viewer.editor.state.selection import topmost
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Pixel, Size
from viewer.picking.anchors import anchor_of
from viewer.picking.measuring.measurements import KINDS, measure
from viewer.picking.measuring.operands import point_anchors, selection_operands, with_its_cut
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Anchor, Measurement, MeasurementKind, Operand
from viewer.scene.camera import Camera
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.measuring.targets import Target
    from viewer.picking.picker import Picker
    from viewer.picking.snapping.snaps import Snap, SnapKind

_FACE_STEPS = {"thickness": (0,), "point_to_plane": (1,), "face_angle": (0, 1)}
"""The clicks of each kind that choose a face."""
_REACH = 8.0
_CLICK_PATIENCE = 0.1


class MeasureTool(Tool):
    kind: MeasurementKind = "between"
    """That picks features or whole parts. "distance" is the same with points, and the two can be mixed."""
    whole_parts = False
    anchors: tuple[Anchor, ...] = ()
    operands: tuple[Operand, ...] = ()
    _adjusted: tuple[MeasurementKind, int] | None = None
    _dragged: tuple[Anchor, ...] = ()

    @property
    def snaps(self) -> bool:
        return not (self.kind == "between" and self.whole_parts)

    @property
    def picks_features(self) -> bool:
        return self.kind == "between" and not self.whole_parts

    @property
    def snap_kinds(self) -> "frozenset[SnapKind]":
        kind, step = self._adjusted or (self.kind, len(self.anchors))
        if step in _FACE_STEPS.get(kind, ()):
            # An edge or a vertex belongs to several faces, so it cannot stand for one.
            return frozenset()
        # Of a faceted bore, only the vertices lie on the true circle.
        chosen = super().snap_kinds & {"vertex"} if kind == "circle" else super().snap_kinds
        return chosen | {"landmark"} if self._snapping.enabled else chosen

    @property
    def prompt(self) -> str:
        if self.snaps and not self.workspace.queries_ready:
            return "Preparing to measure…"
        if self.kind == "between" and self.whole_parts:
            return "Click a second part, for the gap" if self.anchors else "Click a part, for its volume"
        prompts = KINDS[self.kind].prompts
        return prompts[min(len(self.anchors), len(prompts) - 1)]

    @property
    def hint(self) -> str:
        finish = "    Enter: finish" if KINDS[self.kind].points is None else ""
        keep = "    Enter: keep this size" if self._has_size else ""
        return f"{self.prompt}{finish}{keep}    Delete: take back    Esc: start again"

    @property
    def measurements(self) -> tuple[Measurement, ...]:
        return self.workspace.scene.measurements

    @property
    def shown(self) -> tuple[Measurement, ...]:
        """Those that are kept, and then the size of the one thing that has been clicked since."""
        if not self._has_size:
            return self.measurements
        size = self._size
        return self._shown.get((self.measurements, size), lambda: (*self.measurements, size))

    def reset(self) -> bool:
        begun, self.anchors, self.operands = bool(self.anchors), (), ()
        self._shown: Cached[tuple[Measurement, ...]] = Cached()
        return begun

    def choose(self, kind: MeasurementKind, whole_parts: bool = False) -> None:
        """A first click stays where the new kind can go on from it."""
        if not {kind, self.kind} <= {"between", "distance"}:
            self.reset()
        self.kind, self.whole_parts = kind, whole_parts

    def readings(self) -> list[Reading]:
        """One for each of `shown`."""
        picker = self.workspace.picker
        return [] if picker is None else self._readings.of(picker, self.workspace.jobs, self.shown)

    @cached_property
    def _readings(self) -> Readings:
        return Readings()

    def snap(self, camera: Camera, pixel: Pixel, size: Size, picker: "Picker | None" = None) -> "Snap | None":
        from viewer.picking.snapping.snaps import snap

        assert self.workspace.picker
        reach = _REACH * self.viewport.style.scale
        return snap(
            picker or self.workspace.picker, camera, pixel, size, self.snap_kinds, reach, self._dragged
        )

    def target(self, camera: Camera, pixel: Pixel, size: Size) -> "Target | None":
        """The feature that a click would take. None where it takes a point: a landmark, or on freeform."""
        from viewer.picking.measuring.targets import target_at
        from viewer.picking.snapping.annotations import nearest_annotation

        picker, reach = self.workspace.picker, _REACH * self.viewport.style.scale
        if picker is None or nearest_annotation(picker, camera, pixel, size, reach, ()):
            return None
        target = target_at(picker, camera, pixel, size, reach)
        return None if target is None or target.feature.kind == "freeform" else target

    def click(self, press: Press) -> None:
        if not self.snaps:
            if hit := self.workspace.hit:
                self._take(anchor_of(hit), Operand("object"))
        elif self.picks_features:
            # Later clicks wait for the job. Hovering has usually found the feature, and it ends at once.
            jobs, find = self.workspace.jobs, partial(self.target, press.camera, press.pixel, press.size)
            job = jobs.start("Finding the feature", find, partial(self._click_on, press))
            finish_if_quick(jobs, job, _CLICK_PATIENCE)
        else:
            self._click_on(press, None)

    def measure_selection(self) -> None:
        """Take the selection as a click would: a surface fitted to it, or its one or two parts or groups."""
        scene, selection = self.workspace.scene, self.workspace.scene.selection
        if selection.mode == "object":
            selection = Selection.of("object", topmost(self.workspace))
        if not 1 <= len(selection.objects) <= 2:
            self.note("Select one or two parts or groups first, or faces or vertices of them")
            return
        try:
            taken = selection_operands(scene, selection)
        except ValueError as error:
            self.note(str(error))
            return
        self.choose("between", self.whole_parts)
        if len(taken) == 2:
            self.reset()
        for anchor, operand in taken:
            self._take(anchor, operand)

    def drag(self, press: Press) -> Drag | None:
        ends = [(row, end) for row, each in enumerate(self.measurements) for end in point_anchors(each)]
        points = positions_of(
            self.workspace.scene, [self.measurements[row].anchors[end] for row, end in ends]
        )
        grabbed = self.grabbed(points, press) if self.workspace.can_pick(snapping=True) else None
        return None if grabbed is None else self._slide(*ends[grabbed], press)

    def measurement_under(self, press: Press) -> int | None:
        """By the point that its label leads to, or by one of its ends."""
        readings = self.readings()[: len(self.measurements)]
        rows, points = [], []
        for row, reading in enumerate(readings):
            marks = (
                positions_of(self.workspace.scene, self.measurements[row].anchors)
                if reading.marks is None
                else reading.marks
            )
            own = [*marks, reading.label_at] if len(marks) else []
            rows += [row] * len(own)
            points += own
        grabbed = self.grabbed(points, press)
        return None if grabbed is None else rows[grabbed]

    def confirm(self) -> None:
        if self._has_size:
            self._finish("size")
        elif KINDS[self.kind].points is None and len(self.anchors) > 1:
            self._finish(self.kind)

    def delete(self) -> None:
        if self.anchors:
            self.anchors, self.operands = self.anchors[:-1], self.operands[:-1]
        elif self.measurements:
            self.remove(len(self.measurements) - 1)

    def remove(self, row: int) -> None:
        self.workspace.history.apply(self._edit("Delete measurement", row))

    def rename(self, row: int, name: str) -> None:
        if name.strip() != self.measurements[row].name:
            renamed = replace(self.measurements[row], name=name.strip())
            self.workspace.history.apply(self._edit("Rename measurement", row, renamed))

    def overlay_shapes(self) -> list[OverlayShape]:
        points = positions_of(self.workspace.scene, () if self._has_size else self.anchors)
        return [Stroke(points, "measure"), Markers(points, "measure")] if len(points) else []

    @property
    def _has_size(self) -> bool:
        return len(self.operands) == 1 and self.operands[0].kind != "point"

    @property
    def _size(self) -> Measurement:
        """A small hole is all centre to the cursor, so a centre by itself has its circle's size."""
        circles = (replace(each, kind="edge") if each.kind == "centre" else each for each in self.operands)
        return Measurement("size", self.anchors, "", tuple(circles))

    def _click_on(self, press: Press, target: "Target | None") -> None:
        if target:
            if target.operand_kind != "surface":
                self.workspace.click = Click.on(self.workspace.scene, [target.hit], snap=_word_for(target))
            self._take(*target.operand)
        elif snap := self.snapped(press):
            self._take(self._on_a_face(snap), Operand())

    def _on_a_face(self, snap: "Snap") -> Anchor:
        """For a wall's thickness, a click on the wall's cut stands for the face beside it."""
        from viewer.picking.sections.walls import face_beside

        is_in_wall = self.kind == "thickness" and snap.hit.kind == "cap"
        face = face_beside(self.workspace.scene, snap.hit) if is_in_wall else None
        return anchor_of(face) if face else snap.anchor

    def _take(self, anchor: Anchor, operand: Operand) -> None:
        if self._has_size and self._is_taken(anchor, operand):
            self._finish("size")
            return
        operand = with_its_cut(self.workspace.scene, anchor, operand)
        self.anchors, self.operands = (*self.anchors, anchor), (*self.operands, operand)
        if len(self.anchors) == KINDS[self.kind].points:
            self._finish(self.kind)

    def _is_taken(self, anchor: Anchor, operand: Operand) -> bool:
        """Whether this is the same thing again."""
        assert self.workspace.picker
        if (anchor.object_id, operand) != (self.anchors[0].object_id, replace(self.operands[0], planes=())):
            return False
        if operand.kind in ("object", "selection"):
            return True
        first, second = (
            measure(self.workspace.picker, Measurement("size", (each,), "", (operand,)))
            for each in (self.anchors[0], anchor)
        )
        return first.values == second.values

    def _finish(self, kind: MeasurementKind) -> None:
        assert self.workspace.picker
        if kind == "size":
            measurement = self._size
        elif any(each.kind != "point" for each in self.operands):
            measurement = Measurement("between", self.anchors, "", self.operands)
        else:
            measurement = Measurement("distance" if kind == "between" else kind, self.anchors)
        self.anchors, self.operands = (), ()
        # Features and paths are measured in a job, and show any problem in the list.
        if not is_slow(measurement, self.workspace.scene) and (
            problem := measure(self.workspace.picker, measurement).problem
        ):
            self.note(problem)
        else:
            self.workspace.history.apply(self._edit("Measure", len(self.measurements), measurement))

    def _slide(self, row: int, end: int, press: Press) -> Drag:
        measurement = self.measurements[row]
        anchors = list(measurement.anchors)
        self.workspace.click, self._adjusted = None, (measurement.kind, end)
        try:
            while pixel := (yield):
                self._dragged = (anchors[end],)
                if snap := self.snap(press.camera, pixel, press.size):
                    anchors[end] = replace(snap.anchor)  # A copy, to tell it from a landmark's own.
                    adjusted = replace(measurement, anchors=tuple(anchors))
                    self.workspace.history.preview(self._edit("Adjust", row, adjusted))
        finally:
            self._adjusted, self._dragged = None, ()

    def _edit(self, label: str, row: int, *measurements: Measurement) -> Edit:
        changed = (*self.measurements[:row], *measurements, *self.measurements[row + 1 :])
        return assignment(self.workspace.scene, label, "measurements", changed)


def _word_for(target: "Target") -> str:
    return "corner" if target.feature.kind == "corner" else "edge"
