"""Any colour and opacity for the selected objects."""

from imgui_bundle import imgui

from viewer.editor.commands import painting
from viewer.editor.editor import Editor
from viewer.scene.objects.scene_object import SceneObject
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
            _colour_picker(editor, SceneObject(editor.scene, int(parts[0])))
            if len(surfaces := painting.selected_surfaces(editor)):
                _opacity_slider(editor, SceneObject(editor.scene, int(surfaces[0])))
            imgui.end_disabled()
        else:
            widgets.hint("Select the objects to colour.")
        if widgets.button_row(["Done  (Enter)"]):
            editor.panels.colour = False


def _colour_picker(editor: Editor, part: SceneObject) -> None:
    rgb = list(part.color[:3]) if part.color else [1.0] * 3
    imgui.set_next_item_width(-1)
    changed, rgb = imgui.color_picker3("##colour", rgb, _PICKER)
    if changed:
        editor.history.preview(painting.colour_edit(editor, [round(share * 255) / 255 for share in rgb]))
    if imgui.is_item_deactivated():
        editor.history.commit()


def _opacity_slider(editor: Editor, part: SceneObject) -> None:
    imgui.set_next_item_width(-1)
    flags = imgui.SliderFlags_.always_clamp
    changed, percent = imgui.slider_int(
        "##opacity", round(100 * part.opacity), _LEAST_PERCENT, 100, "Opacity %d%%", flags
    )
    if changed:
        editor.history.preview(painting.opacity_edit(editor, percent / 100))
    if imgui.is_item_deactivated():
        editor.history.commit()
