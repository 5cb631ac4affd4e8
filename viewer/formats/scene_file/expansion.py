"""A document's entries, expanded into the rows of a scene."""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from msgspec import UNSET

from viewer.formats.common.limits import check_depth
from viewer.formats.common.notices import Outcome, notice
from viewer.formats.scene_file.embedded import mesh_at
from viewer.formats.scene_file.placement import paint_rows, placements
from viewer.formats.scene_file.schema import SHAPE_KEYS, Entry
from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import IDENTITY
from viewer.progress import report
from viewer.scene.animation.placed_rig import PlacedRig
from viewer.scene.annotations.placements import in_own_units
from viewer.scene.objects.paths import Paths
from viewer.scene.scene import Scene
from viewer.scene.shapes import primitives
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere

ONLY_PART = ""
"""In an edit, the object of a file that holds just one, whatever its name."""

_BLANKS = {
    "parent_from_object": IDENTITY,
    "visible": True,
    "paints": np.full(5, np.nan),
    "instances": -1,
    "pickable": True,
}


def walk(entries: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """Every entry in file order, with the place in that order of the entry that holds it, or -1."""
    stack, count = [(iter(entries), -1)], 0
    while stack:
        siblings, holder = stack[-1]
        for entry in siblings:
            yield entry, holder
            count += 1
            if entry.children:
                stack.append((iter(entry.children), count - 1))
                break
        else:
            stack.pop()


def compacted(model: Scene) -> Scene:
    """An included scene with no rows of removed objects, and with each parent before its children."""
    if len(model) == model.row_count and (model.parents < np.arange(len(model))).all():
        return model
    # A stable sort keeps siblings in the order of their numbers, on which the suffixes of like names depend.
    kept = np.flatnonzero(model.exists)
    order = kept[np.argsort(model.depths[kept], kind="stable")]
    numbers = np.full(model.row_count + 1, -1)  # The last entry serves the roots' parent, -1.
    numbers[order] = np.arange(len(order))
    packed = Scene()
    columns = {name: getattr(model, name)[order] for name in ("instances", "visible", "pickable", "paints")}
    packed.add_many(
        [model.shape_of(number) for number in order],
        [model.names[number] for number in order],
        model.parent_from_object[order],
        parents=numbers[model.parents[order]],
        **columns,
    )
    packed.add_rigs(placed.renumbered(numbers) for placed in model.rigs)
    packed.files, packed.notices, packed.space = model.files, model.notices, model.space
    packed.unit = model.unit
    return packed


def is_merged(entry: Entry, model: Scene) -> bool:
    """Whether the file's only object becomes the entry's."""
    return len(model) == 1 and not entry.inline


class Expansion:
    """Each entry gives a run of objects: its own, unless it is inline, and then those of its file."""

    def __init__(
        self,
        objects: Sequence[Entry],
        models: dict[str, Scene],
        meshes: list[Mesh],
        factors: dict[str, float],
        renamed: dict[str, dict[str, int]],
    ) -> None:
        """`factors` convert files to the scene's unit. `renamed` is that of a PartMatcher."""
        self.aliases: dict[str, int | None] = {}
        """The objects of the stored paths that no longer lead to them."""
        self.unit_scales: Floats | None = None
        self.unedited: Floats | None = None
        """As a Source has them."""
        self._factors, self._renamed = factors, renamed
        self.entries: list[Entry] = []
        self.firsts: list[int] = []
        """The number of each entry's first object."""
        self._models, self._meshes = models, meshes
        self._names: list[str] = []
        self._parents: list[int] = []
        self._shapes: list[Shape | None] = []
        self._paints: list[Any] = []
        self._paths = Paths()
        self._orphans: list[str] = []
        self._rigs: list[PlacedRig] = []
        self._made: dict[tuple[Any, ...], Shape] = {}
        # All files' rows lie end to end in one pool, after a blank row, and each object copies one of them.
        self._pool_rows: list[int] = []
        self._pool: dict[str, tuple[range, list[int], list[Shape | None]]] = {}
        start = 1
        for file, model in models.items():
            rows = range(start, start := start + len(model))
            self._pool[file] = rows, model.parents.tolist(), [part.shape for part in model]
        for entry, holder in walk(objects):
            self._place(entry, holder)

    def scene(self) -> Scene:
        scene = Scene()
        columns = {
            name: np.concatenate([[blank], *(getattr(model, name) for model in self._models.values())])[
                np.array(self._pool_rows, np.int64)
            ]
            for name, blank in _BLANKS.items()
        }
        matrices, visible, paints, instances, pickable = columns.values()
        counts = np.diff([*self.firsts, len(self._names)]).astype(np.int64)
        stated = np.repeat(paint_rows(self._paints), counts, axis=0)
        np.copyto(paints, stated, where=~np.isnan(stated))
        parents, as_in_files = np.array(self._parents, np.int64), matrices.copy()
        if self._factors:
            pool = [
                [1.0],
                *([self._factors.get(file, 1.0)] * len(model) for file, model in self._models.items()),
            ]
            self.unit_scales = np.concatenate(pool)[self._pool_rows]
            matrices[:, :3, 3] *= self.unit_scales[:, None]
        unedited = matrices.copy()
        scene.notices += notice(Outcome.PART_GONE, self._apply_edits(columns)) + notice(
            Outcome.PARENT_GONE, self._orphans
        )
        owners = [entry for entry in self.entries if not entry.inline]
        own = [first for entry, first in zip(self.entries, self.firsts, strict=True) if not entry.inline]
        with np.errstate(over="ignore", invalid="ignore"):
            placed = placements(owners)
            matrices[own] = placed @ matrices[own]
            if self.unit_scales is not None:
                scales = self.unit_scales, np.append(self.unit_scales, 1.0)[parents]
                # What a file places within itself keeps its digits.
                inner = (scales[0] == scales[1]) & (matrices == unedited).all(axis=(1, 2))
                matrices, unedited = in_own_units(matrices, *scales), in_own_units(unedited, *scales)
                matrices[inner] = unedited[inner] = as_in_files[inner]
            unedited[np.array(self._pool_rows, np.int64) == 0] = np.nan
            unedited[np.array(own, np.int64)[(placed != IDENTITY).any(axis=(1, 2))]] = np.nan
            self.unedited = unedited
            visible[own] &= np.array([entry.visible for entry in owners], bool)
            scene.add_many(
                self._shapes,
                self._names,
                matrices,
                parents=parents,
                instances=instances,
                visible=visible,
                pickable=pickable,
                paints=paints,
            )
        if not np.isfinite(scene.world_from_object).all():
            raise ValueError("its transforms multiply to numbers that are too large")
        check_depth(int(scene.depths.max(initial=0)))
        scene.add_rigs(self._rigs)
        return scene

    def _place(self, entry: Entry, holder: int) -> None:
        number = len(self._names)
        if len(self.entries) % 20_000 == 19_999:
            report("Placing objects")
        parent = self._parent_of(entry, holder) if entry.parent is not None or holder >= 0 else -1
        self.entries.append(entry)
        self.firsts.append(number)
        inherited = None if holder < 0 else self._paints[holder]
        self._paints.append(inherited if entry.color is UNSET else entry.color)
        if entry.file is None:
            self._add(entry, entry.shape or "group", parent, self._shape_of(entry), 0)
            return
        model, (rows, parents, parts) = self._models[entry.file], self._pool[entry.file]
        if model.rigs:
            first = number + (not entry.inline and not is_merged(entry, model))
            self._rigs += [placed.renumbered(first + np.arange(len(model))) for placed in model.rigs]
        if is_merged(entry, model):
            self._add(entry, model.names[0], parent, parts[0], rows[0])
            return
        if not entry.inline:
            self._add(entry, PurePosixPath(entry.file.replace("\\", "/")).stem, parent, None, 0)
            parent, number = number, number + 1
        if renamed := self._renamed.get(entry.file):
            self._paths.catch_up(self._names, self._parents)
            prefix = "" if parent < 0 else f"{self._paths.text_of(parent)}/"
            self.aliases |= {
                prefix + path: None if part < 0 else number + part for path, part in renamed.items()
            }
        self._names += model.names
        self._parents += [parent if above < 0 else above + number for above in parents]
        self._shapes += parts
        self._pool_rows += rows

    def _add(self, entry: Entry, usual_name: str, parent: int, shape: Shape | None, pool_row: int) -> None:
        self._names.append(usual_name if entry.name is None else entry.name)
        self._parents.append(parent)
        self._shapes.append(shape)
        self._pool_rows.append(pool_row)

    def _parent_of(self, entry: Entry, holder: int) -> int:
        if entry.parent is None:
            return self.firsts[holder]
        if holder >= 0:
            raise ValueError("`parent` cannot be given among `children`")
        if isinstance(entry.parent, int):
            if entry.parent >= len(self.entries) or self.entries[entry.parent].inline:
                raise ValueError(f"`parent` {entry.parent} is no earlier entry with an object of its own")
            return self.firsts[entry.parent]
        self._paths.catch_up(self._names, self._parents)
        parent = self._number_at(entry.parent)
        if parent is None:
            self._orphans.append(f'"{entry.name}"')
        return -1 if parent is None else parent

    def _number_at(self, path: str) -> int | None:
        """A stored path may start with that of a part that has another one now."""
        start = path
        while self.aliases and start and start not in self.aliases:
            start = start.rpartition("/")[0]
        if start == path or start not in self.aliases or (part := self.aliases[start]) is None:
            return self.aliases.get(path, self._paths.number_at(path))
        return self._paths.number_at(self._paths.text_of(part) + path[len(start) :])

    def _shape_of(self, entry: Entry) -> Shape | None:
        if entry.mesh is not None:
            return mesh_at(self._meshes, entry.mesh)
        if entry.shape is None:
            return None
        key = (entry.shape, entry.radius, entry.tube, entry.height, entry.size)
        if key not in self._made:
            sizes = {name: size for name in SHAPE_KEYS[entry.shape] if (size := getattr(entry, name))}
            self._made[key] = (Sphere if entry.shape == "sphere" else getattr(primitives, entry.shape))(
                **sizes
            )
        return self._made[key]

    def _apply_edits(self, columns: dict[str, Floats]) -> list[str]:
        """Returns the parts that were not found."""
        lost = []
        for entry, first in zip(self.entries, self.firsts, strict=True):
            for edit in entry.edits:
                model = self._models[entry.file or ""]
                part = _part_of(model, edit.part, entry.file or "")
                if part is None:
                    lost.append(f'"{edit.part}" in {entry.file}')
                    continue
                number = first + part + (not entry.inline and not is_merged(entry, model))
                if edit.matrix is not None:
                    columns["parent_from_object"][number] = edit.matrix
                if edit.visible is not None:
                    columns["visible"][number] = edit.visible
                if edit.color is not UNSET:
                    columns["paints"][number] = paint_rows([edit.color])[0]
        return lost


def _part_of(model: Scene, path: str, file: str) -> int | None:
    if (number := model.number_at(path)) is not None:
        return number
    # A lone mesh is called after its file, which may have been renamed.
    if path in (ONLY_PART, PurePosixPath(file.replace("\\", "/")).stem):
        shaped = np.flatnonzero(model.shape_ids >= 0)
        return 0 if len(model) == 1 else int(shaped[0]) if len(shaped) == 1 and path == ONLY_PART else None
    return None
