"""Commands on the field that is on display. Like the camera, it is saved with the scene but is no edit."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.editor.editor import Editor
from viewer.editor.input import navigation
from viewer.editor.overlay.values import value_text
from viewer.editor.state.click import Click
from viewer.editor.state.history import assignment
from viewer.editor.state.selection import select
from viewer.picking.fields import Extreme, find_extreme, select_values
from viewer.scene.fields.coloring import Coloring, Range
from viewer.scene.section import MAX_SECTIONS, Section

_CLEAR_OF_THE_SURFACE = 1e-3
"""The share of a line of sight that is left out at its end, where it meets the point's own surface."""


def show_field(editor: Editor, field: str | None, component: int | None = None) -> None:
    """Each field keeps its own limits, map and hidden ranges."""
    scene, kept = editor.scene, editor.viewport.colorings
    if field is not None:
        editor.viewport.style = replace(editor.viewport.style, channel="material")
    if scene.coloring:
        kept[scene.coloring.field, scene.coloring.component] = scene.coloring
    scene.coloring = (
        None if field is None else kept.get((field, component), Coloring(field, component=component))
    )


def step_field(editor: Editor, by: int) -> None:
    """Through the fields, the height, and the model's own colours."""
    scene = editor.scene
    height = "xyz"[int(np.abs(scene.up).argmax())]
    choices = list(dict.fromkeys([None, *scene.fields, height]))
    current = scene.coloring and scene.coloring.field
    show_field(editor, choices[((choices.index(current) if current in choices else 0) + by) % len(choices)])


def adjust(editor: Editor, **changes: Any) -> None:
    if coloring := editor.scene.coloring:
        editor.scene.coloring = replace(coloring, **changes)


def set_log(editor: Editor, log: bool) -> None:
    limits = editor.scene.coloring and editor.scene.coloring.limits
    adjust(editor, log=log, limits=None if log and limits and limits[0] <= 0 else limits)


def hide(editor: Editor, values: Range) -> None:
    if (coloring := editor.scene.coloring) and values not in coloring.hidden:
        adjust(editor, hidden=(*coloring.hidden, values))


def isolate(editor: Editor, values: Range) -> None:
    below, above = math.nextafter(values[0], -math.inf), math.nextafter(values[1], math.inf)
    adjust(editor, hidden=((-math.inf, below), (above, math.inf)))


def toggle_class(editor: Editor, value: float) -> None:
    if (legend := editor.scene.legend) and legend.classes is not None:
        hidden = legend.is_hidden(legend.classes) != (legend.classes == value)
        adjust(editor, hidden=[(each, each) for each in legend.classes[hidden].tolist()])


def select_ranges(editor: Editor, ranges: Sequence[Range]) -> None:
    scene = editor.scene
    if legend := scene.legend:
        by_vertex = scene.selection.mode == "vertex"
        editor.workspace.click = None
        editor.jobs.start(
            "Selecting",
            lambda: select_values(scene, legend, ranges, by_vertex),
            lambda chosen: select(editor.workspace, chosen),
        )


def go_to_extreme(editor: Editor, largest: bool) -> None:
    scene = editor.scene
    if legend := scene.legend:
        editor.jobs.start(
            "Searching",
            lambda: find_extreme(scene, legend.quantity, largest),
            lambda found: _show_extreme(
                editor, found, f"The {'largest' if largest else 'least'} {legend.title}"
            ),
        )


def _show_extreme(editor: Editor, found: Extreme | None, subject: str) -> None:
    scene, viewport = editor.scene, editor.viewport
    if found is None:
        editor.prompts.note("Nothing that is shown has a value")
        return
    viewport.camera = navigation.shifted(viewport.camera, found.point - viewport.camera.target)
    if found.hit:
        editor.workspace.click = Click.on(scene, [found.hit])
        if found.hit.normal is not None and not _is_in_sight(editor, found):
            viewport.camera = navigation.seen_from(viewport.camera, found.hit.normal, scene.up)
        return
    editor.prompts.note(f"{subject} is {value_text(found.value)}, inside the solid")
    if len(scene.sections) < MAX_SECTIONS:
        section = Section(found.point, -viewport.camera.basis[2])
        editor.history.apply(assignment(scene, "Add section", "sections", (*scene.sections, section)))
        middle = (viewport.size[0] - 1) / 2, (viewport.size[1] - 1) / 2
        editor.workspace.follow_scene(viewport.camera)
        hit = editor.workspace.pick(viewport, middle)
        editor.workspace.click = Click.on(scene, [hit]) if hit else None


def _is_in_sight(editor: Editor, found: Extreme) -> bool:
    picker, eye = editor.workspace.picker, np.array(editor.viewport.camera.eye)
    return not (picker and picker.blocked(eye, found.point + _CLEAR_OF_THE_SURFACE * (eye - found.point)))
