"""The faces to check, each judged by the triangles that it was split into."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh


class FaceRuns:
    """Each method takes a value for each triangle, and gives each triangle the answer for its face."""

    def __init__(self, mesh: Mesh) -> None:
        starts = mesh.triangle_labels.face_starts(len(mesh.triangles))
        self.are_triangles = bool(starts.all())
        self.are_polygons = not self.are_triangles and mesh.cad_faces is None and mesh.cells is None
        """Whether a face is known by its outline, as a CAD face or the surface of a cell is not."""
        if not self.are_triangles:
            self.first_rows: Ints = np.flatnonzero(starts)
            self.of_triangle: Ints = np.cumsum(starts, dtype=np.int32) - 1

    def any(self, flags: Bools) -> Bools:
        if self.are_triangles or not flags.any():
            return flags
        faces = np.zeros(len(self.first_rows), bool)
        faces[self.of_triangle[flags]] = True
        return faces[self.of_triangle]

    def all(self, flags: Bools) -> Bools:
        return ~self.any(~flags) if flags.any() else flags

    def sum(self, values: Floats) -> Floats:
        return values if self.are_triangles else np.add.reduceat(values, self.first_rows)[self.of_triangle]


def meshes_of(scene: Scene, objects: Ints | None = None) -> dict[int, Mesh]:
    """Those that have triangles, by their objects' numbers, in order."""
    numbers = np.flatnonzero(scene.exists) if objects is None else np.sort(objects)
    shapes = ((number, scene.shape_of(number)) for number in numbers.tolist())
    return {number: shape for number, shape in shapes if isinstance(shape, Mesh) and len(shape.triangles)}


def first_rows_among(mesh: Mesh, rows: Ints) -> Ints:
    """The first row of each face, given all of its rows."""
    labels = mesh.triangle_labels
    if labels.faces is None or not len(rows):
        return rows
    return rows[labels.face_starts(len(mesh.triangles))[rows]]
