"""The axes gizmo: shows how the world is turned, and looks along an axis on a click."""

import math

import numpy as np
from imgui_bundle import imgui

from viewer.editor.commands import viewing
from viewer.editor.editor import Editor
from viewer.ui import theme
from viewer.ui.layout import PanelLayout
from viewer.ui.widgets import em


def axes_gizmo(editor: Editor, layout: PanelLayout, x: float, y: float) -> None:
    """Only its six knobs take clicks: between them the scene is reached."""
    draw, io, knob = imgui.get_background_draw_list(), imgui.get_io(), em(0.6)
    ends = [
        (sign * editor.viewport.camera.basis[:, axis], axis, sign) for axis in range(3) for sign in (1, -1)
    ]
    chosen = None
    for (right, up, _), axis, sign in sorted(ends, key=lambda end: -end[0][2]):
        end, colour = (x + em(2.2) * right, y - em(2.2) * up), theme.AXES[axis]
        layout.cover(f"axes/{axis}{sign}", end[0] - knob, end[1] - knob, end[0] + knob, end[1] + knob)
        if sign > 0:
            draw.add_line((x, y), end, theme.packed(colour), em(0.14))
        draw.add_circle_filled(
            end, knob * (1 if sign > 0 else 0.7), theme.packed(colour, 1 if sign > 0 else 0.4)
        )
        if sign > 0:
            size = imgui.calc_text_size("XYZ"[axis])
            draw.add_text(
                (round(end[0] - size.x / 2), round(end[1] - size.y / 2)), theme.packed(theme.BAR), "XYZ"[axis]
            )
        free = not (io.want_capture_mouse or editor.pointer.pressed)
        if free and math.dist(end, (io.mouse_pos.x, io.mouse_pos.y)) <= knob:
            chosen = end, sign * np.eye(3)[axis]
    if chosen:
        draw.add_circle(chosen[0], knob + 1, theme.packed(theme.TEXT), thickness=em(0.12))
        if imgui.is_mouse_clicked(imgui.MouseButton_.left):
            viewing.look_from(editor, chosen[1])
