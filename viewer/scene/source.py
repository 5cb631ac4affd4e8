"""Where a scene came from and how it stood then, so that saving can write only the changes."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats, Ints
from viewer.scene.annotations.parts import Parts, levels_of
from viewer.scene.annotations.placements import Placements
from viewer.scene.comparison import underived

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


_COLUMNS = ("parent_from_object", "visible", "paints", "pickable", "parents", "exists", "depths")
VIEW_SETTINGS = ("readout_unit", "coloring", "point_size")
"""Saved with the scene, but like the camera no work that could be lost."""
_SETTINGS = ("unit", "up", "cull_backfaces", "sections", "landmarks", "measurements", *VIEW_SETTINGS)


class Snapshot:
    """Everything that a user can change in a scene, at one moment."""

    def __init__(self, scene: "Scene") -> None:
        self.count = scene.row_count
        self.columns = {name: getattr(scene, name).copy() for name in _COLUMNS}
        self.naming = scene.naming
        self.shape_ids, self.shapes = scene.shape_ids.copy(), _own_shapes(scene)
        self.note_settings(scene)

    @property
    def paths(self) -> Sequence[str]:
        return self.naming.paths_of_first(self.count)

    @cached_property
    def world_from_object(self) -> Floats:
        world, parents = self.columns["parent_from_object"].copy(), self.columns["parents"]
        for level in levels_of(self.columns["depths"])[1:]:
            world[level] = world[parents[level]] @ world[level]
        return world

    @cached_property
    def parts(self) -> Parts:
        parents, depths, exists = (self.columns[name] for name in ("parents", "depths", "exists"))
        return Parts.measured(
            self.paths, parents, depths, self.world_from_object, self.shape_ids, self.shapes[:-1], exists
        )

    def placements(self, unit_scales: Floats | None = None, unedited: Floats | None = None) -> Placements:
        parents, matrices = self.columns["parents"], self.columns["parent_from_object"]
        scales = np.ones(self.count) if unit_scales is None else unit_scales[: self.count]
        in_files = np.full_like(matrices, np.nan)
        if unedited is not None:
            in_files[: len(unedited)] = unedited
        return Placements(self.parts, parents, matrices, self.world_from_object, scales, in_files)

    def with_transforms(self, parent_from_object: Floats) -> "Snapshot":
        changed = copy.copy(self)
        changed.columns = self.columns | {"parent_from_object": parent_from_object}
        for derived in ("world_from_object", "parts"):
            vars(changed).pop(derived, None)
        return changed

    def note_settings(self, scene: "Scene") -> None:
        self.settings = {name: getattr(scene, name) for name in _SETTINGS}
        self.comparison = scene.comparison
        self.element_masks = dict(scene.element_masks)

    def changed_settings(self, scene: "Scene") -> set[str]:
        return {name for name, value in self.settings.items() if value != getattr(scene, name)}

    def has_other_masks(self, scene: "Scene") -> bool:
        then, now = self.element_masks, scene.element_masks
        return then.keys() != now.keys() or not all(np.array_equal(then[key], now[key]) for key in then)

    def changed_objects(self, scene: "Scene", column: str) -> Ints:
        """Among those that are still there."""
        then, now = self.columns[column], getattr(scene, column)[: self.count]
        differs = (then != now) & ~(np.isnan(then) & np.isnan(now))
        return np.flatnonzero(differs.any(axis=tuple(range(1, differs.ndim))) & scene.exists[: self.count])

    def removed(self, scene: "Scene") -> Ints:
        return np.flatnonzero(self.columns["exists"] & ~scene.exists[: self.count])

    def renamed(self, scene: "Scene") -> list[int]:
        then, now = self.naming.names, scene.names
        if then is now:
            return []
        return [
            number for number in range(self.count) if then[number] != now[number] and scene.exists[number]
        ]

    def reshaped(self, scene: "Scene") -> list[int]:
        slots, shapes = scene.shape_ids[: self.count], _own_shapes(scene)
        if shapes == self.shapes and np.array_equal(slots, self.shape_ids):
            return []
        pairs = enumerate(zip(self.shape_ids.tolist(), slots.tolist(), strict=True))
        return [number for number, (a, b) in pairs if self.shapes[a] != shapes[b] and scene.exists[number]]


def _own_shapes(scene: "Scene") -> tuple[Any, ...]:
    """Without what a comparison or a pose does to them, and last the None that serves the groups' -1."""
    shapes = map(underived, scene.shapes)
    return (*((getattr(shape, "unposed", None) or shape for shape in shapes) if scene.rigs else shapes), None)


@dataclass(frozen=True)
class Source:
    as_read: Snapshot
    model: Path | None = None
    """The model file, if one was opened by itself."""
    origin: Any = None
    """Otherwise, the scene file reader's record of which entry gave which objects."""
    unit_scales: Floats | None = None
    """Of each object as read, if any file was converted; see `annotations.placements`."""
    unedited: Floats | None = None
    """Each object's transform as its model has it; NaN for one that an entry of the scene file places."""
    is_incomplete: bool = False
    """Whether a file was missing."""
    model_stamp: tuple[int, int, int] | None = None
    """By which the model file is known under a new name."""

    def __post_init__(self) -> None:
        if self.model and self.model_stamp is None:
            object.__setattr__(self, "model_stamp", stamp_of(self.model))


def stamp_of(path: Path) -> tuple[int, int, int] | None:
    """It changes when the file is written, and stays when it is renamed. None for one that is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def unit_scales_of(scene: "Scene") -> Floats:
    """Of every object, and last the 1 that serves the roots' parent, -1."""
    scales = np.ones(scene.row_count + 1)
    if scene.source and scene.source.unit_scales is not None:
        scales[: scene.source.as_read.count] = scene.source.unit_scales
    return scales


class Stored(Struct, frozen=True):
    """The scene file that a scene was last read from or saved to."""

    path: Path
    digest: bytes
    snapshot: Snapshot
    is_posed: bool = False


def baseline_of(scene: "Scene") -> Snapshot:
    """The scene as its files gave it, or as it was last saved. With no files, as it is."""
    if scene.stored and scene.stored.path.exists():
        return scene.stored.snapshot
    return scene.source.as_read if scene.source else Snapshot(scene)


def placements_of(scene: "Scene") -> Placements:
    unedited = None
    if source := scene.source:
        unedited = source.as_read.columns["parent_from_object"] if source.model else source.unedited
    return baseline_of(scene).placements(unit_scales_of(scene), unedited)
