"""Opening a file of any kind: a model, or a scene file that names models."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.formats.models.registry import FORMATS, SCENE_SUFFIX, load_model, load_with

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


def load(path: str | os.PathLike[str]) -> "Scene":
    """Read a model or a scene file. Raises LoadError, which names the file and the cause."""
    path = Path(path)
    if path.suffix.lower() != SCENE_SUFFIX:
        from viewer.scene.fields.suggestion import likely_coloring

        scene = load_model(path)
        scene.coloring = likely_coloring(scene)
        return scene
    from viewer.formats.scene_file.library import read

    return load_with(read, path)


def format_name(path: Path) -> str:
    return "Scene" if path.suffix.lower() == SCENE_SUFFIX else FORMATS[path.suffix.lower()].name
