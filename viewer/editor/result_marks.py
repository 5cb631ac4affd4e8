"""The marks that show a hit, a measurement and an explanation."""

import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.marks import Mark, Spots, Stroke, arc
from viewer.editor.readout import Scale, reading_rows
from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import corners_of
from viewer.geometry.transforms import transform_points
from viewer.picking.anchors import positions_of
from viewer.picking.hit import Hit
from viewer.picking.measuring import Reading
from viewer.scene.camera import Camera
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.explanation import BoundingSphere, Explanation

_NORMAL_UNITS = 56
_MOST_SPHERES = 24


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


def measurement_marks(scene: Scene, readings: list[Reading]) -> list[Mark]:
    scale, anchors = Scale.of(scene), [anchor for each in scene.measurements for anchor in each.anchors]
    marks: list[Mark] = [Spots(positions_of(scene, anchors), "measure")]
    for reading in readings:
        text = reading.problem or reading_rows(reading, scale)[0][1]
        label = f"R {text}" if reading.headline == "radius" else text
        marks += [Stroke(stroke, "measure") for stroke in reading.strokes]
        marks.append(Spots([reading.label_at], "warning" if reading.problem else "measure", "none", [label]))
    return marks


def explanation_marks(scene: Scene, explanation: "Explanation", camera: Camera) -> list[Mark]:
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
