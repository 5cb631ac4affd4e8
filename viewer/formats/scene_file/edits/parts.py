"""Edits name parts by path, and a path may come to mean another part. This keeps them with their own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from viewer.formats.anchors.stored import StoredPart, parts_from, stored_parts
from viewer.formats.scene_file.expansion import is_merged, walk
from viewer.formats.scene_file.origin import SceneOrigin, mapped_entries
from viewer.formats.scene_file.schema import Entry, PartEdit, SceneDocument
from viewer.geometry.arrays import Floats
from viewer.scene.annotations.parts import match_parts, plain_path, same_boxes
from viewer.scene.annotations.placements import rebased
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot


def describe_parts(
    origin: SceneOrigin, entries: Sequence[Entry], named: Iterable[int]
) -> dict[str, tuple[StoredPart, ...]]:
    """For each file of several objects: how those lie that have an edit, or are `named` by their number."""
    tree = [entry for entry, _ in walk(entries)][: len(origin.firsts)]
    paths: dict[str, dict[str, bool]] = defaultdict(dict)
    offsets: dict[str, set[int]] = defaultdict(set)
    for entry in tree:
        for edit in entry.edits:
            paths[entry.file or ""][edit.part] = paths[entry.file or ""].get(edit.part) or bool(edit.matrix)
    for number in named:
        index = int(np.searchsorted(origin.firsts, number, "right")) - 1
        if (file := tree[index].file) is not None and not is_merged(tree[index], origin.models[file]):
            offsets[file].add(number - origin.firsts[index] - (not tree[index].inline))
    described = {}
    for file in (paths.keys() | offsets.keys()) - origin.missing:
        model, factor = origin.model_as_read(file), origin.factors.get(file, 1.0)
        edited = {model.naming.number_at(path): is_moved for path, is_moved in paths[file].items()}
        numbers = [
            each for each in edited.keys() | offsets[file] if each is not None and 0 <= each < model.count
        ]
        if numbers and model.count > 1:
            numbers = model.parts.with_look_alikes(numbers, model.naming.names)
            described[file] = tuple(
                replace(
                    part,
                    box=part.box and np.multiply(part.box, factor).tolist(),
                    frames=_frames(model, [number], factor)[0, :, :3].tolist()
                    if edited.get(number)
                    else None,
                )
                for number, part in zip(numbers, stored_parts(model.parts, numbers), strict=True)
            )
    return described


class PartMatcher:
    """Finds the stored parts of a document in its files as they are now."""

    def __init__(self, document: SceneDocument, models: dict[str, Scene], factors: dict[str, float]) -> None:
        self.renamed: dict[str, dict[str, int]] = {}
        """By file: for each stored path that no longer leads to its part, the part's number or -1."""
        self.lost: list[str] = []
        self._models, self._document = models, document
        self._frames: dict[tuple[str, str], tuple[Floats, Floats]] = {}
        for file, facts in document.files.items():
            if facts.parts and len(models.get(file, ())):
                self._match(file, facts.parts, factors.get(file, 1.0))

    def entries(self) -> tuple[Entry, ...]:
        """The document's, with edits that suit the files."""
        if not (self.renamed or self._frames):
            return self._document.objects
        return mapped_entries(self._document.objects, self._revised)

    def _match(self, file: str, stored: Sequence[StoredPart], factor: float) -> None:
        model, old = self._models[file], parts_from(stored, 1 / factor)
        snapshot = Snapshot(model)
        heirs = match_parts(old, snapshot.parts, model.number_at)
        for row, (part, heir) in enumerate(zip(stored, heirs.tolist(), strict=True)):
            at_path = model.number_at(part.path)
            if heir != (-1 if at_path is None else at_path) or (
                heir < 0 and plain_path(part.path) != part.path
            ):
                self.renamed.setdefault(file, {})[part.path] = heir
            if heir >= 0 and part.frames and same_boxes(old.boxes[row], snapshot.parts.boxes[heir]):
                was = np.concatenate([[part.frames], [[[(0, 0, 0, 1)]] * 2]], axis=2)
                if not np.allclose(was, now := _frames(snapshot, [heir], factor), rtol=1e-12, atol=0):
                    self._frames[file, part.path] = was, now

    def _revised(self, entry: Entry) -> Entry:
        edits = (self._revised_edit(entry.file or "", edit) for edit in entry.edits)
        return replace(entry, edits=tuple(filter(None, edits))) if entry.edits else entry

    def _revised_edit(self, file: str, edit: PartEdit) -> PartEdit | None:
        fields: dict[str, Any] = {}
        if edit.matrix and (frames := self._frames.get((file, edit.part))):
            fields["matrix"] = rebased(np.array([edit.matrix]), *frames)[0].tolist()
        if (heir := self.renamed.get(file, {}).get(edit.part)) is not None:
            if heir < 0:  # Kept, it would fall to the part that has its path now.
                self.lost.append(f'"{edit.part}" in {file}')
                return None
            fields["part"] = self._models[file].paths[heir]
        return replace(edit, **fields)


def _frames(model: Snapshot, numbers: list[int], factor: float) -> Floats:
    """In the scene's unit."""
    frames = model.placements().frames(np.array(numbers))
    frames[..., :3, 3] *= factor
    return frames
