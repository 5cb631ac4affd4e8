"""The fields that a hit reads from its shape. Each is written once, for one hit and for columns of them."""

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.componentwise import Matrix, Vector, blend, dot, face_normal, world_normal, world_point
from viewer.scene.fields.labels import is_discrete
from viewer.scene.objects.paths import Naming
from viewer.scene.shapes.attributes import COLOR, NORMAL, UV, Attribute, is_data
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.topology import ElementKind

HitKind: TypeAlias = ElementKind | Literal["sphere", "cap"]
RawHit: TypeAlias = tuple[float, int, int, float, float, float, int]
"""From a kernel: distance, object, triangle (-1 on a sphere), three weights, and whether it is the front."""
HitObject: TypeAlias = tuple[bytes, Shape | None, Naming, Ints]
"""An object at the time of a hit: its world matrix and shape, and the scene's names and instance numbers."""

_MATRIX = struct.Struct("16d")


class SurfacePoints(ABC):
    """Points on one shape. A number is a scalar for one point, and a column for many. None does not apply."""

    mesh: Any
    """None on a sphere or a cap, where `weights` is the point in its own coordinates."""
    kind: Any
    element: Any
    weights: Vector

    @abstractmethod
    def _world_from_object(self) -> Matrix: ...

    @abstractmethod
    def _numbers(self, rows: Any) -> Any:
        """Rows that were taken from an array, with the points' axis last."""

    @abstractmethod
    def _if_given(self, vector: Vector, is_given: Any = True) -> Vector | None: ...

    @abstractmethod
    def _if_not_negative(self, numbers: Any) -> Any: ...

    @property
    def local_point(self) -> Vector:
        return blend(self._corners(), self.weights) if self.mesh else self.weights

    @property
    def point(self) -> Vector:
        return world_point(self._world_from_object(), self.local_point)

    @property
    def normal(self) -> Vector | None:
        if self.kind in ("line", "point", "cap"):
            return None
        return world_normal(
            self._world_from_object(), face_normal(self._corners()) if self.mesh else self.weights
        )

    @property
    def vertices(self) -> Vector | None:
        if not self.mesh:
            return None
        rows, numbers = self._vertex_rows(), self.mesh.vertex_numbers
        return tuple(self._numbers(rows if numbers is None else numbers[rows]))

    @property
    def face(self) -> Any:
        return self._label("faces", self.element)

    @property
    def primitive(self) -> Any:
        return self._label("primitives", None)

    @property
    def material_index(self) -> Any:
        return self._label("materials", 0) if self.mesh and self.mesh.materials else None

    @property
    def material(self) -> Any:
        if (index := self.material_index) is None:
            return None
        return np.array([*(material.name for material in self.mesh.materials), None], object)[index]

    @property
    def group(self) -> Any:
        if (index := self._label("groups", None)) is None:
            return None
        return np.array([*self.mesh.topology.group_names, None], object)[index]

    @property
    def shading_normal(self) -> Vector | None:
        if (local := self._surface_attribute(NORMAL)) is None:
            return None
        return self._if_given(world_normal(self._world_from_object(), local), dot(local, local) > 0)

    @property
    def uv(self) -> Vector | None:
        return self._surface_attribute(UV)

    @property
    def color(self) -> Vector | None:
        return self._surface_attribute(COLOR)

    def interpolated(self, attribute: Attribute | None) -> Vector | None:
        """Of an attribute by vertex or by corner. Bytes count from 0 to 1."""
        if attribute is None or (table := self._corner_table(attribute)) is None:
            return None
        values = attribute.values.take(table.take(self.element, 0), 0)
        return self._if_given(
            blend(self._numbers(values / 255 if values.dtype == np.uint8 else values), self.weights)
        )

    def has_value(self, name: str) -> bool:
        """Only triangles have values by corner."""
        attribute = self.mesh and self.mesh.attributes.get(name)
        return attribute is not None and (attribute.domain != "corner" or self.kind == "triangle")

    def value_of(self, name: str) -> Vector | None:
        """Of a data attribute. Floats are interpolated, and a whole number is the nearest corner's."""
        if not self.has_value(name):
            return None
        attribute = self.mesh.attributes[name]
        values = attribute.values.reshape(len(attribute.values), -1)
        if attribute.domain == "face":
            return self._numbers(values[attribute.indices[self.mesh.first_element(self.kind) + self.element]])
        rows = (self.mesh.elements(self.kind) if attribute.indices is None else attribute.indices)[
            self.element
        ]
        heaviest = np.take_along_axis(rows, np.argmax(self.weights, axis=0)[..., None], -1)
        if is_discrete(name, attribute):
            return self._numbers(values[heaviest[..., 0]])
        # A corner of no weight has no say, even if its value is NaN.
        rows = np.where(np.transpose(self.weights) == 0, heaviest, rows)
        with np.errstate(invalid="ignore"):
            return blend(self._numbers(values[rows]), self.weights)

    def influences(self) -> tuple[Ints, Floats] | None:
        """As `Influences.at` gives them, with a row for each point."""
        if not (self.mesh and self.mesh.influences):
            return None
        corners = len(self.weights)
        weights = np.reshape(self.weights, (corners, -1)).T
        return self.mesh.influences.at(self._vertex_rows().reshape(-1, corners), weights)

    def _vertex_rows(self) -> Ints:
        return self.mesh.elements(self.kind).take(self.element, 0)

    def _corners(self) -> Sequence[Vector]:
        return self._numbers(self.mesh.vertices.take(self._vertex_rows(), 0))

    def _corner_table(self, attribute: Attribute) -> Ints | None:
        if attribute.indices is None:
            return self.mesh.elements(self.kind)
        return attribute.indices if self.kind == "triangle" else None

    def _label(self, column: str, default: Any) -> Any:
        if not self.mesh:
            return None
        labels = getattr(self.mesh.labels(self.kind), column)
        return default if labels is None else self._if_not_negative(labels[self.element])

    def _surface_attribute(self, name: str) -> Vector | None:
        return self.interpolated(self.mesh and self.mesh.attributes.get(name))


class OnePoint(SurfacePoints):
    """Its properties are named like Hit's fields."""

    def __init__(
        self,
        owner: HitObject,
        object_id: int,
        kind: HitKind,
        element: int | None,
        weights: Vector,
        front: bool | None,
    ) -> None:
        self.object_id, self.kind, self.element, self.weights, self.front = (
            object_id,
            kind,
            element,
            weights,
            front,
        )
        self._matrix, shape, self._naming, self._instances = owner
        self.mesh = None if kind in ("sphere", "cap") else shape

    @classmethod
    def of_raw_hit(cls, owner: HitObject, raw: RawHit) -> "OnePoint":
        _, object_id, triangle, u, v, w, front = raw
        if triangle < 0:
            return cls(owner, object_id, "sphere", None, (u, v, w), bool(front))
        return cls(owner, object_id, "triangle", triangle, (u, v, w), bool(front))

    @property
    def object(self) -> str:
        return self._naming.names[self.object_id]

    @property
    def path(self) -> str:
        return self._naming.paths[self.object_id]

    @property
    def instance(self) -> int | None:
        return self._if_not_negative(self._instances[self.object_id])

    @property
    def triangle(self) -> int | None:
        return self.element if self.kind == "triangle" else None

    @property
    def barycentric(self) -> Vector | None:
        return self.mesh and self.weights

    @property
    def data(self) -> dict[str, Any]:
        found = {}
        for name in filter(is_data, self.mesh.attributes if self.mesh else ()):
            if (value := self.value_of(name)) is not None:
                numbers = [each if math.isfinite(each) else None for each in value]  # JSON has no NaN.
                found[name] = numbers if self.mesh.attributes[name].values.ndim > 1 else numbers[0]
        return found

    @property
    def joints(self) -> tuple[str, ...] | None:
        found = self.influences()
        return found and (tuple(self.mesh.influences.names[joint] for joint in found[0][0]) or None)

    @property
    def joint_weights(self) -> Vector | None:
        found = self.influences()
        return found and (tuple(found[1][0].tolist()) or None)

    def _world_from_object(self) -> Matrix:
        flat = _MATRIX.unpack(self._matrix)
        return flat[0:4], flat[4:8], flat[8:12]

    def _numbers(self, rows: Any) -> Any:
        return rows.tolist()

    def _if_given(self, vector: Vector, is_given: Any = True) -> Vector | None:
        return vector if is_given and all(map(math.isfinite, vector)) else None

    def _if_not_negative(self, numbers: Any) -> int | None:
        return int(numbers) if numbers >= 0 else None


class ManyPoints(SurfacePoints):
    """The hits of rays on one shape. `which` gives each one's row in `matrices`."""

    def __init__(
        self, shape: Shape, kind: HitKind, records: NDArray[Any], matrices: Floats, which: Ints
    ) -> None:
        self.mesh, self.kind = (shape, kind) if isinstance(shape, Mesh) else (None, "sphere")
        weights = records["weights"][:, : {"point": 1, "line": 2}.get(kind, 3)]
        self.element, self.weights = records["triangle"], tuple(weights.T.copy())
        self._matrices, self._which = matrices, which

    def _world_from_object(self) -> Any:
        if (self._which == self._which[0]).all():
            return self._matrices[self._which[0]].tolist()
        return self._matrices.take(self._which, 0).transpose(1, 2, 0)

    def _numbers(self, rows: Any) -> Any:
        columns = np.moveaxis(rows, 0, -1)
        return columns.astype(np.float64, order="C") if rows.dtype.kind == "f" else columns

    def _if_given(self, vector: Vector, is_given: Any = True) -> Vector:
        return vector if is_given is True else tuple(np.where(is_given, vector, np.nan))

    def _if_not_negative(self, numbers: Any) -> Any:
        return numbers


Runs: TypeAlias = Iterable[tuple[SurfacePoints, Ints]]
"""The points on one shape, and the rays that met them."""
