"""The fields of many hits on one shape: what `spot` does for one, in columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.spots import Vector, blend, face_normal, world_normal
from viewer.scene.mesh import Attribute, Mesh


class HitRun:
    """A field is a sequence of columns, or None where it does not apply."""

    def __init__(self, shape: Any, crossings: NDArray[Any], matrices: Floats, which: Ints) -> None:
        self.mesh: Any = shape if isinstance(shape, Mesh) else None
        self.triangles = crossings["triangle"]
        self._weights = tuple(crossings["weights"].T.copy())
        self._matrices, self._which = matrices, which

    def matrices(self) -> Any:
        if (self._which == self._which[0]).all():
            return self._matrices[self._which[0]].tolist()
        return self._matrices.take(self._which, 0).transpose(1, 2, 0)

    def local_point(self) -> Vector:
        return (
            blend(self._at_corners(Attribute(self.mesh.vertices)), self._weights)
            if self.mesh
            else self._weights
        )

    def local_normal(self) -> Vector:
        return face_normal(self._at_corners(Attribute(self.mesh.vertices))) if self.mesh else self._weights

    def shading_normal(self) -> Vector | None:
        local = self.mesh and self.blended(self.mesh.normals)
        return local and tuple(np.where(np.any(local, axis=0), world_normal(self.matrices(), local), np.nan))

    def blended(self, attribute: Attribute | None) -> Vector | None:
        return None if attribute is None else blend(self._at_corners(attribute), self._weights)

    def vertices(self) -> Vector | None:
        if not self.mesh:
            return None
        rows, numbers = self.mesh.triangles.take(self.triangles, 0).T, self.mesh.vertex_numbers
        return tuple(rows if numbers is None else numbers[rows])

    def label(self, column: str, default: Any) -> Vector | None:
        if not self.mesh:
            return None
        labels = getattr(self.mesh.triangle_labels, column)
        return (default if labels is None else labels[self.triangles],)

    def material(self) -> Vector | None:
        if not (self.mesh and self.mesh.materials):
            return None
        names = np.array([*(material.name for material in self.mesh.materials), None], object)
        return tuple(names[index] for index in self.label("materials", 0) or ())

    def _at_corners(self, attribute: Attribute) -> Any:
        """Values (corner, coordinate, hit)."""
        rows = (self.mesh.triangles if attribute.corners is None else attribute.corners).take(
            self.triangles, 0
        )
        values = attribute.values.take(rows, 0).transpose(1, 2, 0).astype(np.float64, order="C")
        return values / 255 if attribute.values.dtype == np.uint8 else values
