"""Collecting the points of a measurement."""

from dataclasses import replace
from typing import TYPE_CHECKING

from viewer.editor.input.gestures import Drag, Press
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.editor.state.cached import Cached
from viewer.editor.state.history import Edit, assignment
from viewer.editor.tools.tool import Tool
from viewer.picking.anchors import anchor_of
from viewer.picking.measuring.measurements import KINDS, Reading, measure
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Anchor, Measurement, MeasurementKind

if TYPE_CHECKING:
    from viewer.picking.snapping.snaps import SnapKind

_FACE_STEPS = {"thickness": (0,), "point_to_plane": (1,), "face_angle": (0, 1)}
"""The clicks of each kind that choose a face."""


class MeasureTool(Tool):
    kind: MeasurementKind = "distance"
    anchors: tuple[Anchor, ...] = ()
    _adjusted: tuple[MeasurementKind, int] | None = None

    @property
    def snaps(self) -> bool:
        return True

    @property
    def snap_kinds(self) -> "frozenset[SnapKind]":
        kind, step = self._adjusted or (self.kind, len(self.anchors))
        if step in _FACE_STEPS.get(kind, ()):
            # An edge or a vertex belongs to several faces, so it cannot stand for one.
            return super().snap_kinds & {"centre"}
        # Of a faceted bore, only the vertices lie on the true circle.
        return super().snap_kinds & {"vertex"} if kind == "circle" else super().snap_kinds

    @property
    def prompt(self) -> str:
        prompts = KINDS[self.kind].prompts
        return prompts[min(len(self.anchors), len(prompts) - 1)]

    @property
    def hint(self) -> str:
        finish = "    Enter: finish" if KINDS[self.kind].points is None else ""
        return f"{self.prompt}{finish}    Delete: take back    Esc: start again"

    @property
    def measurements(self) -> tuple[Measurement, ...]:
        return self.workspace.scene.measurements

    def reset(self) -> bool:
        begun, self.anchors = bool(self.anchors), ()
        self._readings: Cached[list[Reading]] = Cached()
        return begun

    def readings(self) -> list[Reading]:
        picker, scene = self.workspace.picker, self.workspace.scene
        if picker is None:
            return []
        key = (scene.journal.revision, scene.measurements)
        return self._readings.get(key, lambda: [measure(picker, each) for each in scene.measurements])

    def click(self, press: Press) -> None:
        if hit := self.snapped_hit(press):
            self.anchors += (anchor_of(hit),)
            if len(self.anchors) == KINDS[self.kind].points:
                self._finish()

    def drag(self, press: Press) -> Drag | None:
        ends = [(row, end) for row, each in enumerate(self.measurements) for end in range(len(each.anchors))]
        points = positions_of(
            self.workspace.scene, [self.measurements[row].anchors[end] for row, end in ends]
        )
        grabbed = self.grabbed(points, press) if self.workspace.can_pick(snapping=True) else None
        return None if grabbed is None else self._slide(*ends[grabbed], press)

    def confirm(self) -> None:
        if KINDS[self.kind].points is None and len(self.anchors) > 1:
            self._finish()

    def delete(self) -> None:
        if self.anchors:
            self.anchors = self.anchors[:-1]
        elif self.measurements:
            self.remove(len(self.measurements) - 1)

    def remove(self, row: int) -> None:
        self.workspace.history.apply(self._edit("Delete measurement", row))

    def overlay_shapes(self) -> list[OverlayShape]:
        points = positions_of(self.workspace.scene, self.anchors)
        return [Stroke(points, "measure"), Markers(points, "measure")] if self.anchors else []

    def _finish(self) -> None:
        assert self.workspace.picker
        measurement, self.anchors = Measurement(self.kind, self.anchors), ()
        if problem := measure(self.workspace.picker, measurement).problem:
            self.note(problem)
        else:
            self.workspace.history.apply(self._edit("Measure", len(self.measurements), measurement))

    def _slide(self, row: int, end: int, press: Press) -> Drag:
        measurement = self.measurements[row]
        anchors = list(measurement.anchors)
        self.workspace.click, self._adjusted = None, (measurement.kind, end)
        try:
            while pixel := (yield):
                if snap := self.snap(press.camera, pixel, press.size):
                    anchors[end] = anchor_of(snap.hit)
                    adjusted = replace(measurement, anchors=tuple(anchors))
                    self.workspace.history.preview(self._edit("Adjust", row, adjusted))
        finally:
            self._adjusted = None

    def _edit(self, label: str, row: int, *measurements: Measurement) -> Edit:
        changed = (*self.measurements[:row], *measurements, *self.measurements[row + 1 :])
        return assignment(self.workspace.scene, label, "measurements", changed)
