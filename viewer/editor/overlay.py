"""Turns the editor's state into the marks that are drawn over the scene."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.cached import Cached
from viewer.editor.editor import Editor
from viewer.editor.marks import Glyph, Mark, Spots, Stroke
from viewer.editor.result_marks import explanation_marks, hit_marks, measurement_marks
from viewer.editor.selecting import selection_at
from viewer.geometry.arrays import Bools, Floats
from viewer.picking.hit import Hit
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation
    from viewer.picking.snapping import Snap

_NOTHING = Selection()
_MOST_CROSSINGS = 100
_SNAP_GLYPHS: dict[str, Glyph] = {
    "vertex": "square",
    "midpoint": "triangle",
    "edge": "diamond",
    "centre": "ring",
}


@dataclass(frozen=True)
class Hover:
    hit: Hit | None = None
    selection: Selection = _NOTHING
    snap: "Snap | None" = None


class Overlay:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._hover: Cached[Hover] = Cached()
        self._highlight = _NOTHING
        self._explanation: Cached[Explanation] = Cached()
        self._measured: Cached[list[Mark]] = Cached()
        self._hidden: Cached[Bools] = Cached()

    def hover(self) -> Hover:
        editor, pointer = self._editor, self._editor.pointer
        at_rest = (
            not (pointer.dragging or editor.tools.move.dragging) and time.monotonic() > pointer.wheel_rests_at
        )
        if pointer.pixel is None or not (at_rest and editor.can_pick):
            return Hover()
        state = (
            editor.picker,
            editor.scene.journal.revision,
            editor.camera,
            editor.size,
            editor.selection.mode,
        )
        snapping = editor.tool.snaps and editor.tool.snap_kinds
        return self._hover.get((pointer.pixel, snapping, *state), self._find_hover)

    def explanation(self) -> "Explanation | None":
        picker, click = self._editor.picker, self._editor.click
        if not (self._editor.panels.explain and picker and click and (press := click.press)):
            return None
        return self._explanation.get(
            (picker, press), lambda: picker.explain(press.camera, press.pixel, press.size)
        )

    def marks(self) -> list[Mark]:
        editor = self._editor
        explanation = self.explanation()
        marks = explanation_marks(editor.scene, explanation, editor.camera) if explanation else []
        marks += [*self._measurement_marks(), *editor.tool.marks()]
        if editor.click and editor.click.crossings[1:]:
            marks.append(Spots([hit.point for hit in editor.click.crossings[:_MOST_CROSSINGS]], "faint"))
        if editor.hit:
            marks += hit_marks(editor.scene, editor.hit, editor.camera, editor.style.scale / editor.size[1])
        marks += self._landmark_marks()
        if (snap := self.hover().snap) and snap.kind in _SNAP_GLYPHS:
            marks += [] if snap.edge is None else [Stroke(snap.edge, "hover", width=2.5)]
            marks.append(Spots([snap.hit.point], "hover", _SNAP_GLYPHS[snap.kind], [snap.kind]))
        if editor.pointer.pivot is not None:
            marks.append(Spots([editor.pointer.pivot], "faint", "ring"))
        return marks

    def _find_hover(self) -> Hover:
        editor, pixel = self._editor, self._editor.pointer.pixel
        assert pixel
        if editor.tool.snaps:
            snap = editor.tool.snap(editor.camera, pixel, editor.size)
            return Hover(snap.hit if snap else None, snap=snap)
        hit = editor.pick(pixel)
        found = selection_at(editor.scene, hit, editor.selection.mode)
        # The renderer keeps a highlight for as long as it is the same object.
        if found.mode != self._highlight.mode or not np.array_equal(found.keys, self._highlight.keys):
            self._highlight = found
        return Hover(hit, self._highlight)

    def _landmark_marks(self) -> list[Mark]:
        editor, tool = self._editor, self._editor.tools.landmark
        if not tool.landmarks:
            return []
        points = tool.positions()
        state = (editor.queries_ready, editor.scene.journal.revision, editor.camera, tool.landmarks)
        hidden = self._hidden.get(state, lambda: self._find_hidden(points))
        detached = np.array([bool(each.anchor and each.anchor.detached) for each in tool.landmarks])
        names = np.array([each.name for each in tool.landmarks], object)
        marks: list[Mark] = [
            Spots(points[~detached], "landmark", "dot", names[~detached].tolist(), hidden[~detached]),
            Spots(points[detached], "warning", "diamond", [f"{name} (detached)" for name in names[detached]]),
        ]
        if editor.tool is tool and tool.current is not None:
            marks.append(Spots([points[tool.current]], "landmark", "ring"))
        return marks

    def _find_hidden(self, points: Floats) -> Bools:
        editor, hidden = self._editor, np.zeros(len(points), bool)
        if editor.picker and editor.queries_ready:
            from viewer.picking.regions import visible_points

            placed = np.isfinite(points[:, 0])
            hidden[placed] = ~visible_points(editor.picker, editor.camera, points[placed])
        return hidden

    def _measurement_marks(self) -> list[Mark]:
        readings = self._editor.tools.measure.readings()
        state = (self._editor.picker, self._editor.scene.journal.revision, self._editor.scene.measurements)
        return self._measured.get(state, lambda: measurement_marks(self._editor.scene, readings))
