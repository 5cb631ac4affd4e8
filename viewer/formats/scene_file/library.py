"""Reading a scene file, with every file that it names, each of them once."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from viewer.formats.common.atomic import PathLike, is_same_file
from viewer.formats.common.checking import check_file
from viewer.formats.common.companions import Companions, folded
from viewer.formats.common.documents import parse
from viewer.formats.common.errors import LoadError
from viewer.formats.common.limits import check_objects
from viewer.formats.common.notices import Outcome, notice
from viewer.formats.common.reading import reading
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.registry import SCENE_SUFFIX, load_model, load_with
from viewer.formats.scene_file.building import build
from viewer.formats.scene_file.expansion import compacted, walk
from viewer.formats.scene_file.schema import Entry, SceneDocument
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot, Stored

MAX_INCLUSION_DEPTH = 50
"""Scene files within scene files."""


def read(path: Path) -> Scene:
    data = path.read_bytes()
    scene = assemble(parse(data, SceneDocument), path)
    assert scene.source
    snapshot = Snapshot(scene) if scene.source.origin.document.changes else scene.source.as_read
    scene.stored = Stored(path.absolute(), digest_of(data), snapshot)
    return scene


def combine(paths: Iterable[PathLike]) -> Scene:
    """One scene of several files, each under its own name. A single file opens as itself."""
    files = [Path(path) for path in paths]
    if len(files) == 1:
        return load_with(read, files[0]) if files[0].suffix.lower() == SCENE_SUFFIX else load_model(files[0])
    stems = Counter(file.stem for file in files)
    names = [decode_file_name(file.stem if stems[file.stem] == 1 else file.name) for file in files]
    entries = [Entry(name, file=str(file)) for name, file in zip(names, files, strict=True)]
    with reading(files[0] if files else Path()):
        scene = assemble(
            SceneDocument(version=1, objects=tuple(entries)), None, {str(file): file for file in files}
        )
    assert scene.source
    models = list(scene.source.origin.models.values())
    units = {model.unit for model in models}
    if len(units - {None}) > 1:
        scene.notices.append("The files have different units, and none is converted.")
    scene.unit = units.pop() if len(units) == 1 else None
    scene.up = models[0].up if models else scene.up
    return scene


def assemble(document: SceneDocument, path: Path | None, known: dict[str, Path] | None = None) -> Scene:
    """The scene of a document that is stored at `path`, or else whose files are all `known`."""
    return _Library().outline(document, path, known or {}).scene()


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def folder_of(path: PathLike) -> Path:
    """What a scene file's paths start from. A link to the file does not change that."""
    return Path(os.path.realpath(path)).parent


class _Outline:
    """A document whose files are all found and counted, so that too large a scene is never built."""

    def __init__(self, document: SceneDocument, path: Path | None) -> None:
        self.document, self.path = document, path
        self.files: dict[str, Path] = {}
        self.contents: dict[str, Scene | _Outline] = {}
        self.notices: list[str] = []
        self.count = 0
        self._scene: Scene | None = None

    def __len__(self) -> int:
        return self.count

    def scene(self) -> Scene:
        if self._scene is None:
            models = {}
            for file, content in self.contents.items():
                with self.including(), reading(self.files[file]):
                    models[file] = content if isinstance(content, Scene) else compacted(content.scene())
            scene = self._scene = build(self.document, self.files, models)
            scene.files = list(
                dict.fromkeys(filter(None, [self.path and self.path.absolute(), *scene.files]))
            )
            scene.notices = list(dict.fromkeys([*self.notices, *scene.notices]))
        return self._scene

    @contextmanager
    def including(self) -> Iterator[None]:
        """Lets a fault in a named file name this file too."""
        try:
            yield
        except LoadError as error:
            if self.path is None:
                raise
            raise ValueError(str(error)) from error


class _Library:
    def __init__(self) -> None:
        self._contents: dict[tuple[str, str], Scene | _Outline] = {}
        self._open: list[Path] = []

    def outline(self, document: SceneDocument, path: Path | None, known: dict[str, Path]) -> _Outline:
        outline = _Outline(document, path)
        self._open += [path] if path else []
        for entry, _ in walk(document.objects):
            if (file := entry.file) is None:
                outline.count += 1
                continue
            if file not in outline.files:
                found = _find(file, path, outline.notices) if path else known[file]
                with outline.including():
                    outline.contents[file] = self._content(found)
                outline.files[file] = Path(os.path.realpath(found.parent), found.name)
            count = len(outline.contents[file])
            outline.count += count + (count != 1 and not entry.inline)
            check_objects(outline.count)
        check_objects(outline.count)
        self._open = self._open[: -1 if path else None]
        return outline

    def _content(self, path: Path) -> Scene | _Outline:
        key = os.path.realpath(path.parent), path.name
        if key not in self._contents:
            self._contents[key] = (
                self._nested(path) if path.suffix.lower() == SCENE_SUFFIX else load_model(path)
            )
        return self._contents[key]

    def _nested(self, path: Path) -> _Outline:
        if any(is_same_file(path, outer) for outer in self._open):
            raise ValueError(f"it names {path.name}, which thereby includes itself")
        with reading(path):
            if len(self._open) >= MAX_INCLUSION_DEPTH:
                raise ValueError(f"scene files nest deeper than the limit of {MAX_INCLUSION_DEPTH}")
            check_file(path)
            document = parse(path.read_bytes(), SceneDocument)
            objects = SceneDocument(
                version=1, objects=document.objects, changes=document.changes, meshes=document.meshes
            )
            outline = self.outline(objects, path, {})
        if document.landmarks or document.measurements or document.sections:
            outline.notices.append(
                "Only its objects are included; open it by itself for the rest of its work."
            )
        return outline


def _find(file: str, scene_file: Path, notices: list[str]) -> Path:
    folder = folder_of(scene_file)
    found = Companions(folder / scene_file.name).find(file)
    if found is None:
        raise ValueError(f'the file "{file}" is missing')
    meant = os.path.normpath(folder / file.replace("\\", "/"))
    if folded(os.path.normpath(found)) != folded(meant):
        notices += notice(Outcome.SUBSTITUTED, [f'{found} for "{file}"'])
    return found
