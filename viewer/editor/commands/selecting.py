"""Commands on the selection, and on what is shown."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.commands import coloring
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import NO_MODIFIERS, Modifiers
from viewer.editor.input.navigation import shifted
from viewer.editor.state.click import Click
from viewer.editor.state.history import Edit, hiding, selecting, together, visibility
from viewer.editor.state.selection import select, select_hit, selection_at, topmost, with_selection_box
from viewer.geometry.arrays import Floats
from viewer.picking.elements import selections
from viewer.picking.elements.visibility import Masks, isolated_objects, masks_hiding, masks_isolating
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
        editor.viewport.camera = editor.viewport.framing(box, fill=0.65)

    with_selection_box(editor.workspace, look)


def grow(editor: Editor, outward: bool = True) -> None:
    scene, selection = editor.scene, editor.scene.selection

    def step() -> Selection:
        from viewer.picking import patches

        return (patches.grow if outward else patches.shrink)(scene, selection)

    editor.jobs.start("Selecting", step, lambda chosen: select(editor.workspace, chosen))


def hide(editor: Editor) -> None:
    """Selected faces or vertices go, and the rest of their object stays."""
    scene, selection = editor.scene, editor.scene.selection

    def apply(edit: Edit) -> None:
        editor.history.apply(together("Hide", edit, selecting(scene, Selection(selection.mode))))
        editor.workspace.click = None

    if selection.mode == "object":
        apply(visibility(scene, "Hide", topmost(editor.workspace), False))
    else:
        editor.jobs.start(
            "Hiding",
            lambda: masks_hiding(scene, selection),
            lambda masks: apply(hiding(scene, "Hide", masks)),
        )


def isolate(editor: Editor) -> None:
    scene, selection = editor.scene, editor.scene.selection
    editor.jobs.start(
        "Isolating",
        lambda: masks_isolating(scene, selection),
        lambda masks: _show(editor, "Isolate", isolated_objects(scene, selection), masks),
    )


def show_all(editor: Editor) -> None:
    _show(editor, "Show all", True, dict.fromkeys(editor.scene.element_masks))
    coloring.adjust(editor, hidden=())


def _show(editor: Editor, label: str, visible: ArrayLike, masks: Masks) -> None:
    scene = editor.scene
    edit = visibility(scene, label, np.arange(scene.row_count), visible)
    editor.history.apply(together(label, edit, hiding(scene, label, masks)) if masks else edit)


def toggle_visible(editor: Editor, number: int) -> None:
    visible = not editor.scene.visible[number]
    editor.history.apply(visibility(editor.scene, "Show" if visible else "Hide", np.array([number]), visible))
