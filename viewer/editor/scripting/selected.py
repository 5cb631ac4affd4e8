"""A selection in the file's own numbers, for a script to read and to set."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Ints
from viewer.picking.elements.selections import selection_table
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.mesh import Mesh


@dataclass(frozen=True)
class Selected:
    """How a viewer stood at one moment."""

    scene: Scene
    camera: Camera
    hit: Hit | None
    selection: Selection

    @property
    def mode(self) -> SelectionMode:
        return self.selection.mode

    @property
    def objects(self) -> list[SceneObject]:
        """The selected objects, or those that have a selected face or vertex."""
        return [self.scene[number] for number in self.selection.objects.tolist()]

    @cached_property
    def table(self) -> dict[str, Any]:
        """Columns of names and the file's numbers, with a row for each selected object, face or vertex."""
        return selection_table(self.scene, self.selection)

    @property
    def faces(self) -> Ints:
        return self.table["face"] if self.mode == "face" else np.empty(0, np.int64)

    @property
    def vertices(self) -> Ints:
        return self.table["vertex"] if self.mode == "vertex" else np.empty(0, np.int64)

    def __repr__(self) -> str:
        return f"Selected({self.mode} mode, in {len(self.selection.objects)} objects, hit={self.hit})"


def numbered(part: SceneObject, mode: SelectionMode, numbers: ArrayLike) -> Selection:
    """The object's faces or vertices that have these numbers in its file."""
    mesh, wanted = part.shape, np.asarray(numbers).ravel()
    if not isinstance(mesh, Mesh):
        raise ValueError(f'"{part.name}" has no mesh')
    if wanted.dtype == bool:
        wanted = np.flatnonzero(wanted)
    own = mesh.triangle_labels.faces if mode == "face" else mesh.vertex_numbers
    own = np.arange(len(mesh.triangles if mode == "face" else mesh.vertices)) if own is None else own
    if len(unknown := wanted[~np.isin(wanted, own)]):
        raise ValueError(f'"{part.name}" has no {mode} {unknown[0]}')
    return Selection.of(mode, part.id, np.flatnonzero(np.isin(own, wanted)))
