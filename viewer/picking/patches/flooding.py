"""Selections that spread from a hit. They hold faces, or vertices on a cloud or where `vertices` is set."""

from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.picking.elements.selections import shown_elements, whole_faces
from viewer.picking.hits.hit import Hit
from viewer.picking.patches import clouds
from viewer.scene.connectivity.creases import CREASE_DEGREES, smooth_patch
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def select_feature(picker: "Picker", hit: Hit | None, vertices: bool = False) -> Selection:
    """The plane, hole or other feature that `picker.feature_at` finds."""
    if hit is None or hit.kind not in ("triangle", "point"):
        return _nothing(vertices)
    return _selection(picker.scene, hit, picker.feature_at(hit).elements, vertices)


def select_piece(picker: "Picker", hit: Hit | None, vertices: bool = False) -> Selection:
    """All of the object that is connected to the hit, whatever the file's welding."""
    return select_patch(picker, hit, 180, vertices)


def select_patch(
    picker: "Picker", hit: Hit | None, degrees: float = CREASE_DEGREES, vertices: bool = False
) -> Selection:
    """All that is reached from the hit without crossing an edge at which the surface turns by more."""
    if not 0 <= degrees <= 180:
        raise ValueError(f"degrees must be from 0 to 180, not {degrees}")
    if hit is None or hit.element is None or hit.kind not in ("triangle", "point"):
        return _nothing(vertices)
    mesh = picker.scene.shape_of(hit.object_id)
    assert isinstance(mesh, Mesh)
    flood = smooth_patch if hit.kind == "triangle" else clouds.smooth_patch
    return _selection(picker.scene, hit, flood(mesh, hit.element, degrees), vertices)


def _nothing(vertices: bool) -> Selection:
    return Selection("vertex" if vertices else "face")


def _selection(scene: Scene, hit: Hit, rows: Ints, vertices: bool) -> Selection:
    """Of those `rows` that are shown. They are of the hit's own kind of element."""
    mesh = scene.shape_of(hit.object_id)
    assert isinstance(mesh, Mesh)
    if hit.kind == "point":
        rows = rows[shown_elements(scene, hit.object_id, "point")[rows]]
        return Selection.of("vertex", hit.object_id, mesh.points[rows])
    rows = rows[shown_elements(scene, hit.object_id, "triangle")[rows]]
    if vertices:
        used = np.zeros(len(mesh.vertices), bool)
        used[mesh.triangles[rows]] = True
        return Selection.of("vertex", hit.object_id, np.flatnonzero(used))
    faces = Selection.of("face", hit.object_id, rows)
    # A cell at a volume's edge is one face, but has sides that are no part of the patch.
    return faces if mesh.cells else whole_faces(scene, faces)
