"""What was hit, and where. The fields of `Hit` also define the arrays of a batch and the columns of a CSV."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import ArrayLike

from viewer.geometry.arrays import as_triple
from viewer.geometry.componentwise import difference, dot
from viewer.picking.hits.cap_points import OneCapPoint, locate_on_cap
from viewer.picking.hits.surface_points import HitKind as HitKind
from viewer.picking.hits.surface_points import HitObject, OnePoint, RawHit
from viewer.picking.hits.texels import texels_of
from viewer.picking.hits.vectors import Vector3
from viewer.scene.scene import Scene


class BatchField(NamedTuple):
    place: int
    """Among the fields that a command writes."""
    blank: Any
    """On a miss, or where it does not apply."""
    columns: tuple[str, ...]
    """In a CSV file, for a field of several numbers."""


def _in_batches(place: int, blank: Any, columns: str = "") -> Any:
    return field(metadata={"batch": BatchField(place, blank, tuple(columns.split()))})


@dataclass(frozen=True, repr=False, kw_only=True)
class Hit:
    """Numbers count from 0, and a field that does not apply is None.

    Each field is worked out when first read, from the scene as it was at the time of the hit.
    """

    object: str = _in_batches(2, None)
    path: str = _in_batches(3, None)
    """The names from the root, joined by "/" and made unique."""
    object_id: int = _in_batches(4, -1)
    point: Vector3 = _in_batches(1, math.nan, "x y z")
    local_point: Vector3 = _in_batches(9, math.nan, "local_x local_y local_z")
    distance: float = _in_batches(0, math.inf)
    """From the ray's origin, in world units."""
    face: int | None = _in_batches(5, -1)
    """The file's number for the polygon, polyline or point; on the cap of a volume mesh, for the cell."""
    triangle: int | None = _in_batches(6, -1)
    vertices: tuple[int, ...] | None = _in_batches(10, -1, "v0 v1 v2")
    """The file's numbers for the corners."""
    barycentric: tuple[float, ...] | None = _in_batches(11, math.nan, "b0 b1 b2")
    normal: Vector3 | None = _in_batches(7, math.nan, "nx ny nz")
    """The unit geometric normal in the world, out of the front side."""
    front: bool | None = _in_batches(8, False)
    """Whether the ray met the front side."""
    shading_normal: Vector3 | None = _in_batches(12, math.nan, "shading_nx shading_ny shading_nz")
    uv: tuple[float, float] | None = _in_batches(13, math.nan, "u v")
    color: tuple[float, float, float, float] | None = _in_batches(14, math.nan, "red green blue alpha")
    """The vertex colour and alpha, from 0 to 1."""
    primitive: int | None = _in_batches(15, -1)
    instance: int | None = _in_batches(16, -1)
    material: str | None = _in_batches(17, None)
    group: str | None = _in_batches(18, None)
    """The OBJ group within the object."""
    kind: HitKind = _in_batches(19, None)
    element: int | None = field()
    """The row in the mesh's triangles, lines or points."""
    data: dict[str, Any] = field(hash=False)
    """The value of each of the mesh's data attributes."""
    joints: tuple[str, ...] | None = field()
    """The joints of a skin that move this point, the heaviest first."""
    weights: tuple[float, ...] | None = field()
    """Of those joints. They add up to 1."""
    texels: dict[str, dict[str, Any]] = field(hash=False)
    """For each of the maps: `texture`, `size`, `uv_set`, `uv`, `texel`, `bits`, `rgba` and `value`."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in _FIELDS:
                raise AttributeError(f"a Hit has no field {name!r}")
            known = self.__dict__
            if "_point" not in known:
                known["_point"] = OnePoint.of_raw_hit(*known["_found"])
            value = (
                texels_of(known["_point"])
                if name == "texels"
                else getattr(known["_point"], "joint_weights" if name == "weights" else name)
            )
            known[name] = value = Vector3(value) if value and name in _VECTORS else value
            return value

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Hit, **{name: getattr(self, name) for name in _FIELDS}), ()

    def __repr__(self) -> str:
        where = (
            "" if self.face is None else f", {'face' if self.kind == 'triangle' else self.kind}={self.face}"
        )
        return f"Hit({self.path!r}{where}, point={self.point}, distance={self.distance})"

    def _repr_html_(self) -> str:
        from viewer.picking.hit_table import html_table

        return html_table(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Of plain values only."""
        values = {name: getattr(self, name) for name in _FIELDS}
        return values | {name: tuple(values[name]) for name in _VECTORS if values[name]}

    def to_json(self) -> str:
        """One line, with every digit."""
        return json.dumps(self.to_dict())


_VECTORS = {"point", "local_point", "normal", "shading_normal"}
_FIELDS = dict.fromkeys(each.name for each in fields(Hit))
BATCH_FIELDS: dict[str, BatchField] = dict(
    sorted(
        ((each.name, each.metadata["batch"]) for each in fields(Hit) if each.metadata),
        key=lambda each: each[1].place,
    )
)
_new = object.__new__


def hit_at(
    scene: Scene,
    object_id: int,
    kind: HitKind,
    element: int | None,
    weights: Sequence[float],
    origin: ArrayLike | None = None,
    direction: ArrayLike | None = None,
) -> Hit:
    """The Hit of a known point: one weight for each corner of the element, or else the local point."""
    owner = (
        scene.world_from_object[object_id].tobytes(),
        scene.shape_of(object_id),
        scene.naming,
        scene.instances,
    )
    row = None if element is None or kind in ("sphere", "cap") else int(element)
    point = OnePoint(owner, int(object_id), kind, row, tuple(map(float, weights)), None)
    hit = hit_from(point, origin, direction)
    if kind == "cap" and scene.sections:
        from viewer.scene.cuts import caps_of

        if on_cap := locate_on_cap(caps_of(scene), point.object_id, point.point):
            hit = hit_from(OneCapPoint(owner, *on_cap, None), origin, direction)
            vars(hit).update(point=Vector3(point.point), local_point=Vector3(point.local_point))
    return hit


def hit_from(point: OnePoint, origin: ArrayLike | None, direction: ArrayLike | None = None) -> Hit:
    """`distance` runs from `origin`, and is negative behind it. With no ray it is 0, and `front` None."""
    hit = hit_of_point(point, 0.0)
    heading = None if direction is None else as_triple(direction, "direction")
    if origin is not None:
        reach = difference(hit.point, as_triple(origin, "origin"))
        heading = heading or (reach[0], reach[1], reach[2])
        vars(hit)["distance"] = math.copysign(math.hypot(*reach), dot(reach, heading) + 0.0)
    if heading is not None and hit.normal is not None:
        vars(hit)["front"] = dot(hit.normal, heading) < 0
    return hit


def hit_of_point(point: OnePoint, distance: float) -> Hit:
    hit = _new(Hit)
    vars(hit).update(_point=point, distance=distance)
    return hit


def found_hit(owner: HitObject, raw: RawHit) -> Hit:
    """The Hit that a kernel found."""
    hit = _new(Hit)
    known = hit.__dict__
    known["distance"] = raw[0]
    known["_found"] = owner, raw
    return hit
