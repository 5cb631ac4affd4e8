"""Where a scene came from and how it stood then, so that saving can write only the changes."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from viewer.geometry.arrays import Ints

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


class Snapshot:
    """Everything that a user can change in a scene, at one moment."""

    def __init__(self, scene: "Scene") -> None:
        self.count = len(scene)
        self.columns = {
            name: getattr(scene, name).copy() for name in ("parent_from_object", "visible", "colors")
        }
        self.settings = _settings_of(scene)

    def changed_settings(self, scene: "Scene") -> set[str]:
        return {name for name, value in _settings_of(scene).items() if value != self.settings[name]}

    def changed_objects(self, scene: "Scene", column: str) -> Ints:
        then, now = self.columns[column], getattr(scene, column)[: self.count]
        differs = (then != now) & ~(np.isnan(then) & np.isnan(now))
        return np.flatnonzero(differs.any(axis=tuple(range(1, differs.ndim))))


@dataclass(frozen=True)
class Source:
    as_read: Snapshot
    model: Path | None = None
    """The model file, if one was opened by itself."""
    recipe: Any = None
    """Otherwise, the scene file reader's record of which entry gave which objects."""


@dataclass(frozen=True)
class Stored:
    """The scene file that a scene was last read from or saved to."""

    path: Path
    digest: bytes
    snapshot: Snapshot


def _settings_of(scene: "Scene") -> dict[str, Any]:
    sequences = {
        name: tuple(getattr(scene, name)) for name in ("up", "sections", "landmarks", "measurements")
    }
    return sequences | {"unit": scene.unit, "cull_backfaces": scene.cull_backfaces}
