"""Getting results out: to files and to the clipboard."""

import hashlib
import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.editor.editor import Editor
from viewer.editor.files.user_folders import state_folder
from viewer.editor.posing.options import pose_options
from viewer.editor.specimens.model_frame import ExportFrame, brought_into, export_frame, measuring_frame
from viewer.editor.state.prompts import FileRequest
from viewer.editor.tools.landmark import with_imported
from viewer.formats.common.atomic import write_atomically
from viewer.formats.common.notices import outcome_of
from viewer.picking.elements.selections import selection_table
from viewer.picking.measuring.measurements import measurement_table
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

MAX_COPIED_ROWS = 1_000_000
"""About all that a spreadsheet holds. Handing more to the clipboard would freeze the window for seconds."""


def copy_hit(editor: Editor) -> None:
    if editor.hit:
        _copy(editor, editor.hit.to_json(), "the hit")


def copy_table(editor: Editor, what: str) -> None:
    from viewer.formats.tables import table_text

    def write() -> str | None:
        table = _table(editor, what, editor.scene)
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

    def write(scene: Scene, path: Path) -> None:
        write_table(path, _table(editor, what, scene), scene.files)

    frame = (measuring_frame if what == "measurements" else export_frame)(editor.scene)
    _export(editor, what, [".csv"], frame, write)


def export_selected_geometry(editor: Editor) -> None:
    """As a mesh or a cloud, in the format that the chosen name ends in."""
    from viewer.formats.writers import save_selection, suffixes_for

    suffixes = suffixes_for(editor.scene, editor.scene.selection)
    _export(editor, "selection", suffixes, export_frame(editor.scene), save_selection)


def export_landmarks(editor: Editor, suffix: str) -> None:
    from viewer.editor.files.landmark_files import save_landmarks

    _export(editor, "landmarks", [suffix], export_frame(editor.scene), save_landmarks)


def export_outline(editor: Editor, suffix: str) -> None:
    from viewer.formats.outlines import save_outline

    index, frame = editor.tools.section.current, ExportFrame(editor.scene, "its plane, at true scale")
    _export(editor, "section", [suffix], frame, lambda scene, path: save_outline(scene, path, index))


def ask_to_import_landmarks(editor: Editor) -> None:
    from viewer.formats.landmarks import FORMATS

    editor.prompts.file_request = FileRequest(
        f"Import landmarks in {export_frame(editor.scene).name}",
        editor.document.folder,
        list(FORMATS),
        lambda paths: import_landmarks(editor, paths[0]),
    )


def import_landmarks(editor: Editor, path: Path, mirror: bool = False) -> None:
    """Adds to the landmarks, and fills the names that wait for a place."""
    from viewer.editor.files.landmark_files import FITS_MIRRORED, Imported, import_file

    def read() -> Imported:
        scene = export_frame(editor.scene).scene
        picker = editor.workspace.picker if scene is editor.scene else None
        return brought_into(editor.scene, import_file(scene, path, picker, mirror=mirror))

    def add(imported: Imported) -> None:
        tool = editor.tools.landmark
        editor.use(tool)
        tool.set_all("Import landmarks", with_imported(tool.landmarks, imported.landmarks))
        editor.scene.notices += imported.notices
        editor.prompts.notices([text for text in imported.notices if outcome_of(text)])
        others = (text.removeprefix(f"{path.name}: ") for text in imported.notices if not outcome_of(text))
        editor.prompts.note(" ".join([f"Imported {len(imported.landmarks)} from {path.name}.", *others]))

    def offer_to_mirror(imported: Imported) -> None:
        answers: dict[str, Callable[[], object]] = {
            "Mirror them": lambda: import_landmarks(editor, path, mirror=True),
            "Keep as they are": lambda: add(imported),
            "Cancel": lambda: None,
        }
        editor.prompts.ask("Mirror the landmarks?", f"{path.name}: {FITS_MIRRORED}", answers)

    editor.jobs.start(
        f"Reading {path.name}",
        read,
        lambda found: (offer_to_mirror if found.fits_only_mirrored else add)(found),
    )


def save_screenshot(editor: Editor) -> None:
    proposed = editor.document.proposed("-view.png")
    editor.prompts.ask_where_to_save(
        "Save a screenshot", proposed, [".png"], lambda path: setattr(editor.host, "screenshot_to", path)
    )


def copy_command(editor: Editor) -> None:
    """Copy the `pickview pick` command that gives the last click's hit."""
    document = editor.document
    if (clicked := editor.player.last_click()) is None:
        editor.prompts.note("Click first: the spot shown is snapped, or the scene has changed since")
        return
    scene, press, index = clicked
    camera = press.camera.fixed_to(press.size)
    lens = ["--fov", camera.fov] if camera.ortho_height is None else ["--ortho-height", camera.ortho_height]
    if not camera.is_plain:
        lens += ["--lens", *camera.shift, camera.pixel_aspect, camera.skew]
    view = [
        "--size",
        *press.size,
        "--eye",
        *camera.eye,
        "--target",
        *camera.target,
        "--up",
        *camera.up,
        *lens,
    ]
    if (channel := editor.viewport.style.channel) != "material":
        view += ["--channel", channel]

    def command() -> str:
        as_on_disk = len(document.opened) == 1 and document.shows_its_files and not document.from_caller
        options, pose = document.options.keys() - {"animation", "time"}, pose_options(scene)
        as_on_disk = as_on_disk and not options and _is_picked_as_stored(scene) and pose is not None
        file = document.opened[0] if as_on_disk else _snapshot(scene)
        words = [
            "pickview",
            "pick",
            file,
            "--pixel",
            *press.pixel,
            *view,
            *(pose or ()),
            *(["--all"] if index else []),
        ]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(word) for word in words])

    editor.jobs.start("Copying", command, lambda text: _copy(editor, text, "the command"))


def _is_picked_as_stored(scene: Scene) -> bool:
    """These settings change picks, though they are no edits."""
    as_read = scene.source.as_read if scene.source else None
    snapshot = scene.stored.snapshot if scene.stored else as_read
    if snapshot is None or snapshot.settings["unit"] != scene.unit:
        return False
    if scene.stored and scene.stored.is_posed:
        return False  # Options would not take back all of the file's own pose.
    return scene.point_size == 1 and not (scene.coloring and scene.coloring.hidden)


def _copy(editor: Editor, text: str, what: str) -> None:
    editor.host.clipboard(text)
    editor.prompts.note(f"Copied {what}")


def _snapshot(scene: Scene) -> Path:
    """A scene file with the edits that the opened files lack."""
    from viewer.formats.scene_file import encode

    folder = state_folder() / "picks"
    data = encode(scene, folder / "scene.json")
    path = folder / f"{hashlib.sha256(data).hexdigest()[:12]}.json"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with write_atomically(path) as file:
        file.write(data)
    return path


def _table(editor: Editor, what: str, scene: Scene) -> Mapping[str, Any]:
    if what == "selection":
        return selection_table(scene, scene.selection)
    return measurement_table(_picker_of(editor, scene))


def _picker_of(editor: Editor, scene: Scene) -> "Picker":
    from viewer.picking.picker import Picker

    return editor.workspace.picker if editor.workspace.picker and scene is editor.scene else Picker(scene)


def _export(
    editor: Editor,
    what: str,
    suffixes: Sequence[str],
    frame: ExportFrame,
    write: Callable[[Scene, Path], object],
) -> None:
    def start(path: Path) -> None:
        editor.jobs.start(
            f"Saving {path.name}",
            lambda: write(frame.scene, path),
            lambda _: editor.prompts.note(f"Saved {path.name}, in {frame.name}"),
        )

    proposed = editor.document.proposed(f"-{what}{suffixes[0]}")
    editor.prompts.ask_where_to_save(f"Export the {what} in {frame.name}", proposed, suffixes, start)
