"""Annotating a folder of models: a template of names, and stepping from file to file."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from viewer.editor.editor import Editor
from viewer.editor.files import opening, saving
from viewer.editor.state.data_set import Specimen
from viewer.editor.state.prompts import FileRequest
from viewer.editor.tools.landmark import with_template
from viewer.formats.common.errors import LoadError
from viewer.formats.common.notices import outcome_of
from viewer.scene.curves.plans import curves_in, drawn_curves

if TYPE_CHECKING:
    from viewer.formats.landmarks.templates import Template


class SpecimenRow(NamedTuple):
    path: Path
    is_begun: bool
    lacks: list[str]
    problem: str | None

    @property
    def is_complete(self) -> bool:
        return self.is_begun and not self.lacks


def ask_for_template(editor: Editor) -> None:
    from viewer.formats.landmarks import FORMATS

    editor.prompts.file_request = FileRequest(
        "Open a template of names",
        editor.document.folder,
        list(FORMATS),
        lambda paths: use_template(editor, paths[0]),
    )


def use_template(editor: Editor, path: Path) -> None:
    from viewer.formats.landmarks import read_protocol

    editor.data_set.template, editor.data_set.curves = read_protocol(path)
    editor.data_set.annotating = editor.data_set.is_template_chosen = True
    tool = editor.tools.landmark
    editor.use(tool)
    tool.set_all("Use template", with_template(tool.landmarks, editor.data_set.template))


def step(editor: Editor, by: int) -> None:
    """Open the next or the previous model of the folder, saving the work beside this one."""
    if editor.pointer.has_waiting_points:
        editor.prompts.note("Going on as soon as the last clicks are placed")
    editor.pointer.after_clicks(lambda: _step(editor, by, editor.document.scan))


def go_to(editor: Editor, model: Path) -> None:
    """Open a model of the folder, as stepping to it would."""
    editor.pointer.after_clicks(
        lambda: _leave(editor, lambda: opening.start_opening(editor, [model], _same_side(editor)))
    )


def keep_listed(editor: Editor) -> None:
    """List the folder's specimens in the background, once for each model that is opened."""
    from viewer.editor.specimens.study import specimens_in

    data_set, scan = editor.data_set, editor.document.scan
    if scan is None or scan == data_set.listed_for:
        return

    def take(specimens: list[Specimen]) -> None:
        if scan == data_set.listed_for:
            data_set.specimens = specimens

    data_set.listed_for = scan
    editor.jobs.start("", lambda: specimens_in(scan.parent), take, failed=lambda _: take([]), blocking=False)


def title_of(editor: Editor) -> str:
    """The document's, with the model's place in a folder that is being annotated."""
    if not editor.data_set.annotating:
        return editor.document.title
    keep_listed(editor)
    progress = editor.data_set.progress(editor.document.scan)
    return editor.document.title + (f" ({progress})" if progress else "")


def specimen_rows(editor: Editor) -> list[SpecimenRow]:
    """The open model counts as it is in the window, saved or not."""
    from viewer.editor.specimens.study import lacking, study_template

    data_set, scene, scan = editor.data_set, editor.scene, editor.document.scan
    names = tuple(each.name for each in scene.landmarks)
    placed = tuple(each.name for each in scene.landmarks if each.anchor)
    curves = tuple(curves_in(drawn_curves(scene.measurements).values()).values())
    specimens = [
        Specimen(each.path, names, placed, curves) if each.path == scan else each
        for each in data_set.specimens
    ]
    wanted = _chosen_template(editor) or study_template(None, specimens)
    rows = []
    for each in specimens:
        curves_lacking = lacking([plan.name for plan in wanted.curves], [plan.name for plan in each.curves])
        lacks = lacking(wanted.names, each.placed) + curves_lacking
        rows.append(SpecimenRow(each.path, bool(each.placed or each.curves), lacks, each.problem))
    return rows


def _chosen_template(editor: Editor) -> "Template | None":
    from viewer.formats.landmarks.templates import Template

    data_set = editor.data_set
    return Template(data_set.template, data_set.curves) if data_set.is_template_chosen else None


def export_study(editor: Editor, suffix: str) -> None:
    """With no suffix, as a folder of 3D Slicer's files."""
    from viewer.editor.specimens.study import gather
    from viewer.formats.landmarks.study import write_study

    assert editor.document.scan
    folder = editor.document.scan.parent

    def write(path: Path) -> list[str]:
        study, notices = gather(folder, _chosen_template(editor))
        write_study(study, path, [each.model for each in study])
        return [f"Saved {len(study)} specimens in {path.name}.", *notices]

    def tell(notices: list[str]) -> None:
        editor.prompts.notices([text for text in notices if outcome_of(text)])
        editor.prompts.note(" ".join(text for text in notices if not outcome_of(text)))

    def ask() -> None:
        editor.prompts.ask_where_to_save(
            "Export all specimens, each in its model's coordinates",
            folder / f"landmarks{suffix}",
            [suffix],
            lambda path: editor.jobs.start(f"Saving {path.name}", lambda: write(path), tell),
        )

    def save_first() -> None:
        if editor.document.landmarks_unsaved or editor.document.scene_file:
            saving.save_beside(editor, ask)
        else:
            ask()

    editor.pointer.after_clicks(save_first)


def _step(editor: Editor, by: int, here: Path | None) -> None:
    if here is None:
        editor.prompts.note("Open one model file to step through its folder")
        return
    # This model keeps its place in the order even if it has been deleted or renamed meanwhile.
    models = sorted({here, *opening.models_in(here.parent)}, key=opening.counting_order)
    index = models.index(here) + by
    if not 0 <= index < len(models):
        editor.data_set.annotating = True
        if editor.document.landmarks_unsaved:
            saving.save(editor)
        editor.prompts.note(f"This is the {'last' if by > 0 else 'first'} model of the folder")
        return

    def offer_to_skip(error: Exception) -> None:
        if isinstance(error, LoadError):
            answers = {"Skip it": lambda: _step(editor, by, models[index]), "Stay here": lambda: None}
            editor.prompts.ask("This model cannot be opened", str(error), answers)
        else:
            editor.prompts.report(error)

    _leave(editor, lambda: opening.start_opening(editor, [models[index]], _same_side(editor), offer_to_skip))


def _same_side(editor: Editor) -> opening.OpeningView | None:
    """Specimens mostly lie alike, so a view that the user has turned holds for the next."""
    viewport, camera = editor.viewport, editor.viewport.camera
    if np.allclose(camera.basis, editor.scene.opening_camera(viewport.size).basis):
        return None
    return lambda scene, size: camera.framing(scene.bulk, size)


def _leave(editor: Editor, then: saving.Then) -> None:
    """A scan is mostly turned or cut only to reach a spot, so the question about that comes once."""
    data_set, document = editor.data_set, editor.document
    data_set.annotating = True
    if not data_set.is_template_chosen:
        data_set.template = [landmark.name for landmark in editor.scene.landmarks] or data_set.template
        data_set.curves = list(editor.tools.landmark.curves.plans.values())
    saving.keep_beside(editor)
    if document.scene_file or document.landmarks_unsaved or not document.scene_unsaved:
        saving.leave(editor, then)
        return
    if data_set.leaves_other_edits:
        then()
        return

    def go_on() -> None:
        data_set.leaves_other_edits = True
        then()

    text = (
        f"The landmarks and measurements of {document.title} are saved beside it. Moves, sections and "
        "hidden parts are kept only in a scene file. Going on discards them, here and on later models."
    )
    answers = {"Go on": go_on, "Save scene…": lambda: saving.save_as(editor, then), "Cancel": lambda: None}
    editor.prompts.ask("Leave the other edits?", text, answers)
