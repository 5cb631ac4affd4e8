"""Commands on an alignment and a comparison."""

from itertools import count
from pathlib import Path

import numpy as np

from viewer.editor.commands.coloring import go_to_extreme, show_field
from viewer.editor.editor import Editor
from viewer.editor.state.history import visibility
from viewer.picking.anchors import anchor_of
from viewer.scene.annotations.types import Landmark
from viewer.scene.comparison import DEVIATION
from viewer.scene.selection import Selection


def copy_matrix(editor: Editor) -> None:
    """Four rows of four numbers, as CloudCompare, MeshLab and `numpy.loadtxt` read them."""
    if result := editor.tools.align.result:
        editor.host.clipboard("".join(" ".join(map(repr, row)) + "\n" for row in result.transform.tolist()))
        editor.prompts.note("Copied the matrix")


def export_scan(editor: Editor) -> None:
    """As a new file, where it now lies, with its values."""
    from viewer.formats.writers import save_selection, suffixes_for

    scene, roles = editor.scene, editor.tools.align.roles
    if roles is None:
        return
    scan = Selection.of("object", scene.with_descendants(roles[:1]))

    def start(path: Path) -> None:
        editor.jobs.start(
            f"Saving {path.name}",
            lambda: save_selection(scene, path, scan),
            lambda _: editor.prompts.note(f"Saved {path.name}"),
        )

    proposed = editor.document.folder / f"{Path(scene.names[roles[0]]).name}-aligned.ply"
    title = "Export the scan in the world's coordinates"
    editor.prompts.ask_where_to_save(title, proposed, suffixes_for(scene, scan), start)


def pin_value(editor: Editor) -> None:
    """A landmark's label shows the field on display, and so stays true when that changes."""
    tool = editor.tools.landmark
    if editor.hit:
        taken = {landmark.name for landmark in tool.landmarks}
        name = next(name for number in count(1) if (name := f"P{number}") not in taken)
        tool.set_all("Pin the value", [*tool.landmarks, Landmark(name, anchor_of(editor.hit))])


def go_to_worst(editor: Editor) -> None:
    if comparison := editor.deviation.comparison:
        if not (editor.scene.coloring and editor.scene.coloring.field == DEVIATION):
            show_field(editor, DEVIATION)
        go_to_extreme(editor, largest=comparison.worst >= 0)


def end_comparison(editor: Editor) -> None:
    scene = editor.scene
    if pair := scene.comparison:
        editor.history.apply(visibility(scene, "Show the reference", np.array([pair.reference]), True))
    scene.comparison = None
    if scene.coloring and scene.coloring.field == DEVIATION:
        scene.coloring = None
