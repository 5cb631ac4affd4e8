"""Saving the scene, and never leaving it with work unsaved."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.editor.files import recents
from viewer.editor.files.stamps import stamps_of
from viewer.formats.atomic import SaveError

if TYPE_CHECKING:
    from viewer.editor.editor import Editor

Then = Callable[[], object]


def _nothing() -> None:
    pass


def save(editor: "Editor", then: Then = _nothing) -> None:
    document = editor.document
    if document.scene_file:
        _write(editor, document.scene_file, then)
    elif editor.annotating and document.model and not document.scene_unsaved:
        save_beside(editor, then)
    else:
        save_as(editor, then)


def save_as(editor: "Editor", then: Then = _nothing) -> None:
    proposed = editor.document.scene_file or editor.document.proposed(".json")
    editor.prompts.ask_where_to_save(
        "Save the scene", proposed, [".json"], lambda path: _write(editor, path, then)
    )


def save_beside(editor: "Editor", then: Then = _nothing) -> None:
    """Write the landmarks beside the model, where opening it finds them again."""
    from viewer.editor.landmark_files import save_landmarks, sidecar_of

    document = editor.document
    assert document.model
    sidecar = sidecar_of(document.model)

    def write() -> None:
        editor.history.commit()
        try:
            save_landmarks(document.scene, sidecar)
        except SaveError as error:
            editor.report(error)
            if then is not _nothing:
                _ask(editor, then)
            return
        document.sidecar_unreadable = False
        document.mark_landmarks_saved()
        editor.prompts.note(f"Saved {sidecar.name}")
        then()

    if document.sidecar_unreadable:
        text = f"{sidecar.name} could not be read, so its landmarks are not among these."
        editor.prompts.ask("Replace the landmarks file?", text, {"Replace": write, "Cancel": _nothing})
    else:
        write()


def leave(editor: "Editor", then: Then) -> None:
    """Run `then` once the work is saved, or the user has let it go."""
    editor.pointer.cancel()
    editor.history.commit()
    document = editor.document
    if editor.annotating and document.model and document.landmarks_unsaved:
        save_beside(editor, lambda: _ask(editor, then))
    else:
        _ask(editor, then)


def close(editor: "Editor") -> None:
    if not editor.prompts.waiting:
        leave(editor, lambda: setattr(editor, "closed", True))


def _ask(editor: "Editor", then: Then) -> None:
    document = editor.document
    if not document.unsaved:
        then()
        return
    answers: dict[str, Then] = {}
    if document.model and not document.scene_unsaved:
        answers["Save beside the model"] = lambda: save_beside(editor, then)
    answers["Save scene"] = lambda: (save if document.scene_file else save_as)(editor, then)
    answers |= {"Discard": then, "Cancel": _nothing}
    editor.prompts.ask("Save your work?", f"{document.title} has changes that are not saved.", answers)


def _write(editor: "Editor", path: Path, then: Then) -> None:
    from viewer.formats import scene_file

    editor.history.commit()
    document, camera, path = editor.document, editor.camera, path.absolute()

    def saved(_: object) -> None:
        document.mark_saved(path)
        document.stamps.update(stamps_of([path]))
        recents.remember([path])
        editor.prompts.note(f"Saved {path.name}")
        then()

    editor.jobs.start(f"Saving {path.name}", lambda: scene_file.save(document.scene, path, camera), saved)
