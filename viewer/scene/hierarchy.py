"""A hierarchy of objects in flat arrays."""

from collections.abc import Sequence
from threading import Lock
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.transforms import IDENTITY, as_transforms
from viewer.scene.journal import Journal
from viewer.scene.mesh import Mesh
from viewer.scene.paths import Paths
from viewer.scene.sphere import Sphere

Shape: TypeAlias = Mesh | Sphere

# Each column's value for a new object, which also gives its type and the shape of a row.
_COLUMNS: dict[str, Any] = {
    "parents": np.int32(-1),
    "depths": np.int32(0),
    "shape_ids": np.int32(-1),
    "instances": np.int32(-1),
    "parent_from_object": IDENTITY,
    "world_from_object": IDENTITY,
    "visible": np.True_,
    "shown": np.True_,
    "colors": np.full(4, np.nan),
}
# Paths are made on first use, which may come from two threads at once.
_NAMING = Lock()


class Hierarchy:
    """Objects are numbered in the order added, so a parent comes before its children.

    Read the arrays freely, and change them only through the methods, which keep the journal.
    """

    parents: Ints
    """-1 for a root."""
    depths: Ints
    shape_ids: Ints
    """Index in `shapes`; -1 for a group."""
    instances: Ints
    """The file's instance number; -1 where it has none."""
    parent_from_object: Floats
    world_from_object: Floats
    visible: Bools
    shown: Bools
    """Visible, with every ancestor visible."""
    colors: Floats
    """sRGB and alpha (n, 4); NaN leaves the colour to the materials."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.shapes: list[Shape] = []
        self.journal = Journal()
        self._shape_numbers: dict[Shape, int] = {}
        self._children: dict[int, list[int]] = {}
        self._paths = Paths()
        self._storage = {name: np.array([blank])[:0] for name, blank in _COLUMNS.items()}
        self._resize(0)

    def __len__(self) -> int:
        return len(self.names)

    def __getstate__(self) -> dict[str, Any]:
        # The columns are views of the storage, which pickling would part them from.
        state = vars(self) | {"_paths": Paths()}
        state["_storage"] = {name: state.pop(name) for name in _COLUMNS}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Dask hands arrays over in buffers that cannot be written to.
        self._storage = {name: np.require(stored, requirements="W") for name, stored in self._storage.items()}
        self._resize(len(self))

    def add_many(
        self,
        shapes: Sequence[Shape | None],
        names: Sequence[str],
        transforms: ArrayLike = IDENTITY,
        *,
        parents: ArrayLike = -1,
        instances: ArrayLike = -1,
        visible: ArrayLike = True,
        colors: ArrayLike | None = None,
    ) -> Ints:
        """Add objects at once and return their numbers. `parents` are numbers in this scene, or -1."""
        numbers = np.arange(len(self), len(self) + len(shapes))
        above = np.broadcast_to(parents, numbers.shape)
        matrices = np.broadcast_to(as_transforms(transforms, "transforms"), (len(numbers), 4, 4))
        if len(names) != len(shapes):
            raise ValueError("names must hold one name for each shape")
        if ((above < -1) | (above >= numbers)).any():
            raise ValueError("parents must come before their children")
        # Whatever can fail comes first, so that no object is left half added.
        rgba = np.broadcast_to(_rgba(colors), (len(numbers), 4))
        instances, visible = (np.broadcast_to(column, numbers.shape) for column in (instances, visible))
        shape_ids = [self._number_of(shape) for shape in shapes]
        self._resize(len(self) + len(shapes))
        self.names.extend(map(str, names))
        first, depths = len(self) - len(shapes), list[int]()
        for number, parent in enumerate(above.tolist(), first):
            self._children.setdefault(parent, []).append(number)
            depths.append(
                0 if parent < 0 else 1 + (depths[parent - first] if parent >= first else self.depths[parent])
            )
        self.depths[first:] = depths
        self.parents[first:], self.shape_ids[first:], self.instances[first:] = above, shape_ids, instances
        self.parent_from_object[first:], self.visible[first:], self.colors[first:] = matrices, visible, rgba
        self._inherit(numbers)
        self.journal.record_addition()
        return numbers

    def set_transforms(self, objects: ArrayLike, parent_from_object: ArrayLike) -> None:
        numbers = self._numbers(objects)
        self.parent_from_object[numbers] = as_transforms(parent_from_object)
        self._changed(numbers)

    def set_visible(self, objects: ArrayLike, visible: ArrayLike) -> None:
        numbers = self._numbers(objects)
        self.visible[numbers] = visible
        self._changed(numbers)

    def set_colors(self, objects: ArrayLike, colors: ArrayLike | None) -> None:
        numbers = self._numbers(objects)
        self.colors[numbers] = _rgba(colors)
        self.journal.record(numbers)

    @property
    def paths(self) -> list[str]:
        with _NAMING:
            if (known := len(self._paths.texts)) < len(self):
                self._paths.extend(self.names[known:], self.parents[known:].tolist())
        return self._paths.texts

    def number_at(self, path: str) -> int | None:
        """The number of the object with this path, if there is one."""
        return self._paths.numbers.get(path) if self.paths else None

    def children_of(self, number: int) -> Sequence[int]:
        """-1 gives the roots."""
        return self._children.get(number, ())

    def with_descendants(self, objects: ArrayLike) -> Ints:
        found: list[int] = np.asarray(objects, np.int64).ravel().tolist()
        seen = set(found)
        for number in found:
            if number in self._children:
                fresh = [child for child in self._children[number] if child not in seen]
                seen.update(fresh)
                found.extend(fresh)
        return np.array(found, np.int64)

    def _add_one(
        self,
        shape: Shape | None,
        name: str,
        matrix: Floats,
        parent: int,
        color: ArrayLike | None,
        visible: bool,
    ) -> None:
        """Several times faster than `add_many` of one."""
        rgba = None if color is None else _rgba(color)
        if rgba is not None and np.size(rgba) != 4:
            raise ValueError("color must be one colour; those of vertices go to Mesh as colors")
        shape_id, number = self._number_of(shape), len(self)
        self._resize(number + 1)
        self.names.append(name)
        self._children.setdefault(parent, []).append(number)
        self.shape_ids[number] = shape_id
        # A new row already holds the defaults.
        if rgba is not None:
            self.colors[number] = rgba
        if parent >= 0:
            self.parents[number], self.depths[number] = parent, self.depths[parent] + 1
        if parent >= 0 or matrix is not IDENTITY or not visible:
            self.parent_from_object[number], self.visible[number] = matrix, visible
            self._inherit_one(number)
        self.journal.record_addition()

    def _numbers(self, objects: ArrayLike) -> Ints:
        """A copy. As in NumPy, a mask chooses objects and a negative number counts from the end."""
        numbers = np.array(objects, ndmin=1)
        if numbers.dtype.kind == "b" or (numbers.size and numbers.item(numbers.argmin()) < 0):
            return np.arange(len(self))[numbers]
        return numbers.astype(np.int64, copy=False)

    def _number_of(self, shape: Shape | None) -> int:
        if shape is None:
            return -1
        if not isinstance(shape, Shape):
            kind = type(shape).__name__
            raise TypeError(f"shape must be a Mesh or a Sphere, not {kind}; Mesh.of converts other meshes")
        if (number := self._shape_numbers.setdefault(shape, len(self.shapes))) == len(self.shapes):
            self.shapes.append(shape)
        return number

    def _resize(self, count: int) -> None:
        if count > (room := len(self._storage["parents"])):
            for name, stored in self._storage.items():
                spare = np.broadcast_to(_COLUMNS[name], (max(count - room, room), *stored.shape[1:]))
                self._storage[name] = np.ascontiguousarray(np.concatenate([stored, spare]))
        columns, used = vars(self), slice(count)
        for name, stored in self._storage.items():
            columns[name] = stored[used]

    def _changed(self, objects: ArrayLike) -> None:
        affected = self.with_descendants(objects)
        if len(affected) == 1:
            self._inherit_one(affected[0])
        else:
            self._inherit(affected)
        self.journal.record(affected)

    def _inherit_one(self, number: int) -> None:
        parent, local = self.parents[number], self.parent_from_object[number]
        self.world_from_object[number] = local if parent < 0 else self.world_from_object[parent] @ local
        self.shown[number] = self.visible[number] and (parent < 0 or self.shown[parent])

    def _inherit(self, objects: Ints) -> None:
        """Recompute place and visibility from the parents, one level of the hierarchy at a time."""
        objects = objects[np.argsort(self.depths[objects], kind="stable")]
        for level in np.split(objects, np.flatnonzero(np.diff(self.depths[objects])) + 1):
            parents, world, shown = self.parents[level], self.parent_from_object[level], self.visible[level]
            if len(level) and parents[0] >= 0:
                world, shown = self.world_from_object[parents] @ world, shown & self.shown[parents]
            self.world_from_object[level], self.shown[level] = world, shown


def _rgba(colors: ArrayLike | None) -> Floats | float:
    if colors is None:
        return np.nan
    array = np.empty(0) if isinstance(colors, str) else np.asarray(colors, np.float64)
    if array.shape[-1:] not in ((3,), (4,)) or (array < 0).any() or (array > 1).any():
        raise ValueError("color must be red, green, blue and perhaps alpha, each from 0 to 1")
    return array if array.shape[-1] == 4 else np.insert(array, 3, 1.0, axis=-1)
