"""Stored anchors, on their way back onto a model that may have changed."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np

from viewer.formats.anchors.stored import (
    StoredAnchor,
    StoredLandmark,
    StoredMeasurement,
    StoredPart,
    StoredSurface,
    parts_from,
)
from viewer.formats.common.notices import Outcome, notice
from viewer.geometry.arrays import Triple
from viewer.scene.annotations.anchoring import restored
from viewer.scene.annotations.parts import Parts, has_namesakes, match_parts, plain_path
from viewer.scene.annotations.retying import by_number, retie, waiting
from viewer.scene.annotations.types import (
    UNKNOWN_POSITION,
    Anchor,
    Landmark,
    Measurement,
    Operand,
    Tie,
    Witness,
)
from viewer.scene.scene import Scene
from viewer.scene.shapes.comparing import topology_of
from viewer.scene.shapes.mesh import Mesh


class Restorer:
    """Turns stored anchors into anchors, and keeps count of those that did not come back where they were.

    With `from_other_model`, an anchor may move to the one object that has its topology, whatever its name.
    `surfaces` and `parts` are those of an AnchorWriter. `scale` takes lengths to the scene's unit.
    A scene `is_incomplete` while a file is missing, and then a place may name an object that it lacks.
    """

    def __init__(
        self,
        scene: Scene,
        from_other_model: bool = False,
        surfaces: Sequence[StoredSurface] = (),
        parts: Sequence[StoredPart] = (),
        scale: float = 1.0,
        is_incomplete: bool = False,
    ) -> None:
        self._is_incomplete = is_incomplete
        self.scene, self.from_other_model = scene, from_other_model
        self._parts, self._scale = parts, scale
        self._witnesses = [
            Witness(tuple(map(self._converted, each.matrix)), each.box, each.sample) for each in surfaces
        ]
        self._followed: list[str] = []
        self._detached: list[str] = []
        self.heir_of, self._named = cache(self._find_heir), cache(self._find_named)

    def landmarks(self, entries: Iterable[StoredLandmark]) -> tuple[Landmark, ...]:
        entries = list(entries)
        anchors = self.anchors(entries, [f'"{entry.name}"' for entry in entries])
        return tuple(Landmark(entry.name, anchor) for entry, anchor in zip(entries, anchors, strict=True))

    def measurements(self, stored: Iterable[StoredMeasurement]) -> tuple[Measurement, ...]:
        stored = list(stored)
        labels = [measurement_label(each.name, row) for row, each in enumerate(stored) for _ in each.points]
        anchors = filter(None, self.anchors([entry for each in stored for entry in each.points], labels))
        return tuple(
            Measurement(
                each.kind,
                tuple(next(anchors) for _ in each.points),
                each.name,
                tuple(
                    Operand(what.kind, what.runs, what.digest, what.planes, what.levels_up)
                    for what in each.operands
                ),
                each.semilandmarks,
            )
            for each in stored
        )

    def anchor(self, entry: StoredAnchor, label: str) -> Anchor | None:
        return self.anchors([entry], [label])[0]

    def anchors(self, entries: Sequence[StoredAnchor], labels: Sequence[str]) -> list[Anchor | None]:
        found: list[Anchor | None] = []
        searched: dict[int, tuple[Tie, int | None]] = {}
        for row, (entry, label) in enumerate(zip(entries, labels, strict=True)):
            position = entry.position and self._converted(entry.position)
            found.append(position and Anchor(position, detached=entry.detached))
            if entry.is_tied and position:
                searched[row] = self._tie_of(entry, position)
                if self._awaits_its_file(entry.object):
                    found[row] = waiting(searched.pop(row)[0])
            elif entry.is_tied:
                found[row] = self._as_typed(entry, label)
        ties, heirs = [tie for tie, _ in searched.values()], [heir for _, heir in searched.values()]
        for row, tie, anchor in zip(searched, ties, retie(self.scene, ties, heirs), strict=True):
            found[row] = anchor
            if anchor.position != tie.anchor.position:
                self._followed.append(labels[row])
        self._detached += [label for label, each in zip(labels, found, strict=True) if each and each.tie]
        return found

    def notices(self) -> list[str]:
        return notice(Outcome.FOLLOWED, self._followed) + notice(Outcome.DETACHED, self._detached)

    def object_at(self, path: str) -> int | None:
        """The object that stands for a stored one, which may be a group."""
        number = self._matched.get(path, self.scene.number_at(path))
        return None if number is None or number < 0 else number

    def witness(self, index: int | None) -> Witness | None:
        if index is not None and index >= len(self._witnesses):
            raise ValueError(f"there is no `surface` {index}, as `surfaces` holds {len(self._witnesses)}")
        return None if index is None else self._witnesses[index]

    def _awaits_its_file(self, path: str | None) -> bool:
        """No object of another file may stand in for one whose file is missing."""
        return self._is_incomplete and self._named(path) is None

    def _converted(self, lengths: tuple[float, ...]) -> Triple:
        return tuple(value * self._scale for value in lengths)  # type: ignore[return-value]

    def _tie_of(self, entry: StoredAnchor, position: Triple) -> tuple[Tie, int | None]:
        if kind := entry.kind:
            weights = (1.0,) if kind == "point" else entry.barycentric or ()
            anchor = Anchor(position, None, kind, getattr(entry, kind), _normalised(weights))
        else:
            anchor = Anchor(position, None, "cap" if entry.cap else "sphere", None, entry.local_point or ())
        heir, is_sure = self.heir_of(entry.object, entry.topology, entry.detached)
        gap = self._converted(entry.offset or (0.0, 0.0, 0.0))
        may_follow = is_sure and not entry.ambiguous
        return Tie(anchor, entry.object, entry.topology, self.witness(entry.surface), gap, may_follow), heir

    def _as_typed(self, entry: StoredAnchor, label: str) -> Anchor:
        """One with no position has nothing but its numbers to go by."""
        tie, heir = self._tie_of(entry, UNKNOWN_POSITION)
        if (anchor := by_number(self.scene, tie, heir)) is None:
            if self._is_incomplete or entry.detached:
                return waiting(tie)
            fault = (
                "is not in the scene exactly once"
                if heir is None
                else f"has no such {entry.kind or 'sphere'}"
            )
            raise ValueError(f'{label} lies on the object "{entry.object}", which {fault}')
        return restored(self.scene, anchor)

    def _find_heir(
        self, path: str | None, topology: str | None, was_detached: bool
    ) -> tuple[int | None, bool]:
        """The object that stands for a stored one, and whether that is sure."""
        if self._awaits_its_file(path):
            return None, path not in self._ambiguous and not has_namesakes(self.scene, path)
        number: int | None
        if path in self._matched and not was_detached:
            if (number := self._matched[path]) >= 0 or has_namesakes(self.scene, path):
                return (None, False) if number < 0 else (number, True)
            number, is_sure = None, path not in self._ambiguous
        else:
            number = self._named(path)
            is_sure = number is None or not has_namesakes(self.scene, self.scene.paths[number])
            is_sure = is_sure and not has_namesakes(self.scene, path)
        shape = None if number is None else self.scene.shape_of(number)
        if not self.from_other_model or topology is None:
            return number, is_sure
        if isinstance(shape, Mesh) and topology_of(shape) == topology:
            return number, is_sure
        if (alike := _only(self._by_topology.get(topology, []))) is None:
            return number, is_sure
        return alike, is_sure

    @cached_property
    def _matched(self) -> dict[str | None, int]:
        if not self._parts:
            return {}
        old = parts_from(self._parts, self._scale)
        return dict(
            zip(old.paths, match_parts(old, Parts.of(self.scene), self.scene.number_at).tolist(), strict=True)
        )

    @cached_property
    def _ambiguous(self) -> set[str]:
        """The stored objects that had namesakes."""
        repeated = {plain for part in self._parts if (plain := plain_path(part.path)) != part.path}
        return {part.path for part in self._parts if plain_path(part.path) in repeated}

    @cached_property
    def _by_topology(self) -> dict[str, list[int]]:
        prints = [topology_of(shape) if isinstance(shape, Mesh) else "" for shape in self.scene.shapes]
        numbers: dict[str, list[int]] = {}
        for number, shape_id in enumerate(self.scene.shape_ids.tolist()):
            numbers.setdefault(prints[shape_id] if shape_id >= 0 else "", []).append(number)
        return numbers

    def _find_named(self, name: str | None) -> int | None:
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


def measurement_label(name: str, row: int) -> str:
    return f'"{name}"' if name else f"measurement {row + 1}"


def _only(numbers: list[int]) -> int | None:
    return numbers[0] if len(numbers) == 1 else None


def _normalised(weights: tuple[float, ...]) -> tuple[float, ...]:
    """Divided by their sum, unless that is 1 but for rounding: then every digit stays."""
    total = sum(weights)
    return weights if abs(total - 1) < 1e-13 else tuple(value / total for value in weights)
