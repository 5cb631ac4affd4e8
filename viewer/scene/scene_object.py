"""One object of a scene."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, read_only
from viewer.scene.material import Color

if TYPE_CHECKING:
    from viewer.scene.scene import Scene, Shape


@dataclass(unsafe_hash=True, slots=True)
class SceneObject:
    """A handle on one row of a scene's arrays."""

    scene: "Scene"
    id: int

    def __repr__(self) -> str:
        return f"SceneObject({self.id}, {self.name!r})"

    @property
    def name(self) -> str:
        return self.scene.names[self.id]

    @property
    def path(self) -> str:
        return self.scene.paths[self.id]

    @property
    def shape(self) -> "Shape | None":
        """None for a group."""
        index = self.scene.shape_ids[self.id]
        return None if index < 0 else self.scene.shapes[index]

    @property
    def parent(self) -> "SceneObject | None":
        parent = int(self.scene.parents[self.id])
        return None if parent < 0 else SceneObject(self.scene, parent)

    @property
    def children(self) -> "list[SceneObject]":
        return [SceneObject(self.scene, child) for child in self.scene.children_of(self.id)]

    @property
    def transform(self) -> Floats:
        """The 4x4 matrix to the parent's coordinates. Assign a new one to move the object."""
        return read_only(self.scene.parent_from_object[self.id].copy())

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        self.scene.set_transforms([self.id], matrix)

    @property
    def world_from_object(self) -> Floats:
        return read_only(self.scene.world_from_object[self.id].copy())

    @property
    def visible(self) -> bool:
        """The object's own switch. It is drawn and hit only if its ancestors are visible too."""
        return bool(self.scene.visible[self.id])

    @visible.setter
    def visible(self, visible: bool) -> None:
        self.scene.set_visible([self.id], visible)

    @property
    def color(self) -> Color | None:
        """sRGB and alpha, in place of the materials' base colour."""
        red, green, blue, alpha = self.scene.colors[self.id].tolist()
        return None if np.isnan(red) else (red, green, blue, alpha)

    @color.setter
    def color(self, color: ArrayLike | None) -> None:
        self.scene.set_colors([self.id], color)
