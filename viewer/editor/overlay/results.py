"""The overlay shapes that show measurements."""

from viewer.editor.features.wording import reading_label
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Measurement
from viewer.scene.scene import Scene


def measurement_shapes(
    scene: Scene, measurements: tuple[Measurement, ...], readings: list[Reading]
) -> list[OverlayShape]:
    scale, overlay_shapes = Scale.of(scene), list[OverlayShape]()
    for measurement, reading in zip(measurements, readings, strict=False):
        marks = positions_of(scene, measurement.anchors) if reading.marks is None else reading.marks
        if not len(marks):  # It is still being measured.
            continue
        label = reading_label(measurement, reading, scale)
        overlay_shapes.append(Markers(marks, "measure"))
        overlay_shapes += [Stroke(stroke, "measure") for stroke in reading.strokes]
        overlay_shapes.append(
            Markers([reading.label_at], "warning" if reading.problem else "measure", "none", [label])
        )
    return overlay_shapes
