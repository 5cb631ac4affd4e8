"""One object of a scene."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, read_only
from viewer.geometry.transforms import as_transforms
from viewer.scene.shapes.material import Color
from viewer.scene.shapes.slots import Shape

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


class SceneObject:
    """A handle on one row of a scene's arrays. It follows its object through a reload."""

    __slots__ = ("_number", "_renumbered", "_scene")

    def __init__(self, scene: "Scene", number: int) -> None:
        self._scene, self._number, self._renumbered = scene, number, len(scene.renumberings)

    def __repr__(self) -> str:
        return f"SceneObject({self.id}, {self.name!r})" if self.exists else "SceneObject(removed)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SceneObject) and other._scene is self._scene and other._row() == self._row()

    def __hash__(self) -> int:
        return hash((id(self._scene), self._row()))

    @staticmethod
    def number_in(scene: object, given: object, role: str) -> int:
        if not isinstance(given, SceneObject) or given.scene is not scene:
            raise ValueError(f"{role} must be an object of this scene")
        return given.id

    @property
    def scene(self) -> "Scene":
        return self._scene

    @property
    def id(self) -> int:
        if (number := self._row()) < 0:
            raise ValueError("the object is no longer in the reloaded files")
        return number

    @property
    def exists(self) -> bool:
        """False once it is removed."""
        return self._row() >= 0 and bool(self.scene.exists[self.id])

    @property
    def name(self) -> str:
        return self.scene.names[self.id]

    @name.setter
    def name(self, name: str) -> None:
        self.scene.set_name(self.id, name)

    @property
    def path(self) -> str:
        return self.scene.paths[self.id]

    @property
    def shape(self) -> Shape | None:
        """None for a group."""
        return self.scene.shape_of(self.id)

    @shape.setter
    def shape(self, shape: Shape | None) -> None:
        self.scene.set_shape(self.id, shape)

    @property
    def parent(self) -> "SceneObject | None":
        """Given another, the object keeps its `transform`, and so moves with the new one."""
        parent = int(self.scene.parents[self.id])
        return None if parent < 0 else SceneObject(self.scene, parent)

    @parent.setter
    def parent(self, parent: "SceneObject | None") -> None:
        self.scene.set_parent(self.id, -1 if parent is None else self.number_in(self.scene, parent, "parent"))

    @property
    def pickable(self) -> bool:
        """If not, it and its descendants are drawn, but no ray, click or query meets them."""
        return bool(self.scene.pickable[self.id])

    @pickable.setter
    def pickable(self, pickable: bool) -> None:
        self.scene.set_pickable([self.id], pickable)

    @property
    def children(self) -> "list[SceneObject]":
        return [SceneObject(self.scene, child) for child in self.scene.children_of(self.id)]

    @property
    def transform(self) -> Floats:
        """The 4x4 matrix to the parent's coordinates, in the pose shown. Assign one to move the object."""
        rows = np.array([self.id])
        return read_only(self.scene.motion.posed(rows, self.scene.parent_from_object[rows])[0])

    @transform.setter
    def transform(self, matrix: ArrayLike) -> None:
        rows, motion = np.array([self.id]), self.scene.motion
        if len(motion.objects):
            matrix = motion.unposed(rows, np.broadcast_to(as_transforms(matrix), (1, 4, 4)))
        self.scene.set_transforms(rows, matrix)

    @property
    def joints(self) -> "Mapping[str, SceneObject]":
        """Those of its skin, by the names that hits give them. Moving one moves the skin."""
        numbers = self.scene.skins.get(self.id, {})
        return {name: SceneObject(self.scene, number) for name, number in numbers.items()}

    @property
    def morphs(self) -> Mapping[str, float]:
        """The weight of each of its mesh's morph targets. Assign some by name, or all in order."""
        return self.scene.morphs_of(self.id)

    @morphs.setter
    def morphs(self, weights: Mapping[str, float] | Sequence[float]) -> None:
        self.scene.set_morphs(self.id, weights)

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

    @property
    def opacity(self) -> float:
        """From 0 to 1. It is the alpha of `color`, but can be set while the materials keep their colours."""
        return float(np.nan_to_num(self.scene.colors[self.id, 3], nan=1.0))

    @opacity.setter
    def opacity(self, opacity: float) -> None:
        if not 0 <= opacity <= 1:
            raise ValueError(f"opacity must be from 0 to 1, not {opacity!r}")
        paint = self.scene.paints[self.id].copy()
        paint[3] = np.nan if self.color is None and opacity == 1 else opacity
        self.scene.set_paints([self.id], paint)

    def _row(self) -> int:
        for heirs in self._scene.renumberings[self._renumbered :]:
            self._number = int(heirs[self._number]) if 0 <= self._number < len(heirs) else -1
            self._renumbered += 1
        return self._number
