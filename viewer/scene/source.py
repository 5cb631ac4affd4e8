"""Where a scene came from and how it stood then, so that saving can write only the changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.geometry.arrays import Ints

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


_COLUMNS = ("parent_from_object", "visible", "colors", "pickable", "parents", "exists")
_SETTINGS = ("unit", "up", "cull_backfaces", "sections", "landmarks", "measurements")


class Snapshot:
    """Everything that a user can change in a scene, at one moment."""

    def __init__(self, scene: "Scene") -> None:
        self.count = scene.row_count
        self.columns = {name: getattr(scene, name).copy() for name in _COLUMNS}
        self.naming = scene.naming
        self.shape_ids, self.shapes = scene.shape_ids.copy(), (*scene.shapes, None)
        self.note_settings(scene)

    @property
    def paths(self) -> Sequence[str]:
        return self.naming.paths[: self.count]

    def note_settings(self, scene: "Scene") -> None:
        self.settings = {name: getattr(scene, name) for name in _SETTINGS}

    def changed_settings(self, scene: "Scene") -> set[str]:
        return {name for name, value in self.settings.items() if value != getattr(scene, name)}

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
        slots, shapes = scene.shape_ids[: self.count], (*scene.shapes, None)
        if shapes == self.shapes and np.array_equal(slots, self.shape_ids):
            return []
        pairs = enumerate(zip(self.shape_ids.tolist(), slots.tolist(), strict=True))
        return [number for number, (a, b) in pairs if self.shapes[a] != shapes[b] and scene.exists[number]]


@dataclass(frozen=True)
class Source:
    as_read: Snapshot
    model: Path | None = None
    """The model file, if one was opened by itself."""
    origin: Any = None
    """Otherwise, the scene file reader's record of which entry gave which objects."""


@dataclass(frozen=True)
class Stored:
    """The scene file that a scene was last read from or saved to."""

    path: Path
    digest: bytes
    snapshot: Snapshot
