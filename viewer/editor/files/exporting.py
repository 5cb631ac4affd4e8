"""Getting results out: to files and to the clipboard."""

import hashlib
import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from viewer.editor.editor import Editor
from viewer.editor.files.user_folders import state_folder
from viewer.editor.state.prompts import FileRequest
from viewer.formats.common.atomic import write_atomically
from viewer.picking.elements.selections import selection_table
from viewer.picking.measuring.measurements import measurement_table
from viewer.scene.annotations.types import Landmark

TableMaker = Callable[[Editor], Mapping[str, Sequence[Any]]]

TABLES: dict[str, TableMaker] = {
    "selection": lambda editor: selection_table(editor.scene, editor.scene.selection),
    "measurements": lambda editor: (
        measurement_table(editor.workspace.picker) if editor.workspace.picker else {}
    ),
}
MAX_COPIED_ROWS = 1_000_000
"""About all that a spreadsheet holds. Handing more to the clipboard would freeze the window for seconds."""


def copy_hit(editor: Editor) -> None:
    if editor.hit:
        _copy(editor, editor.hit.to_json(), "the hit")


def copy_table(editor: Editor, what: str) -> None:
    from viewer.formats.tables import table_text

    def write() -> str | None:
        table = TABLES[what](editor)
        return table_text(table) if max(map(len, table.values()), default=0) <= MAX_COPIED_ROWS else None

    def copy(text: str | None) -> None:
        if text is None:
            editor.prompts.problem(
                f"The clipboard takes up to {MAX_COPIED_ROWS:,} rows. Use File > Export {what}."
            )
        else:
            _copy(editor, text, f"the {what}")

    editor.jobs.start("Copying", write, copy)


def export_table(editor: Editor, what: str) -> None:
    from viewer.formats.tables import write_table

    _export(editor, what, ".csv", lambda path: write_table(path, TABLES[what](editor), editor.scene.files))


def export_landmarks(editor: Editor, suffix: str) -> None:
    from viewer.editor.files.landmark_files import save_landmarks

    _export(editor, "landmarks", suffix, lambda path: save_landmarks(editor.scene, path))


def ask_to_import_landmarks(editor: Editor) -> None:
    from viewer.formats.landmarks import FORMATS

    editor.prompts.file_request = FileRequest(
        "Import landmarks",
        editor.document.folder,
        list(FORMATS),
        lambda paths: import_landmarks(editor, paths[0]),
    )


def import_landmarks(editor: Editor, path: Path) -> None:
    """Adds to the landmarks, and fills the names that wait for a place."""
    from viewer.editor.files.landmark_files import load_landmarks

    known_notices = len(editor.scene.notices)

    def add(imported: Sequence[Landmark]) -> None:
        tool = editor.tools.landmark
        landmarks = list(tool.landmarks)
        waiting = {each.name: index for index, each in enumerate(landmarks) if not each.anchor}
        for landmark in imported:
            if landmark.name in waiting:
                landmarks[waiting.pop(landmark.name)] = landmark
            else:
                landmarks.append(landmark)
        editor.use(tool)
        tool.set_all("Import landmarks", landmarks)
        editor.prompts.note(f"Imported {len(imported)} from {path.name}")
        editor.prompts.notices(editor.scene.notices[known_notices:])

    editor.jobs.start(
        f"Reading {path.name}", lambda: load_landmarks(editor.scene, path, editor.workspace.picker), add
    )


def save_screenshot(editor: Editor) -> None:
    proposed = editor.document.proposed("-view.png")
    editor.prompts.ask_where_to_save(
        "Save a screenshot", proposed, [".png"], lambda path: setattr(editor.host, "screenshot_to", path)
    )


def copy_command(editor: Editor) -> None:
    """Copy the `pickview pick` command that gives the last click's hit."""
    click, document = editor.workspace.click, editor.document
    if not (click and click.press):
        editor.prompts.note("Click first: the spot shown is snapped, or the scene has changed since")
        return
    camera = click.press.camera
    lens = ["--fov", camera.fov] if camera.ortho_height is None else ["--ortho-height", camera.ortho_height]
    view = [
        "--size",
        *click.press.size,
        "--eye",
        *camera.eye,
        "--target",
        *camera.target,
        "--up",
        *camera.up,
        *lens,
    ]

    def command() -> str:
        as_on_disk = len(document.opened) == 1 and not (document.scene_unsaved or document.from_caller)
        file = document.opened[0] if as_on_disk else _snapshot(editor)
        assert click.press
        words = [
            "pickview",
            "pick",
            file,
            "--pixel",
            *click.press.pixel,
            *view,
            *(["--all"] if click.index else []),
        ]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(word) for word in words])

    editor.jobs.start("Copying", command, lambda text: _copy(editor, text, "the command"))


def _copy(editor: Editor, text: str, what: str) -> None:
    editor.host.clipboard(text)
    editor.prompts.note(f"Copied {what}")


def _snapshot(editor: Editor) -> Path:
    """A scene file with the edits that the opened files lack."""
    from viewer.formats.scene_file import encode

    folder = state_folder() / "picks"
    data = encode(editor.scene, folder / "scene.json")
    path = folder / f"{hashlib.sha256(data).hexdigest()[:12]}.json"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with write_atomically(path) as file:
        file.write(data)
    return path


def _export(editor: Editor, what: str, suffix: str, write: Callable[[Path], object]) -> None:
    def start(path: Path) -> None:
        editor.jobs.start(
            f"Saving {path.name}", lambda: write(path), lambda _: editor.prompts.note(f"Saved {path.name}")
        )

    editor.prompts.ask_where_to_save(
        f"Export the {what}", editor.document.proposed(f"-{what}{suffix}"), [suffix], start
    )
