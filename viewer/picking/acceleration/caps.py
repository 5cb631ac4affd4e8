"""The caps of sections as a small scene of their own, so that moving a plane leaves the TLAS alone."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.picking.acceleration.scene_mirror import SceneMirror
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.coplanar import size_class

if TYPE_CHECKING:
    from viewer.scene.cuts import Cut

_ROUNDING = 2.0**-49
"""Of the coordinates: how far a cap's edge may lie from the face or the other cap that it meets."""
_MOST_GROWTH = 2.0**-22
"""A sliver that grew by as much across would grow far along."""


class CapRows(NamedTuple):
    """One object of the caps' scene. Its triangles are grown by their rounding, so that no seam leaks."""

    cut: "Cut"
    rows: Ints
    """The cut's triangle for each of its own."""
    growths: Floats

    def in_cut(self, triangles: Any, weights: Floats) -> tuple[Any, Floats]:
        """A crossing, or arrays of them, on the cut's own triangles."""
        return self.rows[triangles], weights + self.growths[triangles, None] * (weights - 1 / 3)


def cap_scene(mirror: SceneMirror) -> tuple[Scene, list[CapRows]]:
    """Of the objects that can be hit. Where caps overlap, the lower triangle is the one that is drawn."""
    scene, sources = Scene(), []
    scene.cull_backfaces = mirror.rules[1]
    for cut in mirror.cuts:
        rows = np.flatnonzero(mirror.hittable[cut.objects])
        if len(rows):
            rows = rows[np.argsort(_size_classes(mirror, cut.objects[rows]), kind="stable")]
            mesh, growths = _grown(cut, rows)
            scene.add(mesh, transform=cut.world_from_plane)
            sources.append(CapRows(cut, rows, growths))
    return scene, sources


def _grown(cut: "Cut", rows: Ints) -> tuple[Mesh, Floats]:
    """Each triangle is scaled about its centroid, which lies a third of its height from each side."""
    a, b, c = corners = cut.points[cut.triangles[rows].T]
    margin = _ROUNDING * (np.abs(corners).max() + np.abs(cut.world_from_plane[:3, 3]).max())
    (ux, uy), (vx, vy) = (b - a).T, (c - a).T
    longest = np.hypot(ux, uy) + np.hypot(vx, vy)
    with np.errstate(divide="ignore", invalid="ignore"):
        growths = np.fmin(3 * margin * longest / np.abs(ux * vy - uy * vx), _MOST_GROWTH)
    vertices = np.zeros((len(rows), 3, 3))
    vertices[..., :2] = (corners + growths[:, None] * (corners - (a + b + c) / 3)).transpose(1, 0, 2)
    triangles = np.arange(3 * len(rows), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices.reshape(-1, 3), triangles, copy=False), growths


def _size_classes(mirror: SceneMirror, objects: Ints) -> Ints:
    numbers, object_of = np.unique(objects, return_inverse=True)
    slots, slot_of = np.unique(mirror.shape_ids[numbers], return_inverse=True)
    boxes = np.array([shape.bounds for shape in mirror.shapes[slots]])
    diagonals = np.linalg.norm(boxes[:, 1] - boxes[:, 0], axis=1)
    return size_class(diagonals[slot_of], mirror.world_from_object[numbers])[object_of]
