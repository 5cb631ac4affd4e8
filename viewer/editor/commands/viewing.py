"""Commands on the camera, the drawing style and the panels."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.editor.editor import Editor
from viewer.editor.input import navigation
from viewer.editor.state.history import assignment
from viewer.geometry.arrays import as_triple
from viewer.scene.camera import first_view

_OUTLINER_FROM_WIDTH = 1200
_POINT_SIZES = 1 / 8, 8


def look_from(editor: Editor, side: ArrayLike) -> None:
    """Look from a side, or from the opposite one if the camera is there already."""
    camera = editor.viewport.camera
    if camera.basis[2] @ side < -0.999999:
        side = np.negative(side)
    editor.viewport.camera = navigation.seen_from(camera, side, editor.scene.up)


def look_at_selection(editor: Editor) -> None:
    """Turn the camera, where it stands, to the middle of the selected objects."""
    centre, camera = editor.tools.move.centre_now(), editor.viewport.camera
    if centre is not None and tuple(centre) not in (camera.eye, camera.target):
        editor.viewport.camera = replace(camera, target=as_triple(centre, "centre"), up=editor.scene.up)


def roll(editor: Editor, degrees: float) -> None:
    editor.viewport.camera = editor.viewport.camera.rolled(degrees)


def switch_projection(editor: Editor) -> None:
    editor.viewport.camera = navigation.with_other_projection(editor.viewport.camera)


def frame_all(editor: Editor) -> None:
    editor.viewport.camera = editor.viewport.framing(editor.scene.bounds)


def reset_view(editor: Editor) -> None:
    editor.viewport.camera = first_view(editor.scene.bulk, editor.scene.up, editor.viewport.size)


def set_up(editor: Editor, up: ArrayLike) -> None:
    """Stand the model another way. Its coordinates stay."""
    editor.scene.up = editor.data_set.chosen_up = as_triple(up, "up")
    reset_view(editor)


def next_file_camera(editor: Editor) -> None:
    names, flight = list(editor.scene.cameras), editor.pointer.flight
    flight.look_through(
        names[(names.index(flight.file_camera) + 1) % len(names) if flight.file_camera in names else 0]
    )


def restyle(editor: Editor, **changes: Any) -> None:
    editor.viewport.style = replace(editor.viewport.style, **changes)


def scale_points(editor: Editor, factor: float) -> None:
    least, most = _POINT_SIZES
    editor.scene.point_size = min(max(editor.scene.point_size * factor, least), most)
    editor.prompts.note(f"Points at {editor.scene.point_size:.0%} of their usual size")


def toggle_culling(editor: Editor) -> None:
    scene = editor.scene
    editor.history.apply(assignment(scene, "Back-face culling", "cull_backfaces", not scene.cull_backfaces))


def outliner_shown(editor: Editor) -> bool:
    if editor.panels.outliner is not None:
        return editor.panels.outliner
    scene, viewport = editor.scene, editor.viewport
    # A character's joints have a panel of their own, which needs the room.
    count = int((scene.shape_ids >= 0).sum()) if scene.skins else len(scene)
    return count > 2 and viewport.size[0] >= _OUTLINER_FROM_WIDTH * viewport.style.scale


def toggle_outliner(editor: Editor) -> None:
    editor.panels.outliner = not outliner_shown(editor)


def search(editor: Editor) -> None:
    editor.panels.shown = editor.panels.outliner = editor.panels.search_wanted = True
