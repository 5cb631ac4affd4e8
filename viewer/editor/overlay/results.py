"""The overlay shapes that show measurements."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from viewer.editor.features.wording import reading_label
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.shapes import Markers, OverlayShape, Role, Segments, Stroke
from viewer.geometry.arrays import Floats
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Measurement
from viewer.scene.scene import Scene

_MOST_SEPARATE = 100
"""The newest so many get shapes of their own. The others share a few, which cost no loop in a frame."""


def measurement_shapes(
    scene: Scene, measurements: tuple[Measurement, ...], readings: list[Reading]
) -> list[OverlayShape]:
    # One that is still being measured has no marks.
    pairs = [pair for pair in zip(measurements, readings, strict=False) if pair[1].marks != []]
    if not pairs:
        return []
    scale, shared = Scale.of(scene), pairs[:-_MOST_SEPARATE]
    overlay_shapes = _shared_shapes(scene, shared, scale) if shared else []
    for measurement, reading in pairs[-_MOST_SEPARATE:]:
        marks = positions_of(scene, measurement.anchors) if reading.marks is None else reading.marks
        label = reading_label(measurement, reading, scale)
        overlay_shapes.append(Markers(marks, "measure"))
        overlay_shapes += [Stroke(stroke, "measure") for stroke in reading.strokes]
        overlay_shapes.append(Markers([reading.label_at], _role_of(reading), "none", [label]))
    return overlay_shapes


class _Labels(Sequence[str]):
    """Worded only when shown, which few of thousands are."""

    def __init__(self, pairs: list[tuple[Measurement, Reading]], scale: Scale) -> None:
        self._pairs, self._scale = pairs, scale

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, row: Any) -> Any:
        measurement, reading = self._pairs[int(row)]
        return reading_label(measurement, reading, self._scale)


def _shared_shapes(
    scene: Scene, pairs: list[tuple[Measurement, Reading]], scale: Scale
) -> list[OverlayShape]:
    anchors = [anchor for each, reading in pairs if reading.marks is None for anchor in each.anchors]
    marks = np.reshape([mark for _, reading in pairs for mark in reading.marks or ()], (-1, 3))
    overlay_shapes: list[OverlayShape] = [
        Segments(_segments_of([stroke for _, reading in pairs for stroke in reading.strokes]), "measure"),
        Markers(np.concatenate([positions_of(scene, anchors), marks]), "measure"),
    ]
    roles: tuple[Role, ...] = "measure", "warning"
    for role in roles:
        if alike := [pair for pair in pairs if _role_of(pair[1]) == role]:
            places = np.array([reading.label_at for _, reading in alike])
            overlay_shapes.append(Markers(places, role, "none", _Labels(alike, scale)))
    return overlay_shapes


def _segments_of(strokes: list[Floats]) -> Floats:
    points = np.concatenate([np.empty((0, 3)), *strokes])
    owners = np.arange(len(strokes)).repeat([len(stroke) for stroke in strokes] or 0)
    starts = np.flatnonzero(owners[1:] == owners[:-1])
    return np.stack([points[starts], points[starts + 1]], axis=1)


def _role_of(reading: Reading) -> Role:
    return "warning" if reading.problem else "measure"
