"""What was hit, and where."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from viewer.geometry.arrays import Triple, as_triple
from viewer.geometry.spots import difference, dot
from viewer.picking.spot import Crossing, Spot
from viewer.scene.mesh import ElementKind
from viewer.scene.scene import Scene

HitKind: TypeAlias = ElementKind | Literal["sphere"]


@dataclass(frozen=True, repr=False)
class Hit:
    """Numbers count from 0, and a field that does not apply is None.

    Each field is worked out when first read, from the scene as it was at the time of the hit.
    """

    object: str
    path: str
    """The names from the root, joined by "/" and made unique."""
    object_id: int
    point: Triple
    local_point: Triple
    distance: float
    """From the ray's origin, in world units."""
    face: int | None
    """The file's number for the polygon, polyline or point."""
    triangle: int | None
    vertices: tuple[int, ...] | None
    """The file's numbers for the corners."""
    barycentric: tuple[float, ...] | None
    normal: Triple | None
    """The unit geometric normal in the world, out of the front side."""
    front: bool | None
    """Whether the ray met the front side."""
    shading_normal: Triple | None
    uv: tuple[float, float] | None
    color: tuple[float, float, float, float] | None
    """The vertex colour and alpha, from 0 to 1."""
    primitive: int | None
    instance: int | None
    material: str | None
    kind: HitKind
    element: int | None
    """The row in the mesh's triangles, lines or points."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in _FIELDS:
                raise AttributeError(f"a Hit has no field {name!r}")
            known = self.__dict__
            if "_spot" not in known:
                known["_spot"] = Spot.of_crossing(*known["_found"])
            known[name] = value = getattr(known["_spot"], name)
            return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, tuple(self.to_dict().values())

    def __repr__(self) -> str:
        where = (
            "" if self.face is None else f", {'face' if self.kind == 'triangle' else self.kind}={self.face}"
        )
        return f"Hit({self.path!r}{where}, point={self.point}, distance={self.distance})"

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}

    def to_json(self) -> str:
        """One line, with every digit."""
        return json.dumps(self.to_dict())


_FIELDS = dict.fromkeys(field.name for field in fields(Hit))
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
    """The Hit of a known spot: one weight for each corner of the element, or a sphere's local point.

    `distance` is measured from `origin`, and is negative behind it. With no ray it is 0, and `front` is None.
    """
    row = None if element is None or kind == "sphere" else int(element)
    placement, hit = scene.world_from_object[object_id].tobytes(), _new(Hit)
    spot = Spot(scene, int(object_id), placement, kind, row, tuple(map(float, weights)), front=None)
    vars(hit).update(_spot=spot, distance=0.0)
    heading = None if direction is None else as_triple(direction, "direction")
    if origin is not None:
        reach = difference(hit.point, as_triple(origin, "origin"))
        heading = heading or (reach[0], reach[1], reach[2])
        vars(hit)["distance"] = math.copysign(math.hypot(*reach), dot(reach, heading) + 0.0)
    if heading is not None and hit.normal is not None:
        vars(hit)["front"] = dot(hit.normal, heading) < 0
    return hit


def found_hit(scene: Scene, placement: bytes, crossing: Crossing) -> Hit:
    """The Hit of a crossing that a kernel found. `placement` is the bytes of the object's world matrix."""
    hit = _new(Hit)
    known = hit.__dict__
    known["distance"] = crossing[0]
    known["_found"] = scene, placement, crossing
    return hit
