"""Writing a scene file."""

import os
from pathlib import Path

from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.common.documents import to_bytes
from viewer.formats.common.notices import Outcome, notice
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.registry import SCENE_SUFFIX
from viewer.formats.scene_file.describing import describe
from viewer.formats.scene_file.library import digest_of, folder_of
from viewer.formats.scene_file.missing import missing_files, vanished_files
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot, Stored


def save(scene: Scene, path: PathLike, camera: Camera | None = None) -> None:
    """Write a scene file that opens with `camera`. Raises SaveError, and then the old file stays."""
    path = Path(path)
    if path.suffix.lower() != SCENE_SUFFIX:
        raise SaveError(path, f"a scene file's name ends in {SCENE_SUFFIX}")
    with scene.lock:
        saved, snapshot = scene.copy(), Snapshot(scene)
    data = encode(saved, path, camera)  # Of a copy, as it holds the lock that each frame of a window needs.
    with write_atomically(path, _included_files(scene)) as file:
        file.write(data)
    scene.stored = Stored(path.absolute(), digest_of(data), snapshot, scene.is_posed)
    scene.notices += [text for text in notices_of_saving(scene) if text not in scene.notices]


def notices_of_saving(scene: Scene) -> list[str]:
    """Of the models that have been renamed or have gone since they were read."""
    vanished = vanished_files(scene)
    renamed = [f'{new.name} for "{old.name}"' for old, new in vanished.items() if new]
    gone = [str(old) for old, new in vanished.items() if not new]
    return notice(Outcome.SUBSTITUTED, renamed) + notice(Outcome.MISSING, gone)


def encode(scene: Scene, path: PathLike, camera: Camera | None = None) -> bytes:
    """What `save` would write to `path`."""
    folder, renamed, missing = folder_of(path), vanished_files(scene), set(missing_files(scene))

    def refer_to(file: Path) -> str:
        # A model that is a link keeps the link's name, since that tells its format.
        file = renamed.get(file) or file
        return _relative(file if file in missing else Path(os.path.realpath(file.parent), file.name), folder)

    with scene.lock:
        return to_bytes(describe(scene, refer_to, camera))


def scene_path(scene: Scene) -> Path | None:
    """The scene file that it was last read from or saved to."""
    return scene.stored.path if scene.stored else None


def _included_files(scene: Scene) -> list[Path]:
    if scene.source is None or scene.source.origin is None:
        return scene.files
    return [file for model in scene.source.origin.models.values() for file in model.files]


def _relative(real: Path, folder: Path) -> str:
    named = Path(os.path.relpath(real, folder)) if real.drive == folder.drive else real
    return decode_file_name(named.as_posix())
