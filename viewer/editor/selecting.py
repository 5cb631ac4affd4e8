"""Commands on the selection, and on what is shown."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from viewer.editor.click import Click
from viewer.editor.history import visibility
from viewer.editor.navigation import shifted
from viewer.editor.pointer import NO_MODIFIERS, Modifiers
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import is_empty
from viewer.picking import elements
from viewer.picking.hit import Hit
from viewer.scene.mesh import Mesh
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode

if TYPE_CHECKING:
    from viewer.editor.editor import Editor

_MEASURED_AT_ONCE = 500_000


def selection_at(scene: Scene, hit: Hit | None, mode: SelectionMode) -> Selection:
    """What a click on `hit` selects in a mode."""
    if hit is None:
        return Selection(mode)
    if mode == "object":
        return Selection.of(mode, hit.object_id)
    mesh = scene[hit.object_id].shape
    if isinstance(mesh, Mesh) and mode == "vertex":
        from viewer.picking.snapping import nearest_vertex

        return Selection.of(mode, hit.object_id, nearest_vertex(scene, hit))
    if isinstance(mesh, Mesh) and hit.triangle is not None:
        return Selection.of(mode, hit.object_id, elements.face_triangles(mesh, hit.triangle))
    return Selection(mode)


def select(editor: "Editor", chosen: Selection, modifiers: Modifiers = NO_MODIFIERS) -> None:
    """Shift adds, Ctrl toggles, and both together take away."""
    editor.history.commit()
    current = editor.selection if editor.selection.mode == chosen.mode else Selection(chosen.mode)
    if modifiers.shift and modifiers.control:
        editor.selection = current - chosen
    elif modifiers.shift:
        editor.selection = current | chosen
    else:
        editor.selection = current ^ chosen if modifiers.control else chosen


def select_hit(editor: "Editor", modifiers: Modifiers = NO_MODIFIERS) -> None:
    select(editor, selection_at(editor.scene, editor.hit, editor.selection.mode), modifiers)
    if editor.hit:
        editor.outline.reveal(editor.hit.object_id)


def select_object(editor: "Editor", number: int, modifiers: Modifiers = NO_MODIFIERS) -> None:
    """Select an object of the outliner, with all that it holds."""
    select(editor, Selection.of("object", editor.scene.with_descendants([number])), modifiers)
    if editor.hit and editor.hit.object_id not in editor.selection.objects:
        editor.click = None


def select_all(editor: "Editor", but: Selection | None = None) -> None:
    scene, mode = editor.scene, editor.selection.mode
    editor.jobs.start(
        "Selecting",
        lambda: elements.select_all(scene, mode) - (but or Selection(mode)),
        lambda chosen: select(editor, chosen),
    )


def select_none(editor: "Editor") -> None:
    select(editor, Selection(editor.selection.mode))
    editor.click = None


def set_mode(editor: "Editor", mode: SelectionMode) -> None:
    if mode == "object":
        select(editor, Selection.of(mode, editor.selection.objects))
    elif mode != editor.selection.mode:
        select(editor, selection_at(editor.scene, editor.hit, mode))


def step_to(editor: "Editor", index: int) -> None:
    """Make another crossing of the last click's ray the hit."""
    if editor.click and editor.click.crossings:
        editor.click = editor.click.stepped_to(index)
        select_hit(editor)


def go_to(editor: "Editor", mode: SelectionMode, number: int) -> bool:
    """Select and centre the face or vertex with the file's `number`; the selected object's, if it has one."""
    scene, within = editor.scene, editor.selection.objects
    hit = elements.find_numbered(scene, mode, number, within) if len(within) else None
    hit = hit or elements.find_numbered(scene, mode, number)
    if hit is None:
        editor.prompts.note(f"No shown object has a {mode} {number}")
        return False
    editor.click, editor.selection = Click([hit], None), Selection(mode)
    select_hit(editor)
    editor.camera = shifted(editor.camera, np.subtract(hit.point, editor.camera.target))
    return True


def with_selection_box(editor: "Editor", then: Callable[[Floats], object]) -> None:
    """Give `then` the box around the selection, or around the scene if nothing is selected."""
    scene, selection = editor.scene, editor.selection

    def find() -> Floats:
        box = elements.selection_bounds(scene, selection)
        return scene.bounds if is_empty(box) else box

    if len(selection) < _MEASURED_AT_ONCE:
        then(find())
    else:
        editor.jobs.start("Measuring the selection", find, then)


def frame(editor: "Editor") -> None:
    def look(box: Floats) -> None:
        if len(editor.selection) and (box[0] == box[1]).all():
            # One vertex has no size, so show its surroundings.
            around = editor.scene.boxes[editor.selection.objects[0]]
            box = box + np.outer([-0.02, 0.02], around[1] - around[0])
        editor.camera = editor.camera.framing(box, editor.size, fill=0.65)

    with_selection_box(editor, look)


def topmost(editor: "Editor") -> Ints:
    """The selected objects that lie under no other. The rest move and hide with them."""
    scene, selected = editor.scene, editor.selection.objects
    return selected[~np.isin(scene.parents[selected], scene.with_descendants(selected))]


def hide(editor: "Editor") -> None:
    editor.history.apply(visibility(editor.scene, "Hide", topmost(editor), False))
    select_none(editor)


def isolate(editor: "Editor") -> None:
    scene = editor.scene
    wanted = np.zeros(len(scene), bool)
    level = editor.selection.objects
    while len(level):
        wanted[level] = True
        level = np.unique(scene.parents[level])
        level = level[level >= 0]
    editor.history.apply(visibility(scene, "Isolate", np.arange(len(scene)), wanted))


def show_all(editor: "Editor") -> None:
    editor.history.apply(visibility(editor.scene, "Show all", np.arange(len(editor.scene)), True))


def toggle_visible(editor: "Editor", number: int) -> None:
    visible = not editor.scene.visible[number]
    editor.history.apply(visibility(editor.scene, "Show" if visible else "Hide", np.array([number]), visible))
