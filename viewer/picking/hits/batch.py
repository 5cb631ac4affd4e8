"""The hits of many rays, as arrays."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.runs import distinct
from viewer.picking.hits.cap_points import ManyCapPoints, OneCapPoint
from viewer.picking.hits.hit import BATCH_FIELDS, Hit, found_hit, hit_of_point
from viewer.picking.hits.joint_weights import JointList, JointWeights, joint_weights
from viewer.picking.hits.surface_points import HitKind, ManyPoints, OnePoint
from viewer.picking.hits.texels import BatchTexels
from viewer.scene.objects.paths import Naming
from viewer.scene.shapes.attributes import is_data
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.texturing import map_names

if TYPE_CHECKING:
    from viewer.picking.acceleration.scene_mirror import SceneMirror
    from viewer.scene.cuts import Cut

_RUN = 1 << 14
"""Fields are worked out this many hits at a time, which stay in the processor's cache."""
SURFACE, CLOUD_POINT, LINE, FIRST_CAP = range(4)
"""What a record of `RawHits` is on."""
_SOURCES: dict[HitKind, int] = {"triangle": SURFACE, "point": CLOUD_POINT, "line": LINE}


class RawHits(Struct):
    """Each ray's distance and HIT_RECORD record. After a miss these hold only inf and the object -1."""

    distances: Floats
    records: NDArray[Any]
    sources: NDArray[np.uint8] | None = None
    """None where all are on a SURFACE. Elsewhere a record's `triangle` is the row of a point, or in a cut."""
    cuts: "tuple[Cut, ...]" = ()
    """For the sources from FIRST_CAP on."""

    def mark(self, rays: Ints, source: int) -> None:
        if self.sources is None:
            self.sources = np.full(len(self.records), SURFACE, np.uint8)
        self.sources[rays] = source


class Hits:
    """Arrays named like Hit's fields, shaped like the rays, each worked out when first read.

    On a miss, or where a field does not apply, numbers are -1, floats NaN and names None. `distance` is
    inf on a miss. `hits[i]` is one ray's Hit, or None. A later change to the scene changes nothing here.
    """

    distance: Floats
    shape: tuple[int, ...]
    depth: Floats
    """Along the camera's view; only from `pick_many`."""
    signed_distance: Floats
    """Only from `closest_many` with `signed`."""
    _records: NDArray[Any]
    _sources: NDArray[np.uint8] | None
    _cuts: "tuple[Cut, ...]"
    _rows_are_rays: bool
    _matrices: Floats
    _shape_ids: Ints
    _shapes: NDArray[Any]
    _with_data: dict[int, Mesh]
    _naming: Naming
    _instances: Ints

    def __init__(
        self,
        mirror: "SceneMirror",
        shape: tuple[int, ...],
        raw: RawHits,
        **more: Floats,
    ) -> None:
        distances, records = raw.distances, raw.records
        # Whichever is less to copy: a row for every object, or for every ray.
        rows_are_rays = mirror.count > len(records)
        rows = records["object_id"] if rows_are_rays else np.arange(mirror.count)
        shape_ids = mirror.shape_ids.take(rows)
        vars(self).update(
            more,
            distance=distances.reshape(shape),
            shape=shape,
            _records=records,
            _sources=raw.sources,
            _cuts=raw.cuts,
            _rows_are_rays=rows_are_rays,
            _matrices=mirror.world_from_object.take(rows, 0),
            _shape_ids=shape_ids,
            _shapes=mirror.shapes.take(shape_ids),
            _with_data=mirror.with_data,
            _naming=mirror.naming,
            _instances=mirror.instances,
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{name} cannot be assigned: hits do not change")

    def __getattr__(self, name: str) -> Any:
        """The fields that are read from the shapes."""
        if (field := BATCH_FIELDS.get(name)) is None:
            raise AttributeError(f"these hits have no field {name!r}")
        vars(self)[name] = self._gather(attrgetter(name), np.array(field.blank), len(field.columns))
        return vars(self)[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *BATCH_FIELDS]

    def __len__(self) -> int:
        return len(self.distance)

    def __repr__(self) -> str:
        return f"Hits({np.count_nonzero(self.hit)} of {self.distance.size} rays)"

    def __getitem__(self, index: int | tuple[int, ...]) -> Hit | None:
        """The index is one ray's place in the arrays: (y, x) in a map."""
        if not isinstance(distance := self.distance[index], float):
            raise TypeError(f"the index must name one ray of {self.shape}, as hits.distance[index] would")
        row = int(np.ravel_multi_index(np.atleast_1d(index), self.shape, mode="wrap"))
        record = self._records[row]
        if (number := int(record["object_id"])) < 0:
            return None
        own = row if self._rows_are_rays else number
        owner = self._matrices[own].tobytes(), self._shapes[own], self._naming, self._instances
        source = SURFACE if self._sources is None else int(self._sources[row])
        element, (u, v, w), front = int(record["triangle"]), record["weights"].tolist(), bool(record["front"])
        if source == SURFACE:
            return found_hit(owner, (float(distance), number, element, u, v, w, front))
        if source == CLOUD_POINT:
            return hit_of_point(OnePoint(owner, number, "point", element, (1.0,), None), float(distance))
        if source == LINE:
            return hit_of_point(OnePoint(owner, number, "line", element, (u, v), None), float(distance))
        on_cap = OneCapPoint(owner, self._cuts[source - FIRST_CAP], element, (u, v, w), front)
        return hit_of_point(on_cap, float(distance))

    def __iter__(self) -> Iterator[Hit | None]:
        return map(self.__getitem__, np.ndindex(self.shape))

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Every array of numbers, as `numpy.savez` takes them."""
        names = ["hit", *(name for name, field in BATCH_FIELDS.items() if field.blank is not None)]
        names += ["depth", "signed_distance"]
        arrays = {name: getattr(self, name) for name in names if hasattr(self, name)}
        arrays |= self.texels.numbers(self.texels)
        if (skinned := self._joint_weights).names:
            arrays["joints"], arrays["weights"] = skinned.joints.reshape(self.weights.shape), self.weights
            arrays["joint_names"] = np.array(skinned.names, str)
        return arrays | {f"data.{name}": values for name, values in self.data.items()}

    @cached_property
    def object_id(self) -> Ints:
        return self._records["object_id"].copy().reshape(self.shape)

    @cached_property
    def hit(self) -> Bools:
        return self.distance < np.inf

    @cached_property
    def triangle(self) -> Ints:
        return np.where(self._is_on(SURFACE), self._records["triangle"].reshape(self.shape), -1)

    @cached_property
    def element(self) -> Ints:
        return np.where(
            self._is_on(CLOUD_POINT) | self._is_on(LINE),
            self._records["triangle"].reshape(self.shape),
            self.triangle,
        )

    @cached_property
    def kind(self) -> NDArray[Any]:
        conditions = [~self.hit, self.triangle >= 0, *map(self._is_on, (SURFACE, CLOUD_POINT, LINE))]
        return np.array([None, "triangle", "sphere", "point", "line", "cap"], object)[
            np.select(conditions, range(5), 5)
        ]

    @cached_property
    def front(self) -> Bools:
        return self.hit & (self._records["front"].reshape(self.shape) != 0)

    @cached_property
    def barycentric(self) -> Floats:
        return np.where(self.element[..., None] < 0, np.nan, self._records["weights"].reshape(*self.shape, 3))

    @cached_property
    def object(self) -> NDArray[Any]:
        return np.array([*self._naming.names, None], object)[self.object_id]

    @cached_property
    def path(self) -> NDArray[Any]:
        return np.array([*self._naming.paths, None], object)[self.object_id]

    @cached_property
    def instance(self) -> Ints:
        return np.append(self._instances, -1)[self.object_id]

    @cached_property
    def data(self) -> dict[str, NDArray[Any]]:
        """An array for each data attribute in the scene: float64, or int64 where all give whole numbers."""
        samples: dict[str, list[NDArray[Any]]] = {}
        for mesh in self._with_data.values():
            for name in filter(is_data, mesh.attributes):
                samples.setdefault(name, []).append(mesh.attributes[name].values)
        return {name: self._data(name, arrays) for name, arrays in samples.items()}

    @cached_property
    def texels(self) -> BatchTexels:
        """For each map, the arrays that are named like the keys of a Hit's."""
        return BatchTexels(map_names(self._shapes_hit), self.shape, self._runs)

    @cached_property
    def joints(self) -> NDArray[Any]:
        """(..., k): their names, the heaviest first. k is the most that any hit has."""
        return self._joint_weights.joint_names.reshape(*self.shape, self._joint_weights.joints.shape[1])

    @cached_property
    def weights(self) -> Floats:
        """(..., k), of those joints."""
        return self._joint_weights.weights.reshape(*self.shape, self._joint_weights.joints.shape[1])

    def joint_weights(self, listed: JointList) -> JointWeights:
        """With a row for each ray, in terms that several batches on one scene can share."""
        return joint_weights(self._runs(), len(self._records), listed)

    def has_data(self, name: str) -> Bools:
        """Which hits have a value of this name. Among whole numbers, it tells a label -1 from none."""
        return self._gather(lambda points: points.has_value(name), np.array(False), 0)

    @cached_property
    def _shapes_hit(self) -> list[Shape]:
        hit = self.hit.ravel()
        shapes = self._shapes[hit if self._rows_are_rays else distinct(self._records["object_id"][hit])]
        return list(dict.fromkeys(shapes.tolist()))

    @cached_property
    def _joint_weights(self) -> JointWeights:
        joints, weights, names = self.joint_weights(JointList.of(self._shapes_hit))
        used = (joints >= 0).any(axis=0)
        return JointWeights(joints[:, used], weights[:, used], names)

    def _data(self, name: str, arrays: list[NDArray[Any]]) -> NDArray[Any]:
        blank = np.array(np.nan if any(each.dtype.kind == "f" for each in arrays) else -1)
        width = max(each.shape[1] if each.ndim > 1 else 0 for each in arrays)
        values = self._gather(lambda points: points.value_of(name), blank, max(width, 1))
        return values if width else values[..., 0]

    def _is_on(self, source: int) -> Bools:
        if self._sources is None:
            return self.hit & (source == SURFACE)
        return self.hit & (self._sources.reshape(self.shape) == source)

    @cached_property
    def _groups(self) -> list[tuple[Callable[..., ManyPoints], Ints]]:
        """The rays that hit each shape or cap, with what reads their fields."""
        groups: list[tuple[Callable[..., ManyPoints], Ints]] = []
        for kind, source in _SOURCES.items():
            for shape, rays in self._by_shape(np.flatnonzero(self._is_on(source))):
                groups.append((partial(ManyPoints, shape, kind), rays))
        for index, cut in enumerate(self._cuts):
            rays = np.flatnonzero(self._is_on(FIRST_CAP + index))
            objects = self._records["object_id"][rays]
            groups.append(
                (partial(ManyCapPoints, cut, None), rays[~np.isin(objects, list(cut.volume_meshes))])
            )
            groups += [
                (partial(ManyCapPoints, cut, each), rays[objects == each]) for each in cut.volume_meshes
            ]
        return groups

    def _by_shape(self, rays: Ints) -> list[tuple[Shape, Ints]]:
        if not len(rays):
            return []
        rows = rays if self._rows_are_rays else self._records["object_id"][rays]
        if (most := self._shape_ids.max()) == 0:
            return [(self._shapes[rows[0]], rays)]
        shape_ids = self._shape_ids[rows]
        order = np.argsort(shape_ids.astype(np.min_scalar_type(most)), kind="stable")
        starts = np.flatnonzero(np.diff(shape_ids[order], prepend=-1))
        return list(zip(self._shapes[rows[order[starts]]], np.split(rays[order], starts[1:]), strict=True))

    def _runs(self) -> Iterator[tuple[ManyPoints, Ints]]:
        for points_of, all_rays in self._groups:
            for start in range(0, len(all_rays), _RUN):
                rays = all_rays[start : start + _RUN]
                records = self._records.take(rays)
                which = rays if self._rows_are_rays else records["object_id"]
                yield points_of(records, self._matrices, which), rays

    def _gather(self, field: Callable[[ManyPoints], Any], blank: NDArray[Any], width: int) -> NDArray[Any]:
        """A `width` of 0 is for a field of one number."""
        values = np.full((len(self._records), max(width, 1)), blank)
        for points, rays in self._runs():
            if (found := field(points)) is not None:
                for axis, column in enumerate(found if width else [found]):
                    values[rays, axis] = column
        return values.reshape(*self.shape, width) if width else values.reshape(self.shape)
