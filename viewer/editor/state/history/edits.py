"""The kinds of edit. Each can be written either way, and be carried to a reloaded scene."""

from collections.abc import Iterator, Mapping
from itertools import compress, count
from operator import is_not
from typing import Any

import numpy as np
from msgspec import Struct, field, structs

from viewer.geometry.arrays import Bools, Ints
from viewer.scene.annotations.anchoring import anchors_of, mapped_annotations
from viewer.scene.annotations.counterparts import Correspondence, counterparts
from viewer.scene.annotations.placements import Placements
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.source import placements_of

ANNOTATIONS = ("landmarks", "measurements")


class ReloadMapping:
    """What edits need to know of a reload."""

    def __init__(self, across: Correspondence) -> None:
        self.across = across
        self.old, self.new = placements_of(across.old), placements_of(across.new)
        self.anchors: Mapping[int, Anchor] = {}
        self.returned: list[Edit] = []
        """The edits, cut down to those of their objects that are back after a time away."""
        self._heirs: dict[Placements, Ints] = {}

    def heirs_of(self, earlier: Placements) -> Ints:
        if earlier not in self._heirs:
            self._heirs[earlier] = counterparts(earlier.parts, self.new.parts, self.across.new)
        return self._heirs[earlier]


class _Identified(Struct, frozen=True, eq=False, kw_only=True):
    identity: object = field(default_factory=object)
    """The same after it is carried through a reload."""


class Edit(_Identified, frozen=True, eq=False):
    """Assigns one of the scene's settings, which `subject` names."""

    label: str
    subject: str
    before: Any
    after: Any

    @property
    def changes_nothing(self) -> bool:
        return bool(self.before == self.after)

    @property
    def subjects(self) -> set[str]:
        return {self.subject}

    def write(self, scene: Scene, value: Any) -> None:
        setattr(scene, self.subject, value)

    def compacted(self) -> "Edit":
        """As the history keeps it."""
        if self.subject not in ANNOTATIONS:
            return self
        start = _shared_length(self.before, self.after)
        end = _shared_length(self.before[start:][::-1], self.after[start:][::-1])
        before, after = (items[start : len(items) - end] for items in (self.before, self.after))
        return Splice(self.label, self.subject, before, after, start)

    def anchors(self) -> Iterator[Anchor]:
        return iter(())

    def carried(self, reload: ReloadMapping) -> "Edit":
        return self


def _shared_length(first: tuple[Any, ...], second: tuple[Any, ...]) -> int:
    return next(compress(count(), map(is_not, first, second)), min(len(first), len(second)))


class Splice(Edit, frozen=True, eq=False):
    """Replaces a run of the landmarks or measurements. The whole list at each step would cost its square."""

    start: int

    def write(self, scene: Scene, value: Any) -> None:
        items, replaced = getattr(scene, self.subject), self.after if value is self.before else self.before
        start = min(self.start, len(items))
        if replaced and items[start : start + 1] != replaced[:1] and replaced[0] in items:
            start = items.index(replaced[0])  # A script has added or removed others since.
        setattr(scene, self.subject, (*items[:start], *value, *items[start + len(replaced) :]))

    def anchors(self) -> Iterator[Anchor]:
        items = self.before + self.after
        return anchors_of(items, ()) if self.subject == "landmarks" else anchors_of((), items)

    def carried(self, reload: ReloadMapping) -> Edit:
        def mapped(items: Any) -> Any:
            landmarks, measurements = (items, ()) if self.subject == "landmarks" else ((), items)
            landmarks, measurements = mapped_annotations(
                landmarks, measurements, lambda anchor: reload.anchors[id(anchor)]
            )
            return landmarks or measurements

        return structs.replace(self, before=mapped(self.before), after=mapped(self.after))


class ObjectEdit(Edit, frozen=True, eq=False):
    """Assigns the transforms, the visibility or the colours of some objects."""

    objects: Ints
    away: tuple[tuple[Placements, "ObjectEdit"], ...] = ()
    """The same for objects that a reload took, with the scene that they were last in."""

    @property
    def changes_nothing(self) -> bool:
        return np.array_equal(self.before, self.after, equal_nan=True)

    def write(self, scene: Scene, value: Any) -> None:
        present = scene.exists[self.objects]  # A script may have removed some since.
        setters = {
            "transforms": scene.set_transforms,
            "visibility": scene.set_visible,
            "paints": scene.set_paints,
        }
        setters[self.subject](self.objects[present], value[present])

    def carried(self, reload: ReloadMapping) -> Edit:
        kept, away = [], []
        for earlier, edit in ((reload.old, self), *self.away):
            heirs = (reload.across.heirs if edit is self else reload.heirs_of(earlier))[edit.objects]
            values = edit.before, edit.after
            if self.subject == "transforms":
                before, after = (earlier.carried_to(reload.new, edit.objects, heirs, each) for each in values)
                values = before, after
            kept.append(ObjectEdit(self.label, self.subject, *values, heirs)._only(heirs >= 0))
            if (gone := (heirs < 0) & (edit.objects < len(earlier.parents))).any():
                away.append((earlier, edit._only(gone)))
        reload.returned += [edit for edit in kept[1:] if len(edit.objects)]
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(each, name) for each in kept])
            for name in ("before", "after", "objects")
        }
        return structs.replace(self, **joined, away=tuple(away))

    def _only(self, rows: Bools) -> "ObjectEdit":
        return ObjectEdit(self.label, self.subject, self.before[rows], self.after[rows], self.objects[rows])


class MaskEdit(Edit, frozen=True, eq=False):
    """Assigns which faces, lines and points of some objects are hidden: a mask or None by object."""

    @property
    def changes_nothing(self) -> bool:
        return all(np.array_equal(mask, self.after[number]) for number, mask in self.before.items())

    def write(self, scene: Scene, value: Any) -> None:
        for number, mask in value.items():
            mesh = scene.shape_of(number)  # A script may have replaced it since.
            if isinstance(mesh, Mesh) and (mask is None or len(mask) == element_count(mesh.topology)):
                scene.set_hidden_elements(number, mask)

    def carried(self, reload: ReloadMapping) -> Edit:
        across = reload.across
        before, after = (
            {
                int(across.heirs[number]): None if mask is None else across.mask(number, mask)
                for number, mask in masks.items()
                if across.heirs[number] >= 0
            }
            for masks in (self.before, self.after)
        )
        return structs.replace(self, before=before, after=after)


class SelectionEdit(Edit, frozen=True, eq=False):
    @property
    def changes_nothing(self) -> bool:
        same_mode = self.before.mode == self.after.mode or not len(self.before)
        return same_mode and np.array_equal(self.before.keys, self.after.keys)

    def write(self, scene: Scene, value: Any) -> None:
        scene.selection = _still_there(scene, value)

    def carried(self, reload: ReloadMapping) -> Edit:
        across = reload.across
        before, after = (
            across.selection(_still_there(across.old, each)) for each in (self.before, self.after)
        )
        return structs.replace(self, before=before, after=after)


def _still_there(scene: Scene, selection: Selection) -> Selection:
    """A script may have removed objects since, or given them smaller meshes."""
    objects = selection.objects
    fits = scene.exists[objects]
    if selection.mode != "object":
        highest = selection.keys[np.searchsorted(selection.keys, (objects + 1) << 32) - 1] & 0xFFFFFFFF
        rows = "triangles" if selection.mode == "face" else "vertices"
        sizes = np.array([*(len(getattr(shape, rows, ())) for shape in scene.shapes), 0])
        fits = fits & (highest < sizes[scene.shape_ids[objects]])
    return selection if fits.all() else selection.without_objects(objects[~fits])


class CompoundEdit(Edit, frozen=True, eq=False):
    """Several edits as one step. `before` and `after` hold a value for each."""

    edits: tuple[Edit, ...]

    @classmethod
    def of(cls, label: str, edits: "list[Edit]") -> "CompoundEdit":
        before, after = (tuple(getattr(edit, side) for edit in edits) for side in ("before", "after"))
        return cls(label, "several", before, after, tuple(edits))

    @property
    def changes_nothing(self) -> bool:
        return all(edit.changes_nothing for edit in self.edits)

    @property
    def subjects(self) -> set[str]:
        return {subject for edit in self.edits for subject in edit.subjects}

    def write(self, scene: Scene, value: Any) -> None:
        for edit, each in zip(self.edits, value, strict=True):
            if not edit.changes_nothing:
                edit.write(scene, each)

    def compacted(self) -> Edit:
        return CompoundEdit.of(
            self.label, [edit.compacted() for edit in self.edits if not edit.changes_nothing]
        )

    def anchors(self) -> Iterator[Anchor]:
        return (anchor for edit in self.edits for anchor in edit.anchors())

    def carried(self, reload: ReloadMapping) -> Edit:
        return structs.replace(
            CompoundEdit.of(self.label, [edit.carried(reload) for edit in self.edits]), identity=self.identity
        )
