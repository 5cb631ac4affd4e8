"""The list of section planes, and what the current one cuts."""

from imgui_bundle import imgui

from viewer.editor.commands.actions import ACTIONS
from viewer.editor.commands.dispatch import perform
from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import Scale
from viewer.ui import theme, widgets
from viewer.ui.number_field import typed_number
from viewer.ui.widgets import em

_SLIDER_FLAGS = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
_ADDING = {"+ X": "section_along_x", "+ Y": "section_along_y", "+ Z": "section_along_z"}
_ADDING_AT_HIT = {
    "+ On face": "section_on_face",
    "+ Through hole": "section_through_hole",
}
_USING = {"Face it": "face_section", "SVG…": "export_outline.svg", "DXF…": "export_outline.dxf"}


def section_panel(editor: Editor) -> None:
    tool = editor.tools.section
    _buttons(editor, _ADDING)
    _buttons(editor, _ADDING_AT_HIT)
    for index in range(len(tool.sections)):
        imgui.push_id(index)
        removed = _row(editor, index)
        imgui.pop_id()
        if removed:
            tool.remove(index)
            break
    if tool.sections:
        imgui.separator()
        _current_plane(editor)
    else:
        widgets.hint("An axis plane cuts through the middle of the selection, or of the scene.")


def _buttons(editor: Editor, commands: dict[str, str]) -> None:
    if pressed := widgets.button_row(commands):
        perform(editor, ACTIONS[commands[pressed]])


def _row(editor: Editor, index: int) -> bool:
    tool = editor.tools.section
    axis, place, least, greatest = tool.span(index)
    along = int(axis.argmax()) if axis.max() == 1 else None
    name, several = "N" if along is None else "XYZ"[along], len(tool.sections) > 1
    if several:
        if widgets.button(f"{index + 1} {name}###choose", index == tool.current, em(2.6)):
            tool.current = index
    else:
        imgui.align_text_to_frame_padding()
        widgets.text(name, theme.MUTED if along is None else theme.AXES[along])
    imgui.same_line(0, em(0.3) if several else em(0.6))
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


def _current_plane(editor: Editor) -> None:
    tool, scale = editor.tools.section, Scale.of(editor.scene)
    index, place = tool.current, tool.span(tool.current)[1]
    if (typed := _length_field(editor, "Place at", scale.length(place), scale)) is not None:
        tool.place_at(index, typed)
    if (typed := _length_field(editor, "Move by", "0", scale)) is not None:
        tool.place_at(index, place + typed)
    if imgui.checkbox("Cap the cut", tool.sections[index].cap)[0]:
        tool.switch_cap(index)
    cut = tool.cut()
    if cut.area:
        widgets.number_rows([("Area", scale.area(cut.area)), ("Perimeter", scale.length(cut.perimeter))])
    elif cut.perimeter:
        widgets.number_rows([("Length", scale.length(cut.perimeter))])
        widgets.hint("The surface is open, so it has no inside to cap.")
    else:
        widgets.hint("The plane cuts no surface.")
    _buttons(editor, _USING)


def _length_field(editor: Editor, label: str, hint: str, scale: Scale) -> float | None:
    """What was entered, in the scene's unit."""
    imgui.align_text_to_frame_padding()
    widgets.text(label, theme.MUTED)
    imgui.same_line(em(5.6) + imgui.get_style().window_padding.x)
    imgui.set_next_item_width(-1)
    typed = typed_number(f"##{label}", "", hint, editor.prompts.note)
    return None if typed is None else typed / scale.factor
