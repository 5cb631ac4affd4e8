"""Anchors as files store them, and their way back onto a model that may have changed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from viewer.formats.documents import Record
from viewer.geometry.arrays import Triple
from viewer.scene.anchoring import detached, position_of, restored, topology_of
from viewer.scene.annotations import Anchor, Landmark, Measurement, MeasurementKind
from viewer.scene.mesh import ElementKind, Mesh
from viewer.scene.scene import Scene

Index = Annotated[int, Meta(ge=0)]
CORNERS: dict[ElementKind, int] = {"triangle": 3, "line": 2, "point": 1}
_WEIGHT_SLACK = 0.02
"""Weights typed with two decimals still count as adding up to 1."""


class Spot(Record, kw_only=True):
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


class NamedSpot(Spot):
    """A landmark."""

    name: str


class Measured(Record):
    """A measurement. Its values are computed anew from its points."""

    kind: MeasurementKind
    points: tuple[Spot, ...]

    def __post_init__(self) -> None:
        if not all(spot.is_tied or spot.position for spot in self.points):
            raise ValueError("each of `points` needs a `position` or a place on an object")


def spot_fields(scene: Scene, anchor: Anchor | None) -> dict[str, Any]:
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


def named_spots(scene: Scene) -> tuple[NamedSpot, ...]:
    return tuple(NamedSpot(mark.name, **spot_fields(scene, mark.anchor)) for mark in scene.landmarks)


def measured_spots(scene: Scene) -> tuple[Measured, ...]:
    return tuple(
        Measured(each.kind, tuple(Spot(**spot_fields(scene, anchor)) for anchor in each.anchors))
        for each in scene.measurements
    )


class Restorer:
    """Turns spots into anchors, and keeps count of those that did not come back where they were.

    With `from_other_model`, a spot may move to the one object that has its topology, whatever its name.
    """

    def __init__(self, scene: Scene, from_other_model: bool = False) -> None:
        self.scene, self.from_other_model = scene, from_other_model
        self._followed: list[str] = []
        self._detached: list[str] = []
        self._by_topology: dict[str, list[int]] = {}

    def landmarks(self, spots: Iterable[NamedSpot]) -> tuple[Landmark, ...]:
        return tuple(Landmark(spot.name, self.anchor(spot, f'"{spot.name}"')) for spot in spots)

    def measurements(self, stored: Iterable[Measured]) -> tuple[Measurement, ...]:
        found = []
        for number, each in enumerate(stored, 1):
            anchors = (self.anchor(spot, f"measurement {number}") for spot in each.points)
            found.append(Measurement(each.kind, tuple(filter(None, anchors))))
        return tuple(found)

    def anchor(self, spot: Spot, label: str) -> Anchor | None:
        if not spot.is_tied:
            return spot.position and Anchor(spot.position, detached=spot.detached)
        named = self._named(spot.object)
        anchor, may_move = self._on(named, spot), spot.topology is not None or spot.local_point is not None
        if anchor is None and spot.topology is not None:
            anchor, may_move = self._on(self._with_topology(spot.topology), spot), self.from_other_model
        if spot.position is None:
            if anchor is None or anchor.detached:
                fault = "is not in the scene" if named is None else f"has no such {spot.kind or 'sphere'}"
                raise ValueError(f'{label} lies on the object "{spot.object}", which {fault}')
            return anchor
        if anchor is None or anchor.detached or (anchor.position != spot.position and not may_move):
            self._detached.append(label)
            return detached(spot.position)
        if anchor.position != spot.position:
            self._followed.append(label)
        return anchor

    def notices(self) -> list[str]:
        outcomes = {
            "Moved with the surface, which lies elsewhere than when it was saved": self._followed,
            "Detached at the saved position, as the object is gone or has another topology": self._detached,
        }
        return [f"{outcome}: {listing(labels)}." for outcome, labels in outcomes.items() if labels]

    def _named(self, name: str | None) -> int | None:
        scene = self.scene
        if name is None:
            return _only(np.flatnonzero(scene.shape_ids >= 0).tolist())
        if (number := scene.number_at(name)) is not None:
            return number
        return scene.names.index(name) if scene.names.count(name) == 1 else None

    def _with_topology(self, topology: str) -> int | None:
        if not self._by_topology:
            prints = [topology_of(shape) if isinstance(shape, Mesh) else "" for shape in self.scene.shapes]
            for number, shape_id in enumerate(self.scene.shape_ids.tolist()):
                self._by_topology.setdefault(prints[shape_id] if shape_id >= 0 else "", []).append(number)
        return _only(self._by_topology.get(topology, []))

    def _on(self, number: int | None, spot: Spot) -> Anchor | None:
        """The spot on that object, unless the object cannot be the one that it was placed on."""
        shape = None if number is None else self.scene[number].shape
        if shape is None or isinstance(shape, Mesh) != (spot.kind is not None):
            return None
        anchor = Anchor(spot.position or (math.inf,) * 3, number)
        if isinstance(shape, Mesh):
            kind = spot.kind or "triangle"
            element, weights = getattr(spot, kind), (1.0,) if kind == "point" else spot.barycentric or ()
            if element >= len(shape.elements(kind)) or spot.topology not in (None, topology_of(shape)):
                return None
            anchor = replace(anchor, kind=kind, element=element, weights=_scaled(weights, sum(weights)))
        else:
            local = spot.local_point or ()
            anchor = replace(anchor, kind="sphere", weights=_scaled(local, math.hypot(*local) / shape.radius))
        return restored(self.scene, anchor)


def listing(labels: list[str], most: int = 5) -> str:
    labels = list(dict.fromkeys(labels))
    return ", ".join(labels[:most]) + (f" and {len(labels) - most:,} more" if len(labels) > most else "")


def _only(numbers: list[int]) -> int | None:
    return numbers[0] if len(numbers) == 1 else None


def _scaled(values: tuple[float, ...], excess: float) -> tuple[float, ...]:
    """Divided by `excess`, unless that is 1 but for rounding: then every digit stays."""
    return values if not excess or abs(excess - 1) < 1e-13 else tuple(value / excess for value in values)
