"""Files dropped on the window."""

import re
from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files import exporting, opening
from viewer.formats.models.registry import SCENE_SUFFIX


def take(editor: Editor, paths: list[Path]) -> None:
    """A landmark file adds to the open scene. Anything else is opened in its place."""
    if editor.prompts.waiting or not paths:
        return
    if len(paths) == 1 and _holds_landmarks(paths[0]) and not editor.jobs.busy:
        exporting.import_landmarks(editor, paths[0])
    else:
        opening.open_files(editor, paths)


def _holds_landmarks(path: Path) -> bool:
    from viewer.formats.landmarks import format_of

    if format_of(path) is None or not path.is_file():
        return False
    if path.suffix.lower() != SCENE_SUFFIX:
        return True
    try:
        return re.search(rb'"objects"\s*:', path.read_bytes()) is None
    except OSError:
        return False
