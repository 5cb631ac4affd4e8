"""The table of model formats, and what opening any of them involves."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from viewer.formats.common.checking import check_file
from viewer.formats.common.limits import MAX_NOTICES
from viewer.formats.common.reading import reading
from viewer.formats.common.text import assumed_encodings, encoding_notices
from viewer.progress import report

if TYPE_CHECKING:
    from viewer.scene.scene import Scene


class ModelFormat(NamedTuple):
    name: str
    module: str
    """In this package, with `read(path) -> Scene`. It is imported on first use."""


SCENE_SUFFIX = ".json"
FORMATS = {
    ".obj": ModelFormat("OBJ", "obj"),
    ".stl": ModelFormat("STL", "stl"),
    ".ply": ModelFormat("PLY", "ply"),
    ".off": ModelFormat("OFF", "off"),
    ".coff": ModelFormat("OFF", "off"),
    ".gltf": ModelFormat("glTF", "gltf"),
    ".glb": ModelFormat("glTF", "gltf"),
    ".3mf": ModelFormat("3MF", "threemf"),
    ".dae": ModelFormat("COLLADA", "collada"),
    ".fbx": ModelFormat("FBX", "fbx"),
    **dict.fromkeys((".step", ".stp"), ModelFormat("STEP", "cad.step")),
    **dict.fromkeys((".iges", ".igs"), ModelFormat("IGES", "cad.iges")),
    ".drc": ModelFormat("Draco", "draco"),
    **dict.fromkeys((".las", ".laz"), ModelFormat("LAS", "clouds.las")),
    ".e57": ModelFormat("E57", "clouds.e57"),
    ".pcd": ModelFormat("PCD", "clouds.pcd"),
    **dict.fromkeys((".xyz", ".xyzn", ".xyzrgb", ".pts", ".asc"), ModelFormat("Text cloud", "clouds.text")),
    **dict.fromkeys((".vtk", ".vtp", ".vtu", ".vts", ".vtr", ".vti"), ModelFormat("VTK", "vtk")),
    **dict.fromkeys((".zip", ".zae", ".gz", ".tgz"), ModelFormat("Archive", "archives")),
}
SUFFIXES = tuple(FORMATS)


def load_model(path: Path) -> "Scene":
    """Raises LoadError, which names the file and the cause."""
    return load_with(_read, path)


def load_with(read: Callable[[Path], "Scene"], path: Path) -> "Scene":
    """Check the file, read it, and note where the scene came from."""
    with reading(path), assumed_encodings() as encodings:
        check_file(path)
        report(f"Reading {path.name}")
        scene = read(path)
    scene.files.insert(0, path)
    scene.mark_as_read()
    scene.notices = _shortened(list(dict.fromkeys(scene.notices + encoding_notices(encodings))))
    return scene


def read_by_suffix(path: Path) -> "Scene":
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"this kind of file is not known; these are: {' '.join(FORMATS)} {SCENE_SUFFIX}")
    scene: Scene = import_module(f"viewer.formats.models.{FORMATS[path.suffix.lower()].module}").read(path)
    return scene


def _read(path: Path) -> "Scene":
    scene = read_by_suffix(path)
    _note_skipped_faces(scene)
    return scene


def _shortened(notices: list[str]) -> list[str]:
    rest = len(notices) - MAX_NOTICES
    return notices if rest <= 1 else [*notices[:MAX_NOTICES], f"There are {rest:,} more notices."]


def _note_skipped_faces(scene: "Scene") -> None:
    from viewer.formats.models.assembly.skipped import count_skipped_faces

    if count := count_skipped_faces(scene):
        subject = "1 face has" if count == 1 else f"{count:,} faces have"
        scene.notices.append(f"{subject} no area or a corner that is not finite, and cannot be seen or hit.")
