"""Turns the editor's state into the marks that are drawn over the scene."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.cached import Cached
from viewer.editor.editor import Editor
from viewer.editor.marks import Glyph, Mark, Spots, Stroke, arc
from viewer.editor.readout import Scale, reading_rows
from viewer.editor.selecting import selection_at
from viewer.geometry.arrays import Bools, Floats
from viewer.geometry.bounds import corners_of
from viewer.geometry.transforms import transform_points
from viewer.picking.anchors import positions_of
from viewer.picking.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.explanation import BoundingSphere, Explanation
    from viewer.picking.snapping import Snap

_NOTHING = Selection()
_NORMAL_UNITS = 56
_MOST_SPHERES, _MOST_CROSSINGS = 24, 100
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
        marks = [*self._explanation_marks(), *self._measurement_marks(), *editor.tool.marks()]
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
        scene, marks = self._editor.scene, list[Mark]()
        for measurement, reading in zip(
            scene.measurements, self._editor.tools.measure.readings(), strict=False
        ):
            text = reading.problem or reading_rows(reading, Scale.of(scene))[0][1]
            marks += [Stroke(stroke, "measure") for stroke in reading.strokes]
            marks.append(Spots(positions_of(scene, measurement.anchors), "measure"))
            label = f"R {text}" if reading.headline == "radius" else text
            marks.append(
                Spots([reading.label_at], "warning" if reading.problem else "measure", "none", [label])
            )
        return marks

    def _explanation_marks(self) -> list[Mark]:
        explanation, editor = self.explanation(), self._editor
        if explanation is None:
            return []
        camera, origin = editor.camera, np.array(explanation.origin)
        corners = (np.nan_to_num(corners_of(editor.scene.bounds)) - origin) @ explanation.direction
        reaches = [
            min(corners.min(), 0),
            explanation.hit.distance if explanation.hit else corners.max(),
            corners.max(),
        ]
        start, stop, end = origin + np.outer(reaches, explanation.direction)
        return [
            *(Stroke(_silhouette(each, camera), "faint", 1) for each in explanation.missed[:_MOST_SPHERES]),
            *(Stroke(_silhouette(each, camera), "met") for each in explanation.met[:_MOST_SPHERES]),
            Stroke([stop, end], "faint"),
            Stroke([start, stop], "measure", 2),
        ]


def hit_marks(scene: Scene, hit: Hit, camera: Camera, unit: float) -> list[Mark]:
    """A hit's triangle, normal and marker. `unit` is one display unit, as a share of the picture's height."""
    marks: list[Mark] = []
    mesh = scene[hit.object_id].shape
    if isinstance(mesh, Mesh) and hit.kind != "sphere":
        corners = mesh.vertices[mesh.elements(hit.kind)[hit.element]]
        world = transform_points(scene.world_from_object[hit.object_id], corners)
        marks.append(Stroke(world, "hit", closed=True, filled=hit.kind == "triangle"))
    if hit.normal is not None:
        length = (
            _NORMAL_UNITS
            * unit
            * abs(float(camera.height_at(np.subtract(hit.point, camera.eye) @ camera.basis[2])))
        )
        marks.append(Stroke([hit.point, hit.point + length * np.array(hit.normal)], "normal", 2, arrow=True))
    return [*marks, Spots([hit.point], "hit", "target")]


def _silhouette(sphere: "BoundingSphere", camera: Camera) -> Floats:
    centre, radius = np.array(sphere.centre), sphere.radius
    if camera.ortho_height is not None:
        return arc(centre, camera.basis[2], radius)
    to_eye = camera.eye - centre
    nearness = radius**2 / (to_eye @ to_eye) if to_eye.any() else 1
    return (
        arc(centre + nearness * to_eye, to_eye, radius * math.sqrt(1 - nearness))
        if nearness < 1
        else np.empty((0, 3))
    )
