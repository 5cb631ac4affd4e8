"""Turns the editor's state into the overlay shapes that are drawn over the scene."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from viewer.editor.editor import Editor
from viewer.editor.features.background import Background
from viewer.editor.features.lighting import HoveredFeature
from viewer.editor.overlay.click_shapes import explanation_shapes, hit_shapes
from viewer.editor.overlay.results import measurement_shapes
from viewer.editor.overlay.shapes import Glyph, Markers, OverlayShape, Stroke
from viewer.editor.overlay.values import displayed_value
from viewer.editor.posing.joints import joint_shapes
from viewer.editor.state.cached import Cached
from viewer.geometry.arrays import Bools, Floats
from viewer.picking.anchors import hit_of
from viewer.picking.hits.hit import Hit
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.explanation import Explanation
    from viewer.picking.snapping.snaps import Snap

_NOTHING = Selection()
_MOST_MEASUREMENTS_IN_A_FRAME = 1000
"""The shapes of more are made in a job, and the last ones show meanwhile."""
_MOST_OBJECTS_IN_A_FRAME = 20_000
_MOST_CROSSINGS = 100
_MOST_VALUE_LABELS = 500
_SNAP_GLYPHS: dict[str, Glyph] = {
    "vertex": "square",
    "midpoint": "triangle",
    "edge": "diamond",
    "centre": "ring",
}


class Hover(Struct, frozen=True):
    hit: Hit | None = None
    selection: Selection = _NOTHING
    snap: "Snap | None" = None
    shapes: tuple[OverlayShape, ...] = ()


class Overlay:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._hover: Cached[Hover] = Cached()
        self._highlight = _NOTHING
        self._feature = HoveredFeature()
        self._hit: Cached[list[OverlayShape]] = Cached()
        self._explanation: Cached[Explanation] = Cached()
        self._measured: Cached[list[OverlayShape]] = Cached()
        self._many_measured: Background[list[OverlayShape]] = Background(patience=0)
        self._caught_up: Background[None] = Background(patience=0.005)
        self._labels: Cached[NDArray[Any]] = Cached()
        self._hidden: Cached[Bools] = Cached()

    def hover(self) -> Hover:
        editor, pointer = self._editor, self._editor.pointer
        at_rest = (
            not (pointer.dragging or editor.tools.move.dragging) and time.monotonic() > pointer.wheel_rests_at
        )
        if pointer.pixel is None or not (at_rest and editor.tools.can_pick and self._is_picker_current()):
            return Hover()
        state = (
            editor.workspace.picker,
            editor.scene.journal.revision,
            editor.viewport.camera,
            editor.viewport.size,
            editor.scene.selection.mode,
            editor.tools.current.highlight_settings,
        )
        snapping = editor.tools.current.snaps and editor.tools.current.snap_kinds
        hover = self._hover.get((pointer.pixel, snapping, *state), self._find_hover)
        if hover.hit and hover.hit.object_id in editor.workspace.deforming:
            # Its feature and its outline would have to be found again at every frame.
            return (
                structs.replace(hover, selection=Selection()) if hover.selection.mode == "object" else hover
            )
        if lit := self._feature.lit(editor, pointer.pixel):
            return structs.replace(hover, selection=lit.selection, snap=None, shapes=tuple(lit.shapes))
        return hover

    def explanation(self) -> "Explanation | None":
        picker, click = self._editor.workspace.picker, self._editor.workspace.click
        if not (self._editor.panels.explain and picker and click and (press := click.press)):
            return None
        return self._explanation.get(
            (picker, press), lambda: picker.explain(press.camera, press.pixel, press.size)
        )

    def overlay_shapes(self) -> list[OverlayShape]:
        editor = self._editor
        explanation = self.explanation()
        overlay_shapes = (
            explanation_shapes(editor.scene, explanation, editor.viewport.camera) if explanation else []
        )
        overlay_shapes += [*self._measurement_shapes(), *editor.tools.current.overlay_shapes()]
        if editor.workspace.click and editor.workspace.click.crossings[1:]:
            overlay_shapes.append(
                Markers([hit.point for hit in editor.workspace.click.crossings[:_MOST_CROSSINGS]], "faint")
            )
        overlay_shapes += [*joint_shapes(editor.scene), *self._hit_shapes()]
        overlay_shapes += [*self._landmark_shapes(), *self.hover().shapes]
        overlay_shapes += [shape for drawing in editor.additions.drawings.values() for shape in drawing]
        if (snap := self.hover().snap) and snap.kind in _SNAP_GLYPHS:
            overlay_shapes += [] if snap.edge is None else [Stroke(snap.edge, "hover", width=2.5)]
            overlay_shapes.append(Markers([snap.hit.point], "hover", _SNAP_GLYPHS[snap.kind], [snap.kind]))
        if editor.pointer.pivot is not None:
            overlay_shapes.append(Markers([editor.pointer.pivot], "faint", "ring"))
        return overlay_shapes

    def _is_picker_current(self) -> bool:
        """After a change to very many objects, it catches up in a job, and not before a drag has ended."""
        editor, picker = self._editor, self._editor.workspace.picker
        if picker is None or editor.scene.row_count <= _MOST_OBJECTS_IN_A_FRAME:
            return picker is not None
        state = picker, editor.scene.journal.revision
        return not editor.history.previewed and self._caught_up.is_ready(editor.jobs, state, picker.prepare)

    def _hit_shapes(self) -> list[OverlayShape]:
        workspace, viewport = self._editor.workspace, self._editor.viewport
        if (hit := workspace.hit) is None:
            return []
        picker = workspace.picker if workspace.queries_ready and self._is_picker_current() else None
        view = viewport.camera, viewport.style.scale / viewport.size[1], picker
        return self._hit.get(
            (workspace.click, workspace.scene.journal.revision, *view),
            lambda: hit_shapes(workspace.scene, hit, *view),
        )

    def _find_hover(self) -> Hover:
        editor, pixel = self._editor, self._editor.pointer.pixel
        assert pixel
        if editor.tools.current.snaps:
            snap = editor.tools.current.snap(editor.viewport.camera, pixel, editor.viewport.size)
            return Hover(snap.hit if snap else None, snap=snap)
        hit = editor.workspace.pick(editor.viewport, pixel)
        found = editor.tools.current.highlight(hit)
        # The renderer keeps a highlight for as long as it is the same object.
        if found.mode != self._highlight.mode or not np.array_equal(found.keys, self._highlight.keys):
            self._highlight = found
        return Hover(hit, self._highlight)

    def _landmark_shapes(self) -> list[OverlayShape]:
        editor, tool = self._editor, self._editor.tools.landmark
        if not tool.landmarks:
            return []
        points = tool.positions()
        state = (
            can_look := editor.workspace.queries_ready and self._is_picker_current(),
            editor.scene.journal.revision,
            editor.viewport.camera,
            tool.landmarks,
        )
        hidden = self._hidden.get(state, lambda: self._find_hidden(tool.surface_points(), can_look))
        detached = np.array([bool(each.anchor and each.anchor.detached) for each in tool.landmarks])
        names = self._labels.get((editor.scene.journal.revision, tool.landmarks), self._landmark_labels)
        overlay_shapes: list[OverlayShape] = [
            Markers(points[~detached], "landmark", "dot", names[~detached].tolist(), hidden[~detached]),
            Markers(
                points[detached], "warning", "diamond", [f"{name} (detached)" for name in names[detached]]
            ),
        ]
        if editor.tools.current is tool and tool.current is not None:
            overlay_shapes.append(Markers([points[tool.current]], "landmark", "ring"))
        return overlay_shapes

    def _landmark_labels(self) -> NDArray[Any]:
        """Each name, with the value of the field on display."""
        scene = self._editor.scene
        labels = [each.name for each in scene.landmarks]
        for row, landmark in enumerate(scene.landmarks[:_MOST_VALUE_LABELS] if scene.legend else ()):
            hit = landmark.anchor and hit_of(scene, landmark.anchor)
            if value := hit and displayed_value(scene, hit, brief=True):
                labels[row] += f"  {value[1]}"
        return np.array(labels, object)

    def _find_hidden(self, points: Floats, can_look: bool) -> Bools:
        editor, hidden = self._editor, np.zeros(len(points), bool)
        if editor.workspace.picker and can_look:
            from viewer.picking.regions.selecting import visible_points

            placed = np.isfinite(points[:, 0])
            hidden[placed] = ~visible_points(editor.workspace.picker, editor.viewport.camera, points[placed])
        return hidden

    def _measurement_shapes(self) -> list[OverlayShape]:
        scene, tool = self._editor.scene, self._editor.tools.measure
        shown, readings = tool.shown, tool.readings()
        state = scene.journal.revision, shown, readings
        make = partial(measurement_shapes, scene, shown, readings)
        if len(shown) <= _MOST_MEASUREMENTS_IN_A_FRAME:
            return self._measured.get(state, make)
        self._many_measured.is_ready(self._editor.jobs, state, make)
        return self._many_measured.last or []
