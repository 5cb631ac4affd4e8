"""Models that are not where a scene expects them."""

import os
from contextlib import suppress
from pathlib import Path

from viewer.formats.scene_file.origin import origin_of
from viewer.scene.scene import Scene
from viewer.scene.source import stamp_of


def missing_files(scene: Scene) -> list[Path]:
    """Those that were not found when the scene was read, so that it lacks their objects."""
    origin = origin_of(scene)
    nested = (model for model in origin.models.values() if model is not scene and model.source)
    found = [origin.files[file] for file in origin.files if file in origin.missing]
    return list(dict.fromkeys(found + [path for model in nested for path in missing_files(model)]))


def vanished_files(scene: Scene) -> dict[Path, Path | None]:
    """Those that have gone since they were read, each with its new name if it was renamed in its folder."""
    origin = origin_of(scene)
    return {
        path: _renamed(path, origin.models[file])
        for file, path in origin.files.items()
        if file not in origin.missing and not path.exists()
    }


def _renamed(path: Path, model: Scene) -> Path | None:
    if model.source and (stamp := model.source.model_stamp):
        with suppress(OSError):
            for name in os.listdir(path.parent):
                if (other := path.with_name(name)).suffix.lower() == path.suffix.lower() and stamp_of(
                    other
                ) == stamp:
                    return other
    return None
