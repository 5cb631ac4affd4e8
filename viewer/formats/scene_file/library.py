"""Reading a scene file, with every file that it names, each of them once."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from msgspec.structs import replace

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
from viewer.formats.scene_file.edits.version_1 import migrated
from viewer.formats.scene_file.expansion import compacted, walk
from viewer.formats.scene_file.file_units import UNSTATED, means
from viewer.formats.scene_file.origin import origin_of
from viewer.formats.scene_file.rescaling import scaled_camera
from viewer.formats.scene_file.schema import Entry, FileFacts, SceneDocument
from viewer.scene.scene import Scene
from viewer.scene.source import Snapshot, Stored
from viewer.scene.units import conversion

MAX_INCLUSION_DEPTH = 50
"""Scene files within scene files."""


Locations: TypeAlias = Mapping[Any, PathLike]
"""New paths of files, each by its old path or its name."""


def read(
    path: Path,
    locate: Locations | None = None,
    revise: Callable[[SceneDocument], SceneDocument] | None = None,
) -> Scene:
    document = parse(data := path.read_bytes(), SceneDocument)
    scene = assemble(revise(document) if revise else document, path, locate=locate)
    assert scene.source
    snapshot = Snapshot(scene) if scene.source.origin.document.changes else scene.source.as_read
    scene.stored = Stored(path.absolute(), digest_of(data), snapshot, bool(document.poses or document.morphs))
    return scene


def combine(
    paths: Iterable[PathLike], unit: str | None = None, file_units: Mapping[Path, str] | None = None
) -> Scene:
    """One scene of several files, each under its own name. A single file opens as itself.

    It is in `unit`, or else in the first that a file states. `file_units` overrule what files state.
    """
    files = [Path(path) for path in paths]
    if len(files) == 1:
        return load_with(read, files[0]) if files[0].suffix.lower() == SCENE_SUFFIX else load_model(files[0])
    stems = Counter(file.stem for file in files)
    names = [decode_file_name(file.stem if stems[file.stem] == 1 else file.name) for file in files]
    entries = [Entry(name, file=str(file)) for name, file in zip(names, files, strict=True)]
    facts = {str(file): FileFacts(taken) for file, taken in (file_units or {}).items()}
    document = SceneDocument(version=2, objects=tuple(entries), files=facts)
    with reading(files[0] if files else Path()):
        scene = assemble(document, None, {str(file): file for file in files})
    origin = origin_of(scene)
    if unit and unit != scene.unit:
        assumed = [text for text in scene.notices if text.startswith(UNSTATED)]
        unstated = {file: FileFacts(scene.unit) for file, model in origin.models.items() if not model.unit}
        document = replace(document, unit=unit, files=unstated | facts)
        scene = build(document, origin.files, origin.models)
        scene.notices += assumed
    scene.up = next((model.up for model in origin.models.values()), scene.up)
    return scene


def in_unit(model: Scene, unit: str | None, file_unit: str | None = None) -> Scene:
    """A model that was opened alone, converted. Its objects keep their names, paths and numbers."""
    path = model.files[0]
    document = SceneDocument(
        version=2,
        unit=unit,
        up=model.up,
        objects=(Entry(file=path.name, inline=True),),
        files={path.name: FileFacts(file_unit)} if file_unit and file_unit != model.unit else {},
    )
    scene = build(document, {path.name: path}, {path.name: model})
    scene.camera = model.camera and scaled_camera(model.camera, conversion(file_unit or model.unit, unit))
    return scene


def assemble(
    document: SceneDocument,
    path: Path | None,
    known: dict[str, Path] | None = None,
    locate: Locations | None = None,
    may_lack: Collection[Path] = (),
) -> Scene:
    """The scene of a document that is stored at `path`, or else whose files are all `known`.

    A stored document opens without the files that are missing; another only without those it `may_lack`.
    """
    return _Library(locate or {}, may_lack).outline(document, path, known or {}).scene()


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
        self.missing: set[str] = set()
        self.located: dict[str, Path] = {}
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
            document, former = (
                migrated(self.document, self.files, models) if self.path else (self.document, {})
            )
            scene = self._scene = build(document, self.files, models, self.missing, self.located, former)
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
    def __init__(self, locate: Locations, may_lack: Collection[Path]) -> None:
        self._locate, self._may_lack = locate, may_lack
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
                found = self._path_of(file, outline, known)
                with outline.including():
                    outline.contents[file] = Scene() if file in outline.missing else self._content(found)
                # A missing file's folder is not looked at, as it may name a host.
                real_folder = found.parent if file in outline.missing else os.path.realpath(found.parent)
                outline.files[file] = Path(real_folder, found.name)
            count = len(outline.contents[file])
            outline.count += count + (count != 1 and not entry.inline)
            check_objects(outline.count)
        check_objects(outline.count)
        self._open = self._open[: -1 if path else None]
        return outline

    def _path_of(self, file: str, outline: _Outline, known: dict[str, Path]) -> Path:
        """Where the file is, or else where it should be."""
        path = outline.path
        meant = (
            known[file] if path is None else Path(os.path.normpath(folder_of(path) / file.replace("\\", "/")))
        )
        for old, new in reversed(list(self._locate.items())):
            if means(old, file, meant):
                outline.located[file] = Path(new).absolute()
                return outline.located[file]
        found = meant if path is None else Companions(folder_of(path) / path.name).find(file)
        if found is None or (meant in self._may_lack and not meant.exists()):
            outline.missing.add(file)
        elif folded(os.path.normpath(found)) != folded(os.path.normpath(meant)):
            outline.notices += notice(Outcome.SUBSTITUTED, [f'{found} for "{file}"'])
        return found or meant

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
                **{
                    key: getattr(document, key)
                    for key in ("version", "unit", "objects", "changes", "files", "meshes")
                }
            )
            outline = self.outline(objects, path, {})
        if document.landmarks or document.measurements or document.sections or document.poses:
            outline.notices.append(
                "Only its objects are included; open it by itself for the rest of its work."
            )
        return outline
