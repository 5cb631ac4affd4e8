"""Writing a scene file."""

import os
from pathlib import Path

from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.common.documents import to_bytes
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.registry import SCENE_SUFFIX
from viewer.formats.scene_file.describing import describe
from viewer.formats.scene_file.library import digest_of, folder_of
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot, Stored


def save(scene: Scene, path: PathLike, camera: Camera | None = None) -> None:
    """Write a scene file that opens with `camera`. Raises SaveError, and then the old file stays."""
    path = Path(path)
    if path.suffix.lower() != SCENE_SUFFIX:
        raise SaveError(path, f"a scene file's name ends in {SCENE_SUFFIX}")
    with scene.lock:
        data, snapshot = encode(scene, path, camera), Snapshot(scene)
    with write_atomically(path, _included_files(scene)) as file:
        file.write(data)
    scene.stored = Stored(path.absolute(), digest_of(data), snapshot)


def encode(scene: Scene, path: PathLike, camera: Camera | None = None) -> bytes:
    """What `save` would write to `path`."""
    folder = folder_of(path)
    with scene.lock:
        return to_bytes(describe(scene, lambda file: _relative(file, folder), camera))


def scene_path(scene: Scene) -> Path | None:
    """The scene file that it was last read from or saved to."""
    return scene.stored.path if scene.stored else None


def _included_files(scene: Scene) -> list[Path]:
    if scene.source is None or scene.source.origin is None:
        return scene.files
    return [file for model in scene.source.origin.models.values() for file in model.files]


def _relative(file: Path, folder: Path) -> str:
    # A model that is a link keeps the link's name, since that tells its format.
    real = Path(os.path.realpath(file.parent), file.name)
    named = Path(os.path.relpath(real, folder)) if real.drive == folder.drive else real
    return decode_file_name(named.as_posix())
