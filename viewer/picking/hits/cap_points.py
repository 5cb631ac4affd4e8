"""The fields of a hit on a section's cap. On a volume mesh, they read the cell and the field inside."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.componentwise import Vector, blend
from viewer.picking.hits.surface_points import HitObject, ManyPoints, OnePoint

if TYPE_CHECKING:
    from viewer.scene.cuts import Cut

_ON_CAP = 1e-9
"""How far outside a cap a stored point may lie, as a share of the size of the coordinates."""


class ManyCapPoints(ManyPoints):
    """Each record's `triangle` is a row of the cut. `volume` is their object, if it is a volume mesh."""

    def __init__(
        self, cut: "Cut", volume: int | None, records: NDArray[Any], matrices: Floats, which: Ints
    ) -> None:
        self.mesh, self.kind, self.element = None, "cap", records["triangle"]
        self._cut, self._volume, self._matrices, self._which = cut, volume, matrices, which
        corners = cut.points[cut.triangles[self.element]].transpose(1, 2, 0)
        self._in_plane = blend(corners, tuple(records["weights"].T))

    @property
    def point(self) -> Vector:
        x, y = self._in_plane
        return tuple(row[0] * x + row[1] * y + row[3] for row in self._cut.world_from_plane[:3])

    @property
    def local_point(self) -> Vector:
        matrices = self._matrices.take(self._which, 0)
        offsets = np.transpose(self.point) - matrices[:, :3, 3]
        return tuple(np.linalg.solve(matrices[:, :3, :3], offsets[..., None])[..., 0].T)

    @property
    def normal(self) -> Vector:
        return tuple(np.full(len(self.element), each) for each in self._cut.world_from_plane[:3, 2])

    @property
    def face(self) -> Any:
        if self._volume is None:
            return None
        return self._volume_mesh.cells.numbers[self._cut.tetrahedra[self.element]]

    def has_value(self, name: str) -> bool:
        attribute = None if self._volume is None else self._volume_mesh.attributes.get(name)
        return attribute is not None and attribute.domain != "corner"

    def value_of(self, name: str) -> Vector | None:
        if self._volume is None or not self.has_value(name):
            return None
        places = np.transpose(self._in_plane)[:, None]
        values = self._cut.values_at(
            self._volume, self._volume_mesh.attributes[name], self.element, places, name
        )
        return tuple(values.reshape(len(values), -1).T)

    @property
    def _volume_mesh(self) -> Any:
        assert self._volume is not None
        return self._cut.volume_meshes[self._volume][0]


class OneCapPoint(OnePoint):
    """It reads its fields as a batch of one, so that both give the same digits."""

    def __init__(
        self, owner: HitObject, cut: "Cut", triangle: int, weights: Vector, front: bool | None
    ) -> None:
        number = int(cut.objects[triangle])
        super().__init__(owner, number, "cap", None, weights, front)
        record = np.array([(triangle, weights)], [("triangle", np.int64), ("weights", np.float64, 3)])
        volume, matrices = (
            number if number in cut.volume_meshes else None,
            np.frombuffer(owner[0]).reshape(1, 4, 4),
        )
        self._many = ManyCapPoints(cut, volume, record, matrices, np.zeros(1, np.intp))
        self._cut, self._triangle = cut, triangle

    @property
    def point(self) -> Vector:
        return _first(self._many.point)

    @property
    def local_point(self) -> Vector:
        return _first(self._many.local_point)

    @property
    def normal(self) -> Vector:
        return _first(self._many.normal)

    @property
    def face(self) -> int | None:
        return self._cut.cell_at(self._triangle)

    @property
    def data(self) -> dict[str, Any]:
        return self._cut.data_at(self._triangle, self.point)


def locate_on_cap(cuts: "tuple[Cut, ...]", number: int, point: Vector) -> "tuple[Cut, int, Vector] | None":
    """The cut, triangle and weights of a world point on an object's cap, if the point still lies on one."""
    for cut in cuts:
        x, y, height = (point - cut.world_from_plane[:3, 3]) @ cut.world_from_plane[:3, :3]
        rows = np.flatnonzero(cut.objects == number)
        corners = cut.points[cut.triangles[rows]] - (x, y)
        if not len(rows) or abs(height) > _ON_CAP * np.abs(corners).max() + 2.0**-46 * np.abs(point).max():
            continue
        b, c = np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1)
        areas = b[..., 0] * c[..., 1] - b[..., 1] * c[..., 0]
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = np.nan_to_num(areas / areas.sum(axis=1, keepdims=True), nan=-1, posinf=-1, neginf=-1)
        if weights[best := weights.min(axis=1).argmax()].min() >= -1e-6:
            return cut, int(rows[best]), tuple(weights[best].tolist())
    return None


def _first(columns: Vector) -> Vector:
    return tuple(float(column[0]) + 0.0 for column in columns)
