"""Opening files behind a live window."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from viewer.editor.editor import Editor
from viewer.editor.features.solids import prepare_sections
from viewer.editor.files import locating, recents, saving
from viewer.editor.files.stamps import stamps_of
from viewer.editor.state.document import Document
from viewer.editor.state.prompts import FileRequest
from viewer.editor.tools.landmark import with_template
from viewer.formats import loading
from viewer.formats.common.errors import LoadError
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.models.registry import SCENE_SUFFIX, SUFFIXES
from viewer.geometry.arrays import Size
from viewer.resources import SCENES
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene

OpeningView = Callable[[Scene, Size], Camera]


def ask_to_open(editor: Editor) -> None:
    suffixes = (*SUFFIXES, SCENE_SUFFIX)
    editor.prompts.file_request = FileRequest(
        "Open", editor.document.folder, suffixes, lambda paths: open_files(editor, paths), several=True
    )


def open_files(editor: Editor, paths: Sequence[Path]) -> None:
    """Asks about unsaved work first. A folder stands for its first model."""
    saving.leave(editor, lambda: start_opening(editor, paths))


def start_opening(
    editor: Editor,
    paths: Sequence[Path],
    view: OpeningView | None = None,
    failed: Callable[[Exception], object] | None = None,
    options: Mapping[str, Any] | None = None,
) -> None:
    """`options` are those of `load`. The units given for one scan hold for the others of its folder."""
    if options is None and editor.data_set.annotating and paths[0].parent == editor.document.folder:
        options = {key: value for key, value in editor.document.options.items() if isinstance(value, str)}

    def adopt(result: tuple[Document, list[str]]) -> None:
        document, problems = result
        show_document(editor, document, view)
        editor.data_set.annotating |= paths[0].is_dir()
        recents.remember([path for path in document.opened if path.parent != SCENES])
        for problem in problems:
            editor.prompts.problem(problem)

    def read() -> tuple[Document, list[str]]:
        document, problems = read_document(paths, options or {}), []
        if document.scan and sidecar_of(document.scan).exists():
            from viewer.editor.specimens.sidecars import read_beside

            problems = read_beside(document)
        editor.host.warm_up(document.scene)
        prepare_sections(document.scene)
        _ = document.scene.bulk  # Or framing a hundred thousand objects would hold up the first frame.
        return document, problems

    editor.jobs.cancel_blocking()
    names = paths[0].name if len(paths) == 1 else f"{len(paths)} files"
    editor.jobs.start(f"Opening {names}", read, adopt, failed=failed)


def show_document(editor: Editor, document: Document, view: OpeningView | None = None) -> None:
    scene = document.scene
    if editor.document.scan and editor.document.scan.parent != document.folder:
        editor.data_set.leave()
    if editor.data_set.annotating and editor.data_set.chosen_up:
        scene.up = editor.data_set.chosen_up
    coloring = editor.scene.coloring
    if editor.data_set.annotating and document.scan and coloring and coloring.field in scene.fields:
        scene.coloring = coloring
    if not scene.stored:
        scene.readout_unit = scene.readout_unit or editor.scene.readout_unit
    if editor.data_set.template:
        scene.landmarks = with_template(scene.landmarks, editor.data_set.template)
        document.mark_landmarks_saved()
    editor.adopt(document, (view or Scene.opening_camera)(scene, editor.viewport.size))
    editor.prompts.messages.clear()
    editor.prompts.notices(scene.notices)
    if scene.source and scene.source.is_incomplete:
        locating.offer(editor)


def read_document(paths: Sequence[Path], options: Mapping[str, Any] | None = None) -> Document:
    files = [_first_model(path) if path.is_dir() else path for path in map(Path.absolute, paths)]
    # Choosing all of a folder takes along the landmarks that lie beside its models.
    sidecars = set(map(sidecar_of, files))
    files = [file for file in files if file not in sidecars]
    stamps = stamps_of(files)
    scene = loading.load(*files, **options or {})
    # The examples belong to the installation, so saving one asks for a place.
    own_file = len(files) == 1 and files[0].suffix.lower() == SCENE_SUFFIX and files[0].parent != SCENES
    document = Document(scene, files, files[0] if own_file else None)
    # A stamp from before the reading catches a file that changed meanwhile.
    document.stamps.update(stamps)
    document.included, document.options = stamps if own_file else {}, dict(options or {})
    return document


def counting_order(path: Path) -> list[str | int]:
    """As people count: scan2 comes before scan10."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [*(int(part) if index % 2 else part for index, part in enumerate(parts)), -1, path.name]


def models_in(folder: Path) -> list[Path]:
    try:
        found = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES]
    except OSError as error:
        raise LoadError(folder, error.strerror or "cannot be listed") from None
    shown = (path for path in found if not path.name.startswith(".") and path.is_file())
    return sorted(shown, key=counting_order)


def _first_model(folder: Path) -> Path:
    if models := models_in(folder):
        return models[0]
    raise LoadError(folder, "the folder holds no model")
