"""A hierarchy of objects in flat arrays."""

from array import array
from collections.abc import Sequence
from itertools import pairwise
from threading import RLock
from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats, Ints, in_blocks
from viewer.geometry.colors import as_srgb_alpha
from viewer.geometry.runs import distinct
from viewer.geometry.transforms import IDENTITY, as_transforms
from viewer.scene import events
from viewer.scene.journal import Journal
from viewer.scene.objects.columns import ObjectColumn, ObjectColumns
from viewer.scene.objects.motion import NO_MOTION, Motion
from viewer.scene.objects.paths import REMOVED, Naming
from viewer.scene.objects.read_only_list import ReadOnlyList
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.shapes.slots import Shape, ShapeSlots, check_shape

if TYPE_CHECKING:
    from _collections_abc import dict_keys


class Hierarchy:
    """Objects are numbered in the order added. A removed one leaves its row, so that the others keep theirs.

    The arrays are read-only. The methods change them, and record each change in the journal.
    """

    parents: ObjectColumn[Ints] = ObjectColumn(np.int32(-1))
    """-1 for a root."""
    depths: ObjectColumn[Ints] = ObjectColumn(np.int32(0))
    shape_ids: ObjectColumn[Ints] = ObjectColumn(np.int32(-1))
    """Index in `shapes`; -1 for a group or a removed object."""
    instances: ObjectColumn[Ints] = ObjectColumn(np.int32(-1))
    """The file's instance number; -1 where it has none."""
    parent_from_object: ObjectColumn[Floats] = ObjectColumn(IDENTITY)
    """With its edits, but without the pose of an animation; `motion` adds that."""
    world_from_object: ObjectColumn[Floats] = ObjectColumn(IDENTITY)
    """As it is shown."""
    exists: ObjectColumn[Bools] = ObjectColumn(np.True_)
    visible: ObjectColumn[Bools] = ObjectColumn(np.True_)
    shown: ObjectColumn[Bools] = ObjectColumn(np.True_)
    """Visible, with every ancestor visible."""
    pickable: ObjectColumn[Bools] = ObjectColumn(np.True_)
    hittable: ObjectColumn[Bools] = ObjectColumn(np.True_)
    """Shown and pickable, with every ancestor pickable."""
    paints: ObjectColumn[Floats] = ObjectColumn(np.full(5, np.nan))
    """(n, 5): `colors`, then 1 if the colour hides textures and vertex colours, or NaN if it tints them."""

    __slots__ = (
        "__weakref__",
        "_children",
        "_columns",
        "_moving",
        "_names_are_shared",
        "_naming",
        "_removed_count",
        "_slots",
        "journal",
        "motion",
    )

    def __init__(self) -> None:
        self.journal = Journal()
        self._columns = ObjectColumns(_BLANKS)
        self._slots = ShapeSlots()
        self._children: dict[int, dict[int, None]] = {}
        self._naming = Naming(ReadOnlyList(), array("i"))
        self._names_are_shared = False
        self._removed_count = 0
        self.motion = NO_MOTION
        self._moving: tuple[object, Ints, list[slice]] | None = None

    def __len__(self) -> int:
        return self._columns.count - self._removed_count

    @property
    def row_count(self) -> int:
        """The length of the arrays: one more than the highest number that an object has had."""
        return self._columns.count

    @property
    def lock(self) -> "RLock":
        """Hold it to make several changes that no query may see by halves."""
        return self.journal.lock

    @property
    def shapes(self) -> Sequence[Shape]:
        return self._slots.shapes

    @property
    def names(self) -> ReadOnlyList[str]:
        return self._naming.names

    @property
    def paths(self) -> Sequence[str]:
        return self._naming.paths

    @property
    def naming(self) -> Naming:
        """The names and paths as they are now, whatever is renamed later."""
        self._names_are_shared = True
        return self._naming

    def shape_of(self, number: SupportsIndex) -> Shape | None:
        slot = self.shape_ids.item(number)
        return None if slot < 0 else self.shapes[slot]

    def number_at(self, path: str) -> int | None:
        """The number of the object with this path, if there is one."""
        return self._naming.number_at(path)

    def numbers_named(self, name: str) -> list[int]:
        return [number for number, each in enumerate(self.names) if each == name and self.exists[number]]

    def present(self, numbers: Ints) -> Ints:
        """The same numbers, with -1 for each object that was removed."""
        return np.where(self.exists[numbers], numbers, -1)

    def children_of(self, number: int) -> "dict_keys[int, None]":
        """-1 gives the roots."""
        return self._children.get(number, {}).keys()

    def with_descendants(self, objects: ArrayLike) -> Ints:
        given = np.array(objects, np.int64).ravel()
        if len(given) > 1000 + self.row_count // 50 and self._holds_all_children(given):
            return given
        found: list[int] = given.tolist()
        seen = set(found)
        for number in found:
            if number in self._children:
                fresh = [child for child in self._children[number] if child not in seen]
                seen.update(fresh)
                found.extend(fresh)
        return np.array(found, np.int64)

    def add_many(
        self,
        shapes: Sequence[Shape | None],
        names: Sequence[str],
        transforms: ArrayLike = IDENTITY,
        *,
        parents: ArrayLike = -1,
        instances: ArrayLike = -1,
        visible: ArrayLike = True,
        pickable: ArrayLike = True,
        colors: ArrayLike | None = None,
        paints: Floats | None = None,
    ) -> Ints:
        """Add objects at once and return their numbers. `parents` are numbers in this scene, or -1.

        `paints` takes the place of `colors`.
        """
        with self.journal.lock:
            # Whatever can fail comes first, so that no object is left half added.
            first, count = self.row_count, len(shapes)
            numbers = np.arange(first, first + count)
            given = {"parents": parents, "instances": instances, "visible": visible, "pickable": pickable}
            rows = {name: np.broadcast_to(column, count) for name, column in given.items()}
            rows["parent_from_object"] = np.broadcast_to(
                as_transforms(transforms, "transforms"), (count, 4, 4)
            )
            rows["paints"] = np.broadcast_to(_as_paints(colors) if paints is None else paints, (count, 5))
            above = rows["parents"].astype(np.int64)
            if len(names) != count:
                raise ValueError("names must hold one name for each shape")
            if ((above < -1) | (above >= numbers)).any():
                raise ValueError("parents must come before their children")
            self._numbers(above[(above >= 0) & (above < first)])
            for shape in {type(each): each for each in shapes}.values():
                check_shape(shape)

            self._columns.grow_to(first + count)
            columns, depths = self._columns.storage, list[int]()
            for number, parent in enumerate(above.tolist(), first):
                self._children.setdefault(parent, {})[number] = None
                parent_depth = (
                    -1 if parent < 0 else depths[parent - first] if parent >= first else self.depths[parent]
                )
                depths.append(parent_depth + 1)
            for name, values in (
                *rows.items(),
                ("depths", depths),
                ("shape_ids", [*map(self._slots.take, shapes)]),
            ):
                columns[name][first : first + count] = values
            list.extend(self._naming.names, map(str, names))
            self._naming.parents.extend(above.tolist())
            self._inherit(numbers)
            self.journal.record(events.Added(numbers))
        return numbers.copy()

    def remove_many(self, objects: ArrayLike) -> None:
        """Remove objects with their descendants."""
        with self.journal.lock:
            gone = self.with_descendants(distinct(self._numbers(objects)))
            columns, naming = self._columns.storage, self._new_naming()
            for number, slot in zip(gone.tolist(), self.shape_ids[gone].tolist(), strict=True):
                self._children.get(naming.parents[number], {}).pop(number, None)
                self._children.pop(number, None)
                self._slots.release(slot)
                naming.parents[number] = REMOVED
            for name in ("exists", "visible", "shown", "hittable"):
                columns[name][gone] = False
            columns["shape_ids"][gone], columns["parents"][gone], columns["depths"][gone] = -1, -1, 0
            self._removed_count += len(gone)
            self.journal.record(events.Removed(gone))

    def set_transforms(self, objects: ArrayLike, parent_from_object: ArrayLike) -> None:
        self._set_inherited("parent_from_object", objects, as_transforms(parent_from_object), events.Moved)

    def set_visible(self, objects: ArrayLike, visible: ArrayLike) -> None:
        self._set_inherited("visible", objects, visible, events.VisibilityChanged)

    def set_pickable(self, objects: ArrayLike, pickable: ArrayLike) -> None:
        self._set_inherited("pickable", objects, pickable, events.PickableChanged)

    @property
    def colors(self) -> Floats:
        """sRGB and alpha (n, 4); NaN leaves the colour to the materials."""
        return self.paints[:, :4]

    def set_colors(self, objects: ArrayLike, colors: ArrayLike | None) -> None:
        self.set_paints(objects, _as_paints(colors))

    def set_paints(self, objects: ArrayLike, paints: ArrayLike) -> None:
        with self.journal.lock:
            numbers = self._numbers(objects)
            self._columns.storage["paints"][numbers] = paints
            self.journal.record(events.Recolored(numbers))

    def set_name(self, number: int, name: str) -> None:
        with self.journal.lock:
            numbers = self._numbers(number)
            list.__setitem__(self._new_naming(renames=True).names, number, str(name))
            self.journal.record(events.Renamed(numbers))

    def set_parent(self, number: int, parent: int) -> None:
        """The object keeps its transform, and so moves with its new parent. -1 makes it a root."""
        with self.journal.lock:
            self._numbers([number] if parent < 0 else [number, parent])
            moved, columns = self.with_descendants([number]), self._columns.storage
            if parent in moved:
                raise ValueError("parent must not be the object itself, or lie below it")
            del self._children[int(self.parents[number])][number]
            self._children.setdefault(parent, {})[number] = None
            columns["parents"][number] = self._new_naming().parents[number] = parent
            columns["depths"][moved] += (0 if parent < 0 else self.depths[parent] + 1) - self.depths[number]
            self._inherit(moved)
            self.journal.record(events.Reparented(moved))

    def set_shape(self, number: int, shape: Shape | None) -> None:
        check_shape(shape)
        with self.journal.lock:
            self._set_shapes(self._numbers(number), [shape])

    def _holds_all_children(self, objects: Ints) -> bool:
        is_given = np.zeros(self.row_count + 1, bool)  # The last entry serves -1.
        is_given[objects] = True
        return not (is_given[self.parents] & ~is_given[:-1]).any()

    def _set_shapes(self, numbers: Ints, shapes: Sequence[Shape | None]) -> None:
        # Released first, and last to first, so that each deforming mesh gets its slot back.
        for slot in self.shape_ids[numbers[::-1]].tolist():
            self._slots.release(slot)
        self._columns.storage["shape_ids"][numbers] = [*map(self._slots.take, shapes)]
        self.journal.record(events.Reshaped(numbers))

    def _add_one(
        self,
        shape: Shape | None,
        name: str | None,
        matrix: Floats,
        parent: int,
        color: ArrayLike | None,
        visible: bool,
    ) -> int:
        """Several times faster than `add_many` of one."""
        check_shape(shape)
        rgba = None if color is None else as_srgb_alpha(color)
        if rgba is not None and np.size(rgba) != 4:
            raise ValueError("color must be one colour; those of vertices go to Mesh as colors")
        with self.journal.lock:
            number, columns = self._columns.count, self._columns.storage
            if parent >= 0:
                self._numbers(parent)
            self._columns.grow_to(number + 1)
            list.append(self._naming.names, f"object {number}" if name is None else str(name))
            self._naming.parents.append(parent)
            self._children.setdefault(parent, {})[number] = None
            columns["shape_ids"][number] = self._slots.take(shape)
            # A new row already holds the defaults.
            if rgba is not None:
                columns["paints"][number, :4] = rgba
            if parent >= 0:
                columns["parents"][number], columns["depths"][number] = parent, columns["depths"][parent] + 1
            if parent >= 0 or matrix is not IDENTITY or not visible:
                columns["parent_from_object"][number], columns["visible"][number] = matrix, visible
                self._inherit_one(number)
            self.journal.record(events.Added(np.array([number])))
        return number

    def _animate(self, objects: Ints, rest: Floats, animated: Floats) -> Ints:
        """Take these in place of the last `motion`. Returns the objects that moved."""
        order, before = np.argsort(objects), self.motion.objects
        self.motion = Motion(objects[order], rest[order], animated[order])
        # From one frame of an animation to the next, the same objects move in the same hierarchy.
        key = before.tobytes(), objects.tobytes(), self._naming, self.row_count
        if self._moving is None or self._moving[0] != key:
            affected = self.with_descendants(distinct(np.append(before[self.exists[before]], objects)))
            self._moving = key, *self._by_depth(affected)
        _, affected, levels = self._moving
        world = self._columns.storage["world_from_object"]
        posed, parents = (
            self.motion.posed(affected, self.parent_from_object[affected]),
            self.parents[affected],
        )
        for level in levels:
            above = parents[level]
            world[affected[level]] = posed[level] if above[0] < 0 else world.take(above, 0) @ posed[level]
        self.journal.record(events.Moved(affected))
        return affected

    def _by_depth(self, objects: Ints) -> tuple[Ints, list[slice]]:
        """The objects with parents before children, and the run of each level of the hierarchy among them."""
        objects = objects[np.argsort(self.depths[objects], kind="stable")]
        starts = np.flatnonzero(np.diff(self.depths[objects], prepend=-1)).tolist()
        return objects, [slice(*run) for run in pairwise([*starts, len(objects)])]

    def _take_objects(self, other: "Hierarchy") -> None:
        """Hold copies of another hierarchy's objects in place of these. Shapes are shared."""
        self._columns = ObjectColumns(_BLANKS)
        self._columns.__setstate__({name: other._columns[name] for name in _BLANKS})
        self._slots, self._removed_count = other._slots.copy(), other._removed_count
        self.motion = other.motion
        self._children = {parent: children.copy() for parent, children in other._children.items()}
        self._naming = Naming(ReadOnlyList(other.names), other._naming.parents[:])

    def _new_naming(self, renames: bool = False) -> Naming:
        """One to change. Hits and snapshots keep the last."""
        names = self._naming.names
        if renames and self._names_are_shared:
            names, self._names_are_shared = ReadOnlyList(names), False
        self._naming = Naming(names, self._naming.parents[:])
        return self._naming

    def _numbers(self, objects: ArrayLike) -> Ints:
        """A copy. A mask, names or objects may stand for the numbers."""
        numbers = np.array(objects, ndmin=1)
        if numbers.dtype.kind in "OU":
            given = np.array(objects, object, ndmin=1).tolist()
            numbers = np.array([self._number_of(each) for each in given], np.int64)
        if numbers.dtype.kind == "b":
            return np.arange(self.row_count)[numbers & self.exists if self._removed_count else numbers]
        if numbers.size and numbers.item(numbers.argmin()) < 0:
            raise ValueError("an object's number must not be negative; a ray that missed has -1")
        numbers = numbers.astype(np.int64, copy=False)
        if self._removed_count and not (present := self.exists[numbers]).all():
            raise ValueError(f"object {numbers.flat[present.argmin()]} was removed from the scene")
        return numbers

    def _number_of(self, key: object) -> int:
        if isinstance(key, SceneObject):
            return SceneObject.number_in(self, key, "it")
        if isinstance(key, str):
            if (number := self.number_at(key)) is None and not (named := self.numbers_named(key)):
                raise KeyError(f"no object is called {key!r}")
            return named[0] if number is None else number
        if isinstance(key, bool) or not isinstance(key, int | np.integer):
            raise TypeError(f"an object is found by its number, path or name, not by a {type(key).__name__}")
        if not -len(self) <= key < self.row_count:
            raise IndexError(f"there is no object {key}: the scene has {len(self)}")
        number = int(np.flatnonzero(self.exists)[key] if key < 0 else key)
        if not self.exists[number]:
            raise IndexError(f"object {number} was removed from the scene")
        return number

    def _set_inherited(
        self, column: str, objects: ArrayLike, values: ArrayLike, event: type[events.ObjectEvent]
    ) -> None:
        with self.journal.lock:
            numbers = self._numbers(objects)
            self._columns.storage[column][: self.row_count][numbers] = values
            affected = self.with_descendants(numbers)
            if len(affected) == 1 and not len(self.motion.objects):
                self._inherit_one(affected[0])
            else:
                self._inherit(affected)
            self.journal.record(event(affected))

    def _inherit_one(self, number: int) -> None:
        columns = self._columns.storage
        parent, world = columns["parents"][number], columns["parent_from_object"][number]
        shown = columns["visible"][number]
        hittable = shown and columns["pickable"][number]
        if parent >= 0:
            world = columns["world_from_object"][parent] @ world
            shown, hittable = shown and columns["shown"][parent], hittable and columns["hittable"][parent]
        columns["world_from_object"][number] = world
        columns["shown"][number], columns["hittable"][number] = shown, hittable

    def _inherit(self, objects: Ints) -> None:
        """Recompute what objects take from their parents, one level of the hierarchy at a time."""
        objects = self._by_depth(objects)[0]
        for block in in_blocks(len(objects)):
            self._inherit_block(*self._by_depth(objects[block]))

    def _inherit_block(self, objects: Ints, levels: list[slice]) -> None:
        columns = self._columns.storage
        posed = self.motion.posed(objects, self.parent_from_object[objects])
        for run in levels:
            level, world = objects[run], posed[run]
            parents, shown = self.parents[level], self.visible[level]
            hittable = shown & self.pickable[level]
            if parents[0] >= 0:
                world = self.world_from_object[parents] @ world
                shown, hittable = shown & self.shown[parents], hittable & self.hittable[parents]
            columns["world_from_object"][level] = world
            columns["shown"][level], columns["hittable"][level] = shown, hittable


_BLANKS = {name: column.blank for name, column in vars(Hierarchy).items() if isinstance(column, ObjectColumn)}


def _as_paints(colors: ArrayLike | None) -> Floats | float:
    return np.nan if colors is None else np.insert(as_srgb_alpha(colors), 4, np.nan, axis=-1)
