"""Any colour and opacity for the selected objects."""

import math

from imgui_bundle import imgui

from viewer.editor.commands import painting
from viewer.editor.editor import Editor
from viewer.ui import widgets
from viewer.ui.layout import Column

_PICKER = (
    imgui.ColorEditFlags_.no_side_preview
    | imgui.ColorEditFlags_.no_small_preview
    | imgui.ColorEditFlags_.no_label
    | imgui.ColorEditFlags_.display_hex
    | imgui.ColorEditFlags_.no_options
)
_LEAST_PERCENT = 5


def colour_panel(editor: Editor, column: Column) -> None:
    if not editor.panels.colour:
        return
    with column.panel("Colour") as unfolded:
        if not unfolded:
            return
        if len(parts := painting.selected_parts(editor)):
            imgui.begin_disabled(editor.jobs.busy)
            _controls(editor, editor.scene.colors[parts[0]].tolist())
            imgui.end_disabled()
        else:
            widgets.hint("Select the objects to colour.")
        if widgets.button_row(["Done  (Enter)"]):
            editor.panels.colour = False


def _controls(editor: Editor, current: list[float]) -> None:
    *rgb, opacity = (1.0 if math.isnan(part) else part for part in current)
    imgui.set_next_item_width(-1)
    changed, rgb = imgui.color_picker3("##colour", rgb, _PICKER)
    if changed:
        editor.history.preview(painting.colour_edit(editor, [round(part * 255) / 255 for part in rgb]))
    if imgui.is_item_deactivated():
        editor.history.commit()
    imgui.set_next_item_width(-1)
    flags = imgui.SliderFlags_.always_clamp
    changed, percent = imgui.slider_int(
        "##opacity", round(100 * opacity), _LEAST_PERCENT, 100, "Opacity %d%%", flags
    )
    if changed:
        editor.history.preview(painting.opacity_edit(editor, percent / 100))
    if imgui.is_item_deactivated():
        editor.history.commit()
