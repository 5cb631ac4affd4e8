"""Commands on the thing under a click."""

import numpy as np

from viewer.editor.commands import selecting
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Press
from viewer.editor.state.selection import topmost


def last_press(editor: Editor) -> Press | None:
    """Of the click that found the hit, once the tools can repeat it."""
    click = editor.workspace.click
    return click.press if click and click.hit and not click.index and editor.workspace.queries_ready else None


def measure_here(editor: Editor) -> None:
    """As a click with the measuring tool, and so the second of two if one is waiting."""
    tool, press = editor.tools.measure, last_press(editor)
    assert press
    if editor.tools.current is not tool:
        editor.use(tool)
    tool.choose("between")
    tool.click(press)


def measure_selection(editor: Editor) -> None:
    """By itself, and kept at once."""
    editor.use(editor.tools.measure)
    editor.tools.measure.measure_selection()
    editor.tools.measure.confirm()


def landmark_here(editor: Editor) -> None:
    press = last_press(editor)
    assert press
    if editor.tools.current is not editor.tools.landmark:
        editor.use(editor.tools.landmark)
    editor.tools.landmark.click(press)


def pointed_landmark(editor: Editor) -> int | None:
    request = editor.panels.context
    is_ready = request and editor.workspace.queries_ready and editor.scene.landmarks
    return (
        editor.tools.landmark.landmark_under(request.press)
        if is_ready and request and request.press
        else None
    )


def delete_pointed_landmark(editor: Editor) -> None:
    editor.tools.landmark.current = pointed_landmark(editor)
    editor.tools.landmark.delete()


def pointed_measurement(editor: Editor) -> int | None:
    request = editor.panels.context
    return editor.tools.measure.measurement_under(request.press) if request and request.press else None


def delete_pointed_measurement(editor: Editor) -> None:
    if (row := pointed_measurement(editor)) is not None:
        editor.tools.measure.remove(row)


def selection_parent(editor: Editor) -> int | None:
    """The one object that holds what is selected."""
    parents = np.unique(editor.scene.parents[topmost(editor.workspace)])
    return int(parents[0]) if len(parents) == 1 and parents[0] >= 0 else None


def select_parent(editor: Editor) -> None:
    if (parent := selection_parent(editor)) is not None:
        selecting.select_object(editor, parent)
        editor.workspace.outline.reveal(parent)


def copy_point(editor: Editor) -> None:
    assert editor.hit
    editor.host.clipboard(", ".join(map(repr, editor.hit.point)))
    editor.prompts.note("Copied the coordinates")
