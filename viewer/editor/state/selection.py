"""Changing the selection, for tools and commands alike."""

from collections.abc import Callable

import numpy as np

from viewer.editor.input.gestures import NO_MODIFIERS, Modifiers
from viewer.editor.state.workspace import Workspace
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.bounds import is_empty
from viewer.picking.elements.faces import face_triangles
from viewer.picking.elements.selections import selection_bounds
from viewer.picking.hits.hit import Hit
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.mesh import Mesh

_MEASURED_AT_ONCE = 500_000
"""The box around a larger selection is found in a job."""


def selection_at(scene: Scene, hit: Hit | None, mode: SelectionMode) -> Selection:
    """What a click on `hit` selects in a mode."""
    if hit is None:
        return Selection(mode)
    if mode == "object":
        return Selection.of(mode, hit.object_id)
    mesh = scene[hit.object_id].shape
    if isinstance(mesh, Mesh) and mode == "vertex" and hit.kind != "cap":
        from viewer.picking.snapping.snaps import nearest_vertex

        return Selection.of(mode, hit.object_id, nearest_vertex(scene, hit))
    if isinstance(mesh, Mesh) and hit.triangle is not None:
        return Selection.of(mode, hit.object_id, face_triangles(mesh, hit.triangle))
    return Selection(mode)


def combined(current: Selection, chosen: Selection, modifiers: Modifiers) -> Selection:
    """Shift adds, Ctrl toggles, and both together take away."""
    if current.mode != chosen.mode:
        current = Selection(chosen.mode)
    if modifiers.shift:
        return current - chosen if modifiers.control else current | chosen
    return current ^ chosen if modifiers.control else chosen


def select(workspace: Workspace, chosen: Selection, modifiers: Modifiers = NO_MODIFIERS) -> None:
    workspace.history.commit()
    workspace.scene.selection = combined(workspace.scene.selection, chosen, modifiers)
    workspace.history.commit()


def select_hit(workspace: Workspace, modifiers: Modifiers = NO_MODIFIERS) -> None:
    select(workspace, selection_at(workspace.scene, workspace.hit, workspace.scene.selection.mode), modifiers)
    if workspace.hit:
        workspace.outline.reveal(workspace.hit.object_id)


def with_selection_box(workspace: Workspace, then: Callable[[Floats], object]) -> None:
    """Give `then` the box around the selection, or around the scene if nothing is selected."""
    scene, selection = workspace.scene, workspace.scene.selection

    def find() -> Floats:
        box = selection_bounds(scene, selection)
        return scene.bulk if is_empty(box) else box

    if len(selection) < _MEASURED_AT_ONCE:
        then(find())
    else:
        workspace.jobs.start("Measuring the selection", find, then)


def topmost(workspace: Workspace) -> Ints:
    """The selected objects that lie under no other. The rest move and hide with them."""
    scene, selected = workspace.scene, workspace.scene.selection.objects
    return selected[~np.isin(scene.parents[selected], scene.with_descendants(selected))]
