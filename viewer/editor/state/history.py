"""Edits that can be undone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Ints
from viewer.scene.scene import Scene


@dataclass(frozen=True, eq=False)
class Edit:
    label: str
    subject: str
    write: Callable[[Scene, Any], None]
    before: Any
    after: Any

    @property
    def changes_nothing(self) -> bool:
        if isinstance(self.before, np.ndarray):
            return np.array_equal(self.before, self.after)
        return bool(self.before == self.after)


def assignment(
    scene: Scene,
    label: str,
    subject: Literal["landmarks", "measurements", "sections", "cull_backfaces"],
    value: Any,
) -> Edit:
    return Edit(label, subject, lambda into, new: setattr(into, subject, new), getattr(scene, subject), value)


def placement(scene: Scene, label: str, objects: Ints, parent_from_object: Floats) -> Edit:
    before = scene.parent_from_object[objects]
    return Edit(
        label, "transforms", partial(_write, Scene.set_transforms, objects), before, parent_from_object
    )


def visibility(scene: Scene, label: str, objects: Ints, visible: ArrayLike) -> Edit:
    changed = objects[(scene.visible[objects] != visible) & scene.exists[objects]]
    before = scene.visible[changed]
    return Edit(label, "visibility", partial(_write, Scene.set_visible, changed), before, ~before)


def _write(setter: Callable[[Scene, Ints, Any], None], objects: Ints, scene: Scene, values: Any) -> None:
    """A script may have removed some of the objects since."""
    present = scene.exists[objects]
    setter(scene, objects[present], values[present])


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.done: list[Edit] = []
        self.undone: list[Edit] = []
        self.previewed: Edit | None = None
        self.steps = 0
        """Grows with every commit, undo and redo."""

    def apply(self, edit: Edit) -> None:
        self.commit()
        self.preview(edit)
        self.commit()

    def preview(self, edit: Edit) -> None:
        """Show an edit. Successive previews of one drag become one step when committed."""
        if self.previewed and self.previewed.subject != edit.subject:
            self.commit()
        edit.write(self.scene, edit.after)
        self.previewed = replace(edit, before=self.previewed.before) if self.previewed else edit

    def commit(self) -> None:
        edit, self.previewed = self.previewed, None
        if edit and not edit.changes_nothing:
            self.done.append(edit)
            self.undone.clear()
            self.steps += 1

    def abandon(self) -> None:
        edit, self.previewed = self.previewed, None
        if edit:
            edit.write(self.scene, edit.before)

    def undo(self) -> None:
        self.commit()
        if self.done:
            self.undone.append(edit := self.done.pop())
            edit.write(self.scene, edit.before)
            self.steps += 1

    def redo(self) -> None:
        self.commit()
        if self.undone:
            self.done.append(edit := self.undone.pop())
            edit.write(self.scene, edit.after)
            self.steps += 1
