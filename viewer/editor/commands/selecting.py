"""Commands on the selection, and on what is shown."""

import numpy as np

from viewer.editor.editor import Editor
from viewer.editor.input.gestures import NO_MODIFIERS, Modifiers
from viewer.editor.input.navigation import shifted
from viewer.editor.state.click import Click
from viewer.editor.state.history import visibility
from viewer.editor.state.selection import select, select_hit, selection_at, topmost, with_selection_box
from viewer.geometry.arrays import Floats
from viewer.picking.elements import selections
from viewer.scene.selection import Selection, SelectionMode


def select_object(editor: Editor, number: int, modifiers: Modifiers = NO_MODIFIERS) -> None:
    """Select an object of the outliner, with all that it holds."""
    select(editor.workspace, Selection.of("object", editor.scene.with_descendants([number])), modifiers)
    if editor.hit and editor.hit.object_id not in editor.scene.selection.objects:
        editor.workspace.click = None


def select_all(editor: Editor, but: Selection | None = None) -> None:
    scene, mode = editor.scene, editor.scene.selection.mode
    editor.jobs.start(
        "Selecting",
        lambda: selections.select_all(scene, mode) - (but or Selection(mode)),
        lambda chosen: select(editor.workspace, chosen),
    )


def select_none(editor: Editor) -> None:
    select(editor.workspace, Selection(editor.scene.selection.mode))
    editor.workspace.click = None


def set_mode(editor: Editor, mode: SelectionMode) -> None:
    if mode == "object":
        select(editor.workspace, Selection.of(mode, editor.scene.selection.objects))
    elif mode != editor.scene.selection.mode:
        select(editor.workspace, selection_at(editor.scene, editor.hit, mode))


def step_to(editor: Editor, index: int) -> None:
    """Make another crossing of the last click's ray the hit."""
    if editor.workspace.click and editor.workspace.click.crossings:
        editor.workspace.click = editor.workspace.click.stepped_to(index)
        select_hit(editor.workspace)


def go_to(editor: Editor, mode: SelectionMode, number: int) -> bool:
    """Select and centre the face or vertex with the file's `number`; the selected object's, if it has one."""
    scene, within = editor.scene, editor.scene.selection.objects
    hit = selections.find_numbered(scene, mode, number, within) if len(within) else None
    hit = hit or selections.find_numbered(scene, mode, number)
    if hit is None:
        editor.prompts.note(f"No shown object has a {mode} {number}")
        return False
    editor.workspace.click, editor.scene.selection = Click.on(scene, [hit]), Selection(mode)
    select_hit(editor.workspace)
    editor.viewport.camera = shifted(
        editor.viewport.camera, np.subtract(hit.point, editor.viewport.camera.target)
    )
    return True


def frame(editor: Editor) -> None:
    def look(box: Floats) -> None:
        if len(editor.scene.selection) and (box[0] == box[1]).all():
            # One vertex has no size, so show its surroundings.
            around = editor.scene.boxes[editor.scene.selection.objects[0]]
            box = box + np.outer([-0.02, 0.02], around[1] - around[0])
        editor.viewport.camera = editor.viewport.camera.framing(box, editor.viewport.size, fill=0.65)

    with_selection_box(editor.workspace, look)


def hide(editor: Editor) -> None:
    editor.history.apply(visibility(editor.scene, "Hide", topmost(editor.workspace), False))
    select_none(editor)


def isolate(editor: Editor) -> None:
    scene = editor.scene
    wanted = np.zeros(scene.row_count, bool)
    level = editor.scene.selection.objects
    while len(level):
        wanted[level] = True
        level = np.unique(scene.parents[level])
        level = level[level >= 0]
    editor.history.apply(visibility(scene, "Isolate", np.arange(scene.row_count), wanted))


def show_all(editor: Editor) -> None:
    editor.history.apply(visibility(editor.scene, "Show all", np.arange(editor.scene.row_count), True))


def toggle_visible(editor: Editor, number: int) -> None:
    visible = not editor.scene.visible[number]
    editor.history.apply(visibility(editor.scene, "Show" if visible else "Hide", np.array([number]), visible))
