"""Stored spots, on their way back onto a model that may have changed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from viewer.formats.notices import DETACHED, FOLLOWED, notice
from viewer.formats.spots import Measured, NamedSpot, Spot
from viewer.scene.anchoring import detached, restored, topology_of
from viewer.scene.annotations import Anchor, Landmark, Measurement
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene


class Restorer:
    """Turns spots into anchors, and keeps count of those that did not come back where they were.

    With `from_other_model`, a spot may move to the one object that has its topology, whatever its name.
    """

    def __init__(self, scene: Scene, from_other_model: bool = False) -> None:
        self.scene, self.from_other_model = scene, from_other_model
        self._followed: list[str] = []
        self._detached: list[str] = []
        self._by_topology: dict[str, list[int]] = {}
        self._named = cache(self._find)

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
                fault = (
                    "is not in the scene exactly once"
                    if named is None
                    else f"has no such {spot.kind or 'sphere'}"
                )
                raise ValueError(f'{label} lies on the object "{spot.object}", which {fault}')
            return anchor
        if anchor is None or anchor.detached or (anchor.position != spot.position and not may_move):
            self._detached.append(label)
            return detached(spot.position)
        if anchor.position != spot.position:
            self._followed.append(label)
        return anchor

    def notices(self) -> list[str]:
        return notice(FOLLOWED, self._followed) + notice(DETACHED, self._detached)

    def _find(self, name: str | None) -> int | None:
        """By path or unique name. A group, or no name, stands for the only shape within it."""
        scene = self.scene
        number = None if name is None else scene.number_at(name)
        if number is None and name is not None:
            if scene.names.count(name) != 1:
                return None
            number = scene.names.index(name)
        if number is not None and scene.shape_ids[number] >= 0:
            return number
        within = np.arange(len(scene)) if number is None else scene.with_descendants([number])
        return _only(within[scene.shape_ids[within] >= 0].tolist())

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


def _only(numbers: list[int]) -> int | None:
    return numbers[0] if len(numbers) == 1 else None


def _scaled(values: tuple[float, ...], excess: float) -> tuple[float, ...]:
    """Divided by `excess`, unless that is 1 but for rounding: then every digit stays."""
    return values if not excess or abs(excess - 1) < 1e-13 else tuple(value / excess for value in values)
