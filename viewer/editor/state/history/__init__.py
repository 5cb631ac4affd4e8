"""The steps that can be undone, through any reload."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from msgspec import Struct, structs
from numpy.typing import ArrayLike

from viewer.editor.state.history.edits import (
    ANNOTATIONS,
    CompoundEdit,
    Edit,
    MaskEdit,
    ObjectEdit,
    ReloadMapping,
    SelectionEdit,
)
from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.annotations.anchoring import anchors_of, mapped_annotations
from viewer.scene.annotations.counterparts import Correspondence
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

MOST_SELECTIONS = 32
"""Kept among the steps, as every click makes one and each may hold millions of faces."""


def assignment(
    scene: Scene,
    label: str,
    subject: Literal["landmarks", "measurements", "sections", "cull_backfaces", "unit"],
    value: Any,
) -> Edit:
    return Edit(label, subject, getattr(scene, subject), tuple(value) if subject in ANNOTATIONS else value)


def placement(scene: Scene, label: str, objects: Ints, parent_from_object: Floats) -> Edit:
    return ObjectEdit(label, "transforms", scene.parent_from_object[objects], parent_from_object, objects)


def visibility(scene: Scene, label: str, objects: Ints, visible: ArrayLike) -> Edit:
    changed = objects[(scene.visible[objects] != visible) & scene.exists[objects]]
    before = scene.visible[changed]
    return ObjectEdit(label, "visibility", before, ~before, changed)


def painting(scene: Scene, label: str, objects: Ints, paints: Floats) -> Edit:
    return ObjectEdit(label, "paints", scene.paints[objects], paints, objects)


def hiding(scene: Scene, label: str, masks: Mapping[int, Bools | None]) -> Edit:
    """`masks` are as `Scene.set_hidden_elements` takes them, by object."""
    after = {int(number): mask if mask is not None and mask.any() else None for number, mask in masks.items()}
    return MaskEdit(label, "hidden", {number: scene.element_masks.get(number) for number in after}, after)


def selecting(scene: Scene, selection: Selection) -> Edit:
    """For a step that changes the selection along with something else."""
    return SelectionEdit("Select", "selection", scene.selection, selection)


def together(label: str, *edits: Edit) -> Edit:
    """One step of several edits, each to another subject."""
    return CompoundEdit.of(label, list(edits))


class CarriedSteps(Struct, frozen=True):
    done: list[Edit]
    undone: list[Edit]
    returned: list[Edit]
    """To be written again, as their objects are back."""


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self.previewed: Edit | None = None
        self.steps = 0
        """Grows with every commit, undo and redo, but for those of a selection."""
        self._selection = scene.selection
        self._selections: list[object] = []

    def apply(self, edit: Edit) -> None:
        self.commit()
        self.preview(edit)
        self.commit()

    def preview(self, edit: Edit) -> None:
        """Show an edit. Successive previews of one drag become one step when committed."""
        if not self.previewed or self.previewed.subject != edit.subject:
            self.commit()
        edit.write(self.scene, edit.after)
        self._selection = self.scene.selection
        self.previewed = structs.replace(edit, before=self.previewed.before) if self.previewed else edit

    def commit(self) -> None:
        """Any change to the selection since the last commit becomes a step too, whoever made it."""
        edit, self.previewed = self.previewed, None
        if edit and not (edit := edit.compacted()).changes_nothing:
            self.done.append(edit)
            self.undone.clear()
            self.steps += 1
        if self._selection is not self.scene.selection:
            self._record_selection()

    def abandon(self) -> None:
        edit, self.previewed = self.previewed, None
        if edit:
            edit.write(self.scene, edit.before)

    def undo(self) -> None:
        self.commit()
        if self.done:
            self.undone.append(edit := self.done.pop())
            self._write(edit, edit.before)

    def redo(self) -> None:
        self.commit()
        if self.undone:
            self.done.append(edit := self.undone.pop())
            self._write(edit, edit.after)

    def carried(self, across: Correspondence, is_rewritten: bool) -> CarriedSteps:
        """The steps as they apply to a reloaded scene. Nothing changes yet, so a job may ask.

        What a rewritten scene file did to the work is one more step, so that it can be taken back.
        """
        reload, old = ReloadMapping(across), across.old
        held = (anchor for edit in self.done + self.undone for anchor in edit.anchors())
        reload.anchors = across.anchors(
            [*held, *(anchors_of(old.landmarks, old.measurements) if is_rewritten else ())]
        )
        undone = [edit.carried(reload) for edit in self.undone]
        reload.returned.clear()
        done = [edit.carried(reload) for edit in self.done]
        if is_rewritten and not (step := _rewriting(reload).compacted()).changes_nothing:
            done, undone = [*done, step], []
        return CarriedSteps(_without_idle_selections(done), _without_idle_selections(undone), reload.returned)

    def take(self, steps: CarriedSteps) -> None:
        """Once the scene has become the reloaded one."""
        self.done, self.undone, self._selection = steps.done, steps.undone, self.scene.selection
        for edit in steps.returned:
            edit.write(self.scene, edit.after)

    def _write(self, edit: Edit, value: Any) -> None:
        edit.write(self.scene, value)
        self._selection = self.scene.selection
        self.steps += edit.subject != "selection"

    def _record_selection(self) -> None:
        edit = SelectionEdit("Select", "selection", self._selection, self.scene.selection)
        self._selection = self.scene.selection
        if edit.changes_nothing:
            return
        # A click is no reason to lose the work that could be redone.
        self.undone = [each for each in self.undone if each.subject != "selection"]
        self.done.append(edit)
        self._selections.append(edit.identity)
        if len(self._selections) > MOST_SELECTIONS:
            oldest = self._selections.pop(0)
            self.done = [each for each in self.done if each.identity is not oldest]


def _without_idle_selections(edits: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if edit.subject != "selection" or not edit.changes_nothing]


def _rewriting(reload: ReloadMapping) -> Edit:
    """From the work as it was, on the new objects, to what the scene file now says."""
    across, old, new = reload.across, reload.across.old, reload.across.new
    objects = np.flatnonzero(across.heirs >= 0)
    heirs = across.heirs[objects]
    work = mapped_annotations(old.landmarks, old.measurements, lambda anchor: reload.anchors[id(anchor)])
    edits = [
        Edit("", name, before, getattr(new, name)) for name, before in zip(ANNOTATIONS, work, strict=True)
    ]
    edits += [
        Edit("", name, getattr(old, name), getattr(new, name)) for name in ("sections", "cull_backfaces")
    ]
    # Where the models changed at the same time, their new placement is not the scene file's doing.
    matrices = structs.replace(
        reload.old, parent_from_object=np.full_like(reload.old.parent_from_object, np.nan)
    ).carried_to(reload.new, objects, heirs, old.parent_from_object[objects])
    moved = (matrices != new.parent_from_object[heirs]).any(axis=(1, 2))
    edits.append(
        ObjectEdit("", "transforms", matrices[moved], new.parent_from_object[heirs[moved]], heirs[moved])
    )
    toggled = heirs[old.visible[objects] != new.visible[heirs]]
    edits.append(ObjectEdit("", "visibility", ~new.visible[toggled], new.visible[toggled], toggled))
    was, now = old.paints[objects], new.paints[heirs]
    repainted = ~np.isclose(was, now, rtol=0, atol=0, equal_nan=True).all(axis=1)
    edits.append(ObjectEdit("", "paints", was[repainted], now[repainted], heirs[repainted]))
    masks = {
        int(across.heirs[number]): across.mask(number, mask)
        for number, mask in old.element_masks.items()
        if across.heirs[number] >= 0
    }
    masks = dict.fromkeys(new.element_masks) | masks
    edits.append(MaskEdit("", "hidden", masks, {number: new.element_masks.get(number) for number in masks}))
    return CompoundEdit.of("Reload", edits)
