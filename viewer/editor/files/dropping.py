"""Files dropped on the window."""

from pathlib import Path
from typing import TYPE_CHECKING

from viewer.editor.files import exporting, opening

if TYPE_CHECKING:
    from viewer.editor.editor import Editor


def take(editor: "Editor", paths: list[Path]) -> None:
    """A landmark file adds to the open scene. Anything else is opened in its place."""
    from viewer.formats.landmarks import FORMATS

    if editor.prompts.waiting or not paths:
        return
    # Plain ".json" is what scene files end in.
    landmark_endings = (".landmarks.json", *(suffix for suffix in FORMATS if suffix != ".json"))
    if len(paths) == 1 and paths[0].name.lower().endswith(landmark_endings) and not editor.jobs.busy:
        exporting.import_landmarks(editor, paths[0])
    else:
        opening.open_files(editor, paths)
