"""The picker's own copy of a scene, which stands still while queries run."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.picking.hits.surface_points import HitObject
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import is_data
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.scene.cuts import Cut

_SPARE_ROWS = 64
"""Room for added objects is this, and a quarter of the rest. More puts off the next build, at its memory."""


class SceneMirror(dict[int, HitObject]):
    """Make and update it under the scene's lock. By number, it gives an object as its hits keep it."""

    def __init__(self, scene: Scene) -> None:
        self.count = count = scene.row_count
        self.capacity = count + count // 4 + _SPARE_ROWS
        self.world_from_object: Floats = np.empty((self.capacity, 4, 4))
        self.shape_ids: Ints = np.full(self.capacity, -1, np.int32)
        self.hittable: Bools = np.zeros(self.capacity, bool)
        self.see_through: Bools = np.zeros(self.capacity, bool)
        self.shapes: NDArray[Any] = np.empty(len(scene.shapes) + self.capacity - count, object)
        self.shapes[: len(scene.shapes)] = np.fromiter(scene.shapes, object, len(scene.shapes))
        self.shape_count = len(scene.shapes)
        self.with_data = _with_data(self.shapes, range(self.shape_count))
        """By slot, the meshes that have values. It is replaced when they change."""
        self.hidden: dict[int, Bools] = {}
        """The `hidden_elements` of the objects that have any. It is replaced when they change."""
        self._copy_rows(scene, slice(0, count))
        self.take_in_hidden(scene, np.arange(count))

    def has_room_for(self, scene: Scene) -> bool:
        return scene.row_count <= self.capacity and len(scene.shapes) <= len(self.shapes)

    def take_in(self, scene: Scene, changed: Ints, reshaped: Ints) -> list[int]:
        """Returns the slots that may hold another shape."""
        slots = []
        if len(reshaped):
            before, after = self.shape_ids[reshaped].tolist(), scene.shape_ids[reshaped].tolist()
            slots = sorted({*before, *after, *range(self.shape_count, len(scene.shapes))} - {-1})
            for slot in slots:
                self.shapes[slot] = scene.shapes[slot]
            kept = {slot: mesh for slot, mesh in self.with_data.items() if mesh is self.shapes[slot]}
            self.with_data = kept | _with_data(self.shapes, slots)
            self.count, self.shape_count = scene.row_count, len(scene.shapes)
        self._copy_rows(scene, changed.item() if changed.size == 1 else changed)
        self.clear()
        return slots

    def take_in_hidden(self, scene: Scene, changed: Ints) -> None:
        if len(partly_hidden := scene.partly_hidden) or self.hidden:
            stale = set(changed.ravel().tolist())
            masks = {number: mask for number, mask in self.hidden.items() if number not in stale}
            for number in stale.intersection(partly_hidden.tolist()):
                if (mask := scene.hidden_elements(number)) is not None:
                    masks[number] = np.ascontiguousarray(mask)
            self.hidden = masks

    def __missing__(self, number: int) -> HitObject:
        matrix, shape = self.world_from_object[number].tobytes(), self.shapes[self.shape_ids[number]]
        found = self[number] = matrix, shape, self.naming, self.instances
        return found

    def _copy_rows(self, scene: Scene, rows: Ints | slice | int) -> None:
        self.world_from_object[rows] = scene.world_from_object[rows]
        self.shape_ids[rows], self.hittable[rows] = scene.shape_ids[rows], scene.hittable[rows]
        self.see_through[rows] = scene.colors[rows, 3] < 1
        self.naming, self.instances = scene.naming, scene.instances
        self.rules = scene.sections, scene.cull_backfaces
        self.shows_backs = scene.show_backfaces
        self.point_size, self.cuts = scene.point_size, _capped_cuts(scene) if scene.sections else ()


def _capped_cuts(scene: Scene) -> "tuple[Cut, ...]":
    from viewer.scene.cuts import caps_of  # Its kernels are of no use to a scene without sections.

    return caps_of(scene)


def _with_data(shapes: NDArray[Any], slots: Iterable[int]) -> dict[int, Mesh]:
    meshes = ((slot, shapes[slot]) for slot in slots)
    return {
        slot: mesh for slot, mesh in meshes if isinstance(mesh, Mesh) and any(map(is_data, mesh.attributes))
    }
