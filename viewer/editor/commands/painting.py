"""Recolouring the selected objects, and making them see-through."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.editor import Editor
from viewer.editor.state.history import Edit, painting
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.colors import as_srgb_alpha
from viewer.scene.visibility.splats import is_cloud

PALETTE = {
    "Red": "#e05a4e",
    "Orange": "#f0923a",
    "Yellow": "#ecd04e",
    "Green": "#62b86a",
    "Blue": "#5590e0",
    "Purple": "#a078dc",
    "White": "#f2f2f2",
    "Grey": "#8c929c",
}
SEE_THROUGH = 0.3


def selected_parts(editor: Editor) -> Ints:
    scene = editor.scene
    objects = scene.with_descendants(scene.selection.objects)
    return objects[scene.shape_ids[objects] >= 0]


def selected_surfaces(editor: Editor) -> Ints:
    """The parts that can be see-through. A cloud cannot: its overlapping points add up to a solid."""
    scene, parts = editor.scene, selected_parts(editor)
    slots = scene.shape_ids[parts]
    clouds = [slot for slot in np.unique(slots).tolist() if is_cloud(scene.shapes[slot])]
    return parts[~np.isin(slots, clouds)]


def colour_edit(editor: Editor, colour: ArrayLike) -> Edit:
    """It hides textures and vertex colours. Each part keeps its opacity."""
    parts = selected_parts(editor)
    paints = np.ones((len(parts), 5))
    paints[:, :3], paints[:, 3] = as_srgb_alpha(colour)[:3], _opacities(editor.scene.colors[parts])
    return painting(editor.scene, "Recolour", parts, paints)


def opacity_edit(editor: Editor, opacity: float) -> Edit:
    """Each part keeps its colours, be they its own or its file's."""
    parts = selected_surfaces(editor)
    paints = editor.scene.paints[parts]
    paints[:, 3] = np.where(np.isnan(paints[:, 0]) & (opacity == 1), np.nan, opacity)
    return painting(editor.scene, "Set opacity", parts, paints)


def recolour(editor: Editor, colour: ArrayLike) -> None:
    editor.history.apply(colour_edit(editor, colour))


def is_see_through(editor: Editor) -> bool:
    parts = selected_surfaces(editor)
    return len(parts) > 0 and bool((_opacities(editor.scene.colors[parts]) < 1).all())


def toggle_see_through(editor: Editor) -> None:
    editor.history.apply(opacity_edit(editor, 1 if is_see_through(editor) else SEE_THROUGH))


def restore_colours(editor: Editor) -> None:
    parts = selected_parts(editor)
    editor.history.apply(painting(editor.scene, "Restore colours", parts, np.full((len(parts), 5), np.nan)))


def _opacities(colours: Floats) -> Floats:
    return np.nan_to_num(colours[:, 3], nan=1.0)
