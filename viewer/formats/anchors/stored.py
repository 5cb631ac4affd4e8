"""Anchors, landmarks and measurements as files store them."""

from typing import Annotated, Any

from msgspec import Meta

from viewer.formats.common.documents import Record
from viewer.geometry.arrays import Triple
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor, MeasurementKind
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ElementKind

Index = Annotated[int, Meta(ge=0)]
CORNERS: dict[ElementKind, int] = {"triangle": 3, "line": 2, "point": 1}
_WEIGHT_SLACK = 0.02
"""Weights typed with two decimals still count as adding up to 1."""


class StoredAnchor(Record, kw_only=True):
    """A place on an object, or in the world. With neither, it is not placed yet."""

    position: Triple | None = None
    object: str | None = None
    triangle: Index | None = None
    line: Index | None = None
    point: Index | None = None
    barycentric: tuple[float, ...] | None = None
    local_point: Triple | None = None
    topology: str | None = None
    detached: bool = False

    def __post_init__(self) -> None:
        given = [key for key in (*CORNERS, "local_point") if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"`{given[0]}` and `{given[1]}` cannot both be given")
        if self.object is not None and not given and self.position is None:
            raise ValueError("a place on an object needs `triangle` and `barycentric`, or a `position`")
        if self.kind in ("triangle", "line"):
            weights, count = self.barycentric or (), CORNERS[self.kind]
            if (
                len(weights) != count
                or abs(sum(weights) - 1) > _WEIGHT_SLACK
                or min(weights) < -_WEIGHT_SLACK
            ):
                raise ValueError(f"`barycentric` must be {count} weights from 0 to 1 that add up to 1")

    @property
    def kind(self) -> ElementKind | None:
        return next((kind for kind in CORNERS if getattr(self, kind) is not None), None)

    @property
    def is_tied(self) -> bool:
        return self.kind is not None or self.local_point is not None


class StoredLandmark(StoredAnchor):
    """A landmark."""

    name: str


class StoredMeasurement(Record):
    """A measurement. Its values are computed anew from its points."""

    kind: MeasurementKind
    points: tuple[StoredAnchor, ...]

    def __post_init__(self) -> None:
        if not all(entry.is_tied or entry.position for entry in self.points):
            raise ValueError("each of `points` needs a `position` or a place on an object")


def anchor_fields(scene: Scene, anchor: Anchor | None) -> dict[str, Any]:
    if anchor is None:
        return {}
    fields: dict[str, Any] = {"position": tuple(map(float, position_of(scene, anchor)))}
    if anchor.object_id is None:
        return fields | {"detached": anchor.detached}
    owner, weights = scene[anchor.object_id], tuple(map(float, anchor.weights))
    if not isinstance(owner.shape, Mesh):
        return fields | {"object": owner.path, "local_point": weights}
    fields |= {"object": owner.path, anchor.kind: int(anchor.element or 0)}
    return fields | {
        "barycentric": None if anchor.kind == "point" else weights,
        "topology": topology_of(owner.shape),
    }


def stored_landmarks(scene: Scene) -> tuple[StoredLandmark, ...]:
    return tuple(StoredLandmark(mark.name, **anchor_fields(scene, mark.anchor)) for mark in scene.landmarks)


def stored_measurements(scene: Scene) -> tuple[StoredMeasurement, ...]:
    return tuple(
        StoredMeasurement(
            each.kind, tuple(StoredAnchor(**anchor_fields(scene, anchor)) for anchor in each.anchors)
        )
        for each in scene.measurements
    )
