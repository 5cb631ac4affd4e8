"""Annotating a folder of models: a template of names, and stepping from file to file."""

from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files import opening, saving
from viewer.editor.state.prompts import FileRequest
from viewer.editor.tools.landmark import with_template
from viewer.formats.common.errors import LoadError


def ask_for_template(editor: Editor) -> None:
    from viewer.formats.landmarks import FORMATS

    editor.prompts.file_request = FileRequest(
        "Open a template of names",
        editor.document.folder,
        list(FORMATS),
        lambda paths: use_template(editor, paths[0]),
    )


def use_template(editor: Editor, path: Path) -> None:
    from viewer.formats.landmarks import read_template

    editor.data_set.template, editor.data_set.annotating = read_template(path), True
    tool = editor.tools.landmark
    editor.use(tool)
    tool.set_all("Use template", with_template(tool.landmarks, editor.data_set.template))


def step(editor: Editor, by: int, start: Path | None = None) -> None:
    """Open the next or the previous model of the folder, saving the landmarks beside this one."""
    here = start or editor.document.model
    if here is None:
        editor.prompts.note("Open one model file to step through its folder")
        return
    # This model keeps its place in the order even if it has been deleted or renamed meanwhile.
    models = sorted({here, *opening.models_in(here.parent)}, key=opening.counting_order)
    index = models.index(here) + by
    editor.data_set.annotating = True
    if editor.scene.landmarks and not editor.data_set.template:
        editor.data_set.template = [landmark.name for landmark in editor.scene.landmarks]
    if not 0 <= index < len(models):
        if editor.document.landmarks_unsaved:
            saving.save_beside(editor)
        editor.prompts.note(f"This is the {'last' if by > 0 else 'first'} model of the folder")
        return

    def offer_to_skip(error: Exception) -> None:
        if isinstance(error, LoadError):
            answers = {"Skip it": lambda: step(editor, by, models[index]), "Stay here": lambda: None}
            editor.prompts.ask("This model cannot be opened", str(error), answers)
        else:
            editor.prompts.report(error)

    saving.leave(editor, lambda: opening.start_opening(editor, [models[index]], failed=offer_to_skip))
