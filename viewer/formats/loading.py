"""The table of formats, and what opening any of them involves."""

import os
import re
import stat
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from viewer.formats.limits import MAX_NOTICES
from viewer.formats.reading import reading
from viewer.progress import report

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


class Format(NamedTuple):
    name: str
    module: str
    """In this package, with `read(path) -> Scene`. It is imported on first use."""


SCENE_SUFFIX = ".json"
FORMATS = {
    ".obj": Format("OBJ", "obj"),
    ".stl": Format("STL", "stl"),
    ".ply": Format("PLY", "ply"),
    ".off": Format("OFF", "off"),
    ".coff": Format("OFF", "off"),
    ".gltf": Format("glTF", "gltf"),
    ".glb": Format("glTF", "gltf"),
    ".3mf": Format("3MF", "threemf"),
    ".dae": Format("COLLADA", "collada"),
    ".fbx": Format("FBX", "fbx"),
    ".step": Format("STEP", "step"),
    ".stp": Format("STEP", "step"),
    SCENE_SUFFIX: Format("Scene", "scene_file"),
}
SUFFIXES = tuple(suffix for suffix in FORMATS if suffix != SCENE_SUFFIX)
"""Of models, so without the scene file's."""

_IMPOSTORS = {
    rb"version https://git-lfs": "it is a Git LFS pointer, not the model; fetch that with `git lfs pull`",
    rb"(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype\s+html|html|head|body)\b": (
        "it is a web page, not a model; download the raw file"
    ),
}


def load(path: str | os.PathLike[str]) -> "Scene":
    """Read a model or a scene file. Raises LoadError, which names the file and the cause."""
    path = Path(path)
    with reading(path):
        check_file(path)
        if path.suffix.lower() not in FORMATS:
            raise ValueError(f"this kind of file is not known; these are: {' '.join(FORMATS)}")
        report(f"Reading {path.name}")
        scene: Scene = import_module(f"viewer.formats.{FORMATS[path.suffix.lower()].module}").read(path)
        if path.suffix.lower() != SCENE_SUFFIX:  # The models in a scene file have had their turn.
            _note_skipped_faces(scene)
    scene.files.insert(0, path)
    scene.mark_as_read()
    scene.notices = _shortened(list(dict.fromkeys(scene.notices)))
    return scene


def check_file(path: Path) -> None:
    """Raise OSError or ValueError unless `path` is a regular file that may hold what its name says."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
        raise ValueError(f"it is {kind}, not a file")
    if status.st_size == 0:
        raise ValueError("the file is empty")
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    for pattern, cause in _IMPOSTORS.items():
        if re.match(pattern, start, re.IGNORECASE | re.DOTALL):
            raise ValueError(cause)


def _note_skipped_faces(scene: "Scene") -> None:
    from viewer.formats.skipped import count_skipped_faces

    if count := count_skipped_faces(scene):
        subject = "1 face has" if count == 1 else f"{count:,} faces have"
        scene.notices.append(f"{subject} no area or a corner that is not finite, and cannot be seen or hit.")


def _shortened(notices: list[str]) -> list[str]:
    rest = len(notices) - MAX_NOTICES
    return notices if rest <= 1 else [*notices[:MAX_NOTICES], f"There are {rest:,} more notices."]
