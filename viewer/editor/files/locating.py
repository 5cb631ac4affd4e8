"""Asking where a model has gone."""

from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files import reloading
from viewer.editor.state.prompts import FileRequest
from viewer.formats.models.registry import SCENE_SUFFIX, SUFFIXES


def lost_files(editor: Editor) -> list[Path]:
    """The models that were missing when the scene was read, or have gone since."""
    if editor.scene.source is None or (editor.scene.source.model and editor.scene.source.model.exists()):
        return []
    from viewer.formats.scene_file.missing import missing_files, vanished_files

    gone = [old for old, new in vanished_files(editor.scene).items() if new is None]
    return missing_files(editor.scene) + gone


def offer(editor: Editor) -> None:
    if lost := lost_files(editor):
        others = f" and {len(lost) - 1} more are" if lost[1:] else " is"
        editor.prompts.ask(
            "Locate the model?",
            f"{lost[0]}{others} missing. Your work is kept, and returns to its place with the model. "
            "You can also do this later, with File > Locate missing model.",
            {"Locate…": lambda: ask_to_locate(editor), "Later": lambda: None},
        )


def ask_to_locate(editor: Editor) -> None:
    lost = lost_files(editor)

    def take(paths: list[Path]) -> None:
        # Files that were moved together are found together.
        beside = {old: paths[0].with_name(old.name) for old in lost[1:]}
        found = {old: new for old, new in beside.items() if new.is_file() and new != paths[0]}
        reloading.reload(editor, locate={lost[0]: paths[0].absolute()} | found, then=lambda: offer(editor))

    if lost:
        suffixes = (*SUFFIXES, SCENE_SUFFIX)
        editor.prompts.file_request = FileRequest(
            f"Locate {lost[0].name}", editor.document.folder, suffixes, take
        )
