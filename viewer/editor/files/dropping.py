"""Files dropped on the window."""

import re
from pathlib import Path

from viewer.editor.editor import Editor
from viewer.editor.files import opening
from viewer.formats.models.registry import SCENE_SUFFIX, SUFFIXES

_LONGEST_LIST = 2**14
"""Bytes, or a few hundred points. A larger .xyz or .asc file is taken for a cloud."""


def take(editor: Editor, paths: list[Path]) -> None:
    """A landmark file adds to the open scene. Anything else is opened in its place."""
    if editor.prompts.waiting or not paths:
        return
    if len(paths) == 1 and _holds_landmarks(editor, paths[0]) and not editor.jobs.busy:
        from viewer.editor.files.exporting import import_landmarks

        import_landmarks(editor, paths[0])
    else:
        opening.open_files(editor, paths)


def _holds_landmarks(editor: Editor, path: Path) -> bool:
    from viewer.formats.landmarks import format_of

    if format_of(path) is None or not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return len(editor.scene) > 0 and path.stat().st_size <= _LONGEST_LIST
    if path.suffix.lower() != SCENE_SUFFIX:
        return True
    try:
        return re.search(rb'"objects"\s*:', path.read_bytes()) is None
    except OSError:
        return False
