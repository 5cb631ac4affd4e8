"""Saving the scene, and never leaving it with work unsaved."""

from collections.abc import Callable
from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files import locating, recents
from viewer.formats.common.atomic import SaveError
from viewer.formats.common.sidecar import sidecar_of

Then = Callable[[], object]


def _nothing() -> None:
    pass


def save(editor: Editor, then: Then = _nothing) -> None:
    def save_all() -> None:
        if not (editor.data_set.annotating and editor.document.scan):
            _save_scene(editor, then)
        elif editor.document.scene_file:
            save_beside(editor, lambda: _save_scene(editor, then))
        else:
            save_beside(editor, then)

    editor.pointer.after_clicks(save_all)


def _save_scene(editor: Editor, then: Then) -> None:
    if path := editor.document.scene_file:
        _replace(editor, path, lambda: _write(editor, path, then), then)
    else:
        save_as(editor, then)


def save_as(editor: Editor, then: Then = _nothing) -> None:
    proposed = editor.document.scene_file or editor.document.proposed(".json")
    editor.prompts.ask_where_to_save(
        "Save the scene", proposed, [".json"], lambda path: _write(editor, path, then)
    )


def save_beside(editor: Editor, then: Then = _nothing) -> None:
    """Write the landmarks beside the model, where opening it finds them again."""

    def write() -> None:
        if _write_sidecar(editor):
            then()
        elif then is not _nothing:
            _ask(editor, then)

    _replace(editor, _sidecar(editor), write, then)


def keep_beside(editor: Editor) -> None:
    """Where a folder is being annotated, save beside the model if that needs no question."""
    editor.pointer.cancel()
    editor.history.commit()
    document = editor.document
    wanted = (
        editor.data_set.annotating and document.scan and (document.landmarks_unsaved or document.scene_file)
    )
    if wanted and not document.would_lose_work_in(_sidecar(editor)):
        _write_sidecar(editor)


def leave(editor: Editor, then: Then) -> None:
    """Run `then` once the work is saved, or the user has let it go."""
    keep_beside(editor)
    _ask(editor, then)


def close(editor: Editor) -> None:
    if editor.pointer.before_leaving(lambda: close(editor)):
        editor.prompts.note("Answering your clicks first. Quit again to drop them.")
    elif not editor.prompts.waiting:
        leave(editor, lambda: setattr(editor.host, "closed", True))


def _ask(editor: Editor, then: Then) -> None:
    document = editor.document
    if not document.unsaved:
        then()
        return
    answers: dict[str, Then] = {}
    if document.model and not document.scene_unsaved:
        answers["Save beside the model"] = lambda: save_beside(editor, then)
    answers["Save scene"] = lambda: _save_scene(editor, then)
    answers |= {"Discard": then, "Cancel": _nothing}
    editor.prompts.ask("Save your work?", f"{document.title} has changes that are not saved.", answers)


def _replace(editor: Editor, path: Path, write: Then, then: Then) -> None:
    """Ask first if another window or program has left work in the file."""
    if editor.document.would_lose_work_in(path):
        text = f"{path.name} holds work that is not in this window: it changed elsewhere, or was not read."
        answers = {"Save scene as…": lambda: save_as(editor, then), "Replace": write, "Cancel": _nothing}
        editor.prompts.ask("Replace the other work?", text, answers)
    else:
        write()


def _sidecar(editor: Editor) -> Path:
    assert editor.document.scan
    return sidecar_of(editor.document.scan)


def _write_sidecar(editor: Editor) -> bool:
    from viewer.editor.specimens.sidecars import write_beside

    editor.history.commit()
    try:
        editor.prompts.note(write_beside(editor.document))
    except SaveError as error:
        editor.prompts.report(error)
        return False
    return True


def _write(editor: Editor, path: Path, then: Then) -> None:
    from viewer.formats.scene_file import saving

    editor.history.commit()
    document, camera, path = editor.document, editor.viewport.camera, path.absolute()

    def saved(_: object) -> None:
        document.mark_saved(path)
        recents.remember([path])
        editor.prompts.note(f"Saved {path.name}")
        editor.prompts.notices(saving.notices_of_saving(document.scene))
        if then is _nothing:
            locating.offer(editor)
        then()

    editor.jobs.start(f"Saving {path.name}", lambda: saving.save(document.scene, path, camera), saved)
