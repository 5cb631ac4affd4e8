"""The list of section planes."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import Scale
from viewer.ui import theme, widgets
from viewer.ui.widgets import em

_SLIDER_FLAGS = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format


def section_panel(editor: Editor) -> None:
    tool = editor.tools.section
    pressed = widgets.button_row(["+ X", "+ Y", "+ Z", "+ Face"])
    if pressed == "+ Face":
        tool.add_on_face()
    elif pressed:
        tool.add_along("XYZ".index(pressed[-1]))
    if not tool.sections:
        widgets.hint("An axis plane cuts through the middle of the selection, or of the scene.")
    for index in range(len(tool.sections)):
        imgui.push_id(index)
        removed = _row(editor, index)
        imgui.pop_id()
        if removed:
            tool.remove(index)
            break


def _row(editor: Editor, index: int) -> bool:
    tool = editor.tools.section
    axis, place, least, greatest = tool.span(index)
    imgui.align_text_to_frame_padding()
    along = int(axis.argmax()) if axis.max() == 1 else None
    widgets.text("N" if along is None else "XYZ"[along], theme.MUTED if along is None else theme.AXES[along])
    imgui.same_line(em(1.8))
    imgui.set_next_item_width(-2 * (imgui.get_frame_height() + em(0.15)))
    # ImGui's slider holds a float32, which is too coarse for a place in map coordinates. A share is not.
    span = greatest - least or 1.0
    changed, share = imgui.slider_float(
        "##place", (place - least) / span, 0, 1, Scale.of(editor.scene).number(place), _SLIDER_FLAGS
    )
    if changed:
        tool.slide_to(index, least + share * span)
    if imgui.is_item_deactivated():
        editor.history.commit()
    imgui.same_line(0, em(0.15))
    if widgets.icon_button("right_left", "Flip"):
        tool.flip(index)
    imgui.same_line(0, em(0.15))
    return widgets.icon_button("trash", "Remove")
