"""The hits of many rays, as arrays."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.spots import Vector, world_normal, world_point
from viewer.picking.hit import Hit, found_hit
from viewer.picking.hit_run import HitRun
from viewer.scene.scene import Scene

_RUN = 1 << 14
"""Fields are worked out this many hits at a time, which stay in the processor's cache."""
_ARRAYS = (
    *("hit", "distance", "object_id", "point", "local_point", "face", "triangle", "vertices", "barycentric"),
    *("normal", "front", "shading_normal", "uv", "color", "primitive", "instance"),
)


class Hits:
    """Arrays named like Hit's fields, shaped like the rays, each worked out when first read.

    On a miss, or where a field does not apply, numbers are -1, floats NaN and names None. `distance` is
    inf on a miss. `hits[i]` is one ray's Hit, or None. A later change to the scene changes nothing here.
    """

    depth: Floats
    """Along the camera's view; only from `pick_many`."""

    def __init__(
        self, scene: Scene, shape: tuple[int, ...], distances: Floats, crossings: NDArray[Any]
    ) -> None:
        self.distance = distances.reshape(shape)
        self.shape = shape
        self._scene, self._crossings = scene, crossings
        # Whichever is less to copy: every object's matrix, or every ray's.
        self._matrix_for_each_ray = len(scene) > len(crossings)
        self._matrices = (
            scene.world_from_object[crossings["object_id"]]
            if self._matrix_for_each_ray
            else scene.world_from_object.copy()
        )

    def __len__(self) -> int:
        return len(self.distance)

    def __repr__(self) -> str:
        return f"Hits({np.count_nonzero(self.hit)} of {self.distance.size} rays)"

    def __getitem__(self, index: int | tuple[int, ...]) -> Hit | None:
        """The index is one ray's place in the arrays: (y, x) in a map."""
        if not isinstance(distance := self.distance[index], float):
            raise TypeError(f"the index must name one ray of {self.shape}, as hits.distance[index] would")
        row = int(np.ravel_multi_index(np.atleast_1d(index), self.shape, mode="wrap"))
        number, triangle, weights, front, _ = self._crossings[row].item()
        if number < 0:
            return None
        placement = self._matrices[row if self._matrix_for_each_ray else number].tobytes()
        u, v, w = weights.tolist()
        return found_hit(self._scene, placement, (float(distance), number, triangle, u, v, w, front))

    def __iter__(self) -> Iterator[Hit | None]:
        return map(self.__getitem__, np.ndindex(self.shape))

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Every array of numbers, as `numpy.savez` takes them."""
        return {name: getattr(self, name) for name in (*_ARRAYS, "depth") if hasattr(self, name)}

    @cached_property
    def object_id(self) -> Ints:
        return self._crossings["object_id"].copy().reshape(self.shape)

    @cached_property
    def hit(self) -> Bools:
        return self.distance < np.inf

    @cached_property
    def triangle(self) -> Ints:
        return np.where(self.hit, self._crossings["triangle"].reshape(self.shape), -1)

    @cached_property
    def front(self) -> Bools:
        return self.hit & (self._crossings["front"].reshape(self.shape) != 0)

    @cached_property
    def barycentric(self) -> Floats:
        return np.where(
            self.triangle[..., None] < 0, np.nan, self._crossings["weights"].reshape(*self.shape, 3)
        )

    @cached_property
    def object(self) -> NDArray[Any]:
        return np.array([*self._scene.names, None], object)[self.object_id]

    @cached_property
    def path(self) -> NDArray[Any]:
        return np.array([*self._scene.paths, None], object)[self.object_id]

    @cached_property
    def instance(self) -> Ints:
        return np.append(self._scene.instances, -1)[self.object_id]

    @cached_property
    def local_point(self) -> Floats:
        return self._gather(HitRun.local_point, np.nan, 3)

    @cached_property
    def point(self) -> Floats:
        return self._gather(lambda run: world_point(run.matrices(), run.local_point()), np.nan, 3)

    @cached_property
    def normal(self) -> Floats:
        return self._gather(lambda run: world_normal(run.matrices(), run.local_normal()), np.nan, 3)

    @cached_property
    def shading_normal(self) -> Floats:
        return self._gather(HitRun.shading_normal, np.nan, 3)

    @cached_property
    def uv(self) -> Floats:
        return self._gather(lambda run: run.mesh and run.blended(run.mesh.uvs), np.nan, 2)

    @cached_property
    def color(self) -> Floats:
        return self._gather(lambda run: run.mesh and run.blended(run.mesh.colors), np.nan, 4)

    @cached_property
    def vertices(self) -> Ints:
        return self._gather(HitRun.vertices, -1, 3)

    @cached_property
    def face(self) -> Ints:
        return self._gather(lambda run: run.label("faces", run.triangles), -1, 1)[..., 0]

    @cached_property
    def primitive(self) -> Ints:
        return self._gather(lambda run: run.label("primitives", -1), -1, 1)[..., 0]

    @cached_property
    def material(self) -> NDArray[Any]:
        return self._gather(HitRun.material, None, 1)[..., 0]

    @cached_property
    def _rows_by_shape(self) -> list[tuple[Any, Ints]]:
        rows = np.flatnonzero(self.hit)
        if len(self._scene.shapes) == 1:
            return [(self._scene.shapes[0], rows)]
        shape_ids = self._scene.shape_ids[self._crossings["object_id"][rows]]
        order = np.argsort(shape_ids.astype(np.min_scalar_type(len(self._scene.shapes))), kind="stable")
        starts = np.flatnonzero(np.diff(shape_ids[order], prepend=-1))
        shapes = [self._scene.shapes[each] for each in shape_ids[order[starts]].tolist()]
        return list(zip(shapes, np.split(rows[order], starts[1:]), strict=False))

    def _gather(self, field: Callable[[HitRun], Vector | None], blank: Any, width: int) -> NDArray[Any]:
        values = np.full((len(self._crossings), width), blank)
        for shape, all_rows in self._rows_by_shape:
            for start in range(0, len(all_rows), _RUN):
                rows = all_rows[start : start + _RUN]
                crossings = self._crossings.take(rows)
                which = rows if self._matrix_for_each_ray else crossings["object_id"]
                for axis, column in enumerate(field(HitRun(shape, crossings, self._matrices, which)) or ()):
                    values[rows, axis] = column
        return values.reshape(*self.shape, width)
