"""Stored anchors, on their way back onto a model that may have changed."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from viewer.formats.anchors.stored import StoredAnchor, StoredLandmark, StoredMeasurement
from viewer.formats.common.notices import Outcome, notice
from viewer.scene.annotations.anchoring import detached, restored
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh


class Restorer:
    """Turns anchors into anchors, and keeps count of those that did not come back where they were.

    With `from_other_model`, an anchor may move to the one object that has its topology, whatever its name.
    """

    def __init__(self, scene: Scene, from_other_model: bool = False) -> None:
        self.scene, self.from_other_model = scene, from_other_model
        self._followed: list[str] = []
        self._detached: list[str] = []
        self._by_topology: dict[str, list[int]] = {}
        self._named = cache(self._find)

    def landmarks(self, entries: Iterable[StoredLandmark]) -> tuple[Landmark, ...]:
        return tuple(Landmark(entry.name, self.anchor(entry, f'"{entry.name}"')) for entry in entries)

    def measurements(self, stored: Iterable[StoredMeasurement]) -> tuple[Measurement, ...]:
        found = []
        for number, each in enumerate(stored, 1):
            anchors = (self.anchor(entry, f"measurement {number}") for entry in each.points)
            found.append(Measurement(each.kind, tuple(filter(None, anchors))))
        return tuple(found)

    def anchor(self, entry: StoredAnchor, label: str) -> Anchor | None:
        if not entry.is_tied:
            return entry.position and Anchor(entry.position, detached=entry.detached)
        named = self._named(entry.object)
        anchor, may_move = self._on(named, entry), entry.topology is not None or entry.local_point is not None
        if anchor is None and entry.topology is not None:
            anchor, may_move = self._on(self._with_topology(entry.topology), entry), self.from_other_model
        if entry.position is None:
            if anchor is None or anchor.detached:
                fault = (
                    "is not in the scene exactly once"
                    if named is None
                    else f"has no such {entry.kind or 'sphere'}"
                )
                raise ValueError(f'{label} lies on the object "{entry.object}", which {fault}')
            return anchor
        if anchor is None or anchor.detached or (anchor.position != entry.position and not may_move):
            self._detached.append(label)
            return detached(entry.position)
        if anchor.position != entry.position:
            self._followed.append(label)
        return anchor

    def notices(self) -> list[str]:
        return notice(Outcome.FOLLOWED, self._followed) + notice(Outcome.DETACHED, self._detached)

    def _find(self, name: str | None) -> int | None:
        """By path or unique name. A group, or no name, stands for the only shape within it."""
        scene = self.scene
        number = None if name is None else scene.number_at(name)
        if number is None and name is not None:
            if len(named := scene.numbers_named(name)) != 1:
                return None
            number = named[0]
        if number is not None and scene.shape_ids[number] >= 0:
            return number
        within = np.arange(scene.row_count) if number is None else scene.with_descendants([number])
        return _only(within[scene.shape_ids[within] >= 0].tolist())

    def _with_topology(self, topology: str) -> int | None:
        if not self._by_topology:
            prints = [topology_of(shape) if isinstance(shape, Mesh) else "" for shape in self.scene.shapes]
            for number, shape_id in enumerate(self.scene.shape_ids.tolist()):
                self._by_topology.setdefault(prints[shape_id] if shape_id >= 0 else "", []).append(number)
        return _only(self._by_topology.get(topology, []))

    def _on(self, number: int | None, entry: StoredAnchor) -> Anchor | None:
        """The anchor on that object, unless the object cannot be the one that it was placed on."""
        shape = None if number is None else self.scene[number].shape
        if shape is None or isinstance(shape, Mesh) != (entry.kind is not None):
            return None
        anchor = Anchor(entry.position or (math.inf,) * 3, number)
        if isinstance(shape, Mesh):
            kind = entry.kind or "triangle"
            element, weights = getattr(entry, kind), (1.0,) if kind == "point" else entry.barycentric or ()
            if element >= len(shape.elements(kind)) or entry.topology not in (None, topology_of(shape)):
                return None
            anchor = replace(anchor, kind=kind, element=element, weights=_scaled(weights, sum(weights)))
        else:
            local = entry.local_point or ()
            anchor = replace(anchor, kind="sphere", weights=_scaled(local, math.hypot(*local) / shape.radius))
        return restored(self.scene, anchor)


def _only(numbers: list[int]) -> int | None:
    return numbers[0] if len(numbers) == 1 else None


def _scaled(values: tuple[float, ...], excess: float) -> tuple[float, ...]:
    """Divided by `excess`, unless that is 1 but for rounding: then every digit stays."""
    return values if not excess or abs(excess - 1) < 1e-13 else tuple(value / excess for value in values)
