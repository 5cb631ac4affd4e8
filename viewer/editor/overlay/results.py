"""The overlay shapes that show a hit, a measurement and an explanation."""

import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.features.wording import reading_label
from viewer.editor.overlay.readout import Scale
from viewer.editor.overlay.shapes import Markers, OverlayShape, Stroke, arc
from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import corners_of
from viewer.geometry.transforms import transform_points
from viewer.picking.hits.hit import Hit
from viewer.picking.measuring.reading import Reading
from viewer.scene.annotations.anchoring import positions_of
from viewer.scene.annotations.types import Measurement
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.picking.explanation import BoundingSphere, Explanation

_NORMAL_UNITS = 56
_MOST_SPHERES = 24


def hit_shapes(scene: Scene, hit: Hit, camera: Camera, unit: float) -> list[OverlayShape]:
    """A hit's triangle, normal and marker. `unit` is one display unit, as a share of the picture's height."""
    overlay_shapes: list[OverlayShape] = []
    mesh = scene[hit.object_id].shape
    # A CAD face's triangles are the mesher's, and mean nothing to the user.
    if isinstance(mesh, Mesh) and hit.kind in ("triangle", "line", "point") and mesh.cad_faces is None:
        corners = mesh.vertices[mesh.elements(hit.kind)[hit.element]]
        world = transform_points(scene.world_from_object[hit.object_id], corners)
        overlay_shapes.append(
            Stroke(
                world,
                "hit",
                closed=True,
                filled=hit.kind == "triangle" and not (scene.legend or hit.uv or hit.color),
            )
        )
    if hit.normal is not None:
        length = (
            _NORMAL_UNITS
            * unit
            * abs(float(camera.height_at(np.subtract(hit.point, camera.eye) @ camera.basis[2])))
        )
        overlay_shapes.append(
            Stroke([hit.point, hit.point + length * np.array(hit.normal)], "normal", 2, arrow=True)
        )
    return [*overlay_shapes, Markers([hit.point], "hit", "target")]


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


def explanation_shapes(scene: Scene, explanation: "Explanation", camera: Camera) -> list[OverlayShape]:
    origin = np.array(explanation.origin)
    corners = (np.nan_to_num(corners_of(scene.bounds)) - origin) @ explanation.direction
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
