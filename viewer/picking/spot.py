"""The fields of a hit, read from the mesh at a known spot."""

import math
import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from viewer.geometry.spots import Matrix, Vector, blend, face_normal, world_normal, world_point
from viewer.scene.mesh import Attribute
from viewer.scene.scene import Scene

Crossing: TypeAlias = tuple[float, int, int, float, float, float, int]
"""Distance, object, triangle (-1 on a sphere), three weights, and whether the ray met the front."""

_MATRIX = struct.Struct("16d")


class Spot:
    """Its properties are named like Hit's fields. `placement` is the bytes of the object's world matrix."""

    def __init__(
        self,
        scene: Scene,
        object_id: int,
        placement: bytes,
        kind: Any,
        element: Any,
        weights: Sequence[float],
        front: bool | None,
    ) -> None:
        self.object_id, self.kind, self.element, self.front = object_id, kind, element, front
        self._scene, self._placement, self._weights = scene, placement, weights
        self._mesh: Any = None if kind == "sphere" else scene.shapes[scene.shape_ids[object_id]]

    @classmethod
    def of_crossing(cls, scene: Scene, placement: bytes, crossing: Crossing) -> "Spot":
        _, object_id, triangle, u, v, w, front = crossing
        kind, element = ("sphere", None) if triangle < 0 else ("triangle", triangle)
        return cls(scene, object_id, placement, kind, element, (u, v, w), bool(front))

    @property
    def object(self) -> str:
        return self._scene.names[self.object_id]

    @property
    def path(self) -> str:
        return self._scene.paths[self.object_id]

    @property
    def instance(self) -> int | None:
        instance = int(self._scene.instances[self.object_id])
        return None if instance < 0 else instance

    @property
    def local_point(self) -> Vector:
        return blend(self._corners(), self._weights) if self._mesh else self._weights

    @property
    def point(self) -> Vector:
        return world_point(self._world_from_object(), self.local_point)

    @property
    def normal(self) -> Vector | None:
        if self.kind not in ("triangle", "sphere"):
            return None
        local = face_normal(self._corners()) if self._mesh else self._weights
        return world_normal(self._world_from_object(), local)

    @property
    def triangle(self) -> int | None:
        return self.element if self.kind == "triangle" else None

    @property
    def barycentric(self) -> Vector | None:
        return self._mesh and self._weights

    @property
    def vertices(self) -> tuple[int, ...] | None:
        if not self._mesh:
            return None
        rows, numbers = self._rows(), self._mesh.vertex_numbers
        return tuple((rows if numbers is None else numbers[rows]).tolist())

    @property
    def face(self) -> int | None:
        return self._label("faces", self.element)

    @property
    def primitive(self) -> int | None:
        return self._label("primitives", None)

    @property
    def material(self) -> str | None:
        index = self._label("materials", 0)
        return self._mesh.materials[index].name if index is not None and self._mesh.materials else None

    @property
    def shading_normal(self) -> Vector | None:
        local = self._mesh and self._blended(self._mesh.normals)
        return world_normal(self._world_from_object(), local) if local and any(local) else None

    @property
    def uv(self) -> Vector | None:
        return self._mesh and self._blended(self._mesh.uvs)

    @property
    def color(self) -> Vector | None:
        return self._mesh and self._blended(self._mesh.colors)

    def _world_from_object(self) -> Matrix:
        flat = _MATRIX.unpack(self._placement)
        return flat[0:4], flat[4:8], flat[8:12]

    def _rows(self) -> Any:
        return self._mesh.elements(self.kind)[self.element]

    def _corners(self) -> list[Vector]:
        return self._mesh.vertices.take(self._rows(), 0).tolist()

    def _label(self, column: str, default: int | None) -> int | None:
        if not self._mesh:
            return None
        labels = getattr(self._mesh.labels(self.kind), column)
        if labels is None:
            return default
        return int(labels[self.element]) if labels[self.element] >= 0 else None

    def _blended(self, attribute: Attribute | None) -> Vector | None:
        if attribute is None or (attribute.corners is not None and self.kind != "triangle"):
            return None
        rows = self._rows() if attribute.corners is None else attribute.corners[self.element]
        values = attribute.values.take(rows, 0)
        blended = blend((values / 255 if values.dtype == np.uint8 else values).tolist(), self._weights)
        return blended if all(map(math.isfinite, blended)) else None
