"""Landmark files: one table of formats, each with `read(data, model)` and `write(scene, values)`."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from viewer.formats.anchors.stored import StoredLandmark
from viewer.formats.common.atomic import PathLike, SaveError, write_atomically
from viewer.formats.common.checking import check_file
from viewer.formats.common.reading import reading
from viewer.formats.landmarks import cloudcompare, meshlab, native, slicer, spreadsheet, templates
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues, Reader
from viewer.scene.scene import Scene

MAX_FILE_BYTES = 2**28


class LandmarkFormat(NamedTuple):
    name: str
    read: Reader
    write: Callable[[Scene, PointValues], bytes] | None


FORMATS = {
    ".csv": LandmarkFormat("CSV", spreadsheet.read, spreadsheet.write),
    ".mrk.json": LandmarkFormat("3D Slicer markups", slicer.read_markups, slicer.write_markups),
    ".json": LandmarkFormat("JSON", native.read, native.write),
    ".pp": LandmarkFormat("MeshLab picked points", meshlab.read, meshlab.write),
    ".fcsv": LandmarkFormat("3D Slicer fiducials", slicer.read_fiducials, slicer.write_fiducials),
    ".txt": LandmarkFormat("CloudCompare list", cloudcompare.read, cloudcompare.write),
    ".xyz": LandmarkFormat("CloudCompare list", spreadsheet.read, None),
    ".asc": LandmarkFormat("CloudCompare list", spreadsheet.read, None),
    ".tsv": LandmarkFormat("Tab-separated values", spreadsheet.read, None),
    ".pptpl": LandmarkFormat("MeshLab template", meshlab.read, None),
}
SUFFIXES = tuple(suffix for suffix, kind in FORMATS.items() if kind.write)
"""Of the formats that are both read and written."""


def read_landmarks(path: PathLike, space: str | None = None) -> list[StoredLandmark]:
    """In the coordinates of a model whose frame is `space`. Raises LoadError."""
    return read_contents(path, ModelFacts(space)).landmarks


def read_contents(path: PathLike, model: ModelFacts) -> LandmarkContents:
    """Raises LoadError."""
    path = Path(path)
    with reading(path):
        return _reader(path)(_content(path), model)


def read_template(path: PathLike) -> list[str]:
    """The names in a plain list, or in any landmark file. Raises LoadError."""
    path = Path(path)
    with reading(path):
        read, data = _reader(path), _content(path)
        if read in (spreadsheet.read, cloudcompare.read):
            names = templates.read_names(data, read, whole_lines=read is cloudcompare.read)
        else:
            names = [entry.name for entry in read(data, ModelFacts()).landmarks]
        if not names:
            raise ValueError("it holds no names")
        return names


def read_protocol(path: PathLike) -> templates.Template:
    """A template's names and its curves. Raises LoadError."""
    lines = read_template(path)
    with reading(Path(path)):
        return templates.template_of(lines)


def write_landmarks(
    scene: Scene, path: PathLike, sources: Iterable[PathLike] = (), values: PointValues = ()
) -> None:
    """Raises SaveError. Neither the scene's own files nor `sources` are ever replaced."""
    kind = format_of(path)
    if kind is None or kind.write is None:
        raise SaveError(path, f"a landmark file's name ends in one of {' '.join(SUFFIXES)}")
    stored = [scene.stored.path] if scene.stored else []
    with write_atomically(path, [*scene.files, *stored, *sources]) as file:
        try:
            file.write(kind.write(scene, values))
        except ValueError as error:
            raise SaveError(path, str(error)) from error


def format_of(path: PathLike) -> LandmarkFormat | None:
    name = Path(path).name.lower()
    return next((kind for suffix, kind in FORMATS.items() if name.endswith(suffix)), None)


def _reader(path: Path) -> Reader:
    if (kind := format_of(path)) is None:
        raise ValueError(f"this kind of landmark file is not known; these are: {' '.join(FORMATS)}")
    return kind.read


def _content(path: Path) -> bytes:
    check_file(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB for landmarks")
    return path.read_bytes()
