"""The buttons and sliders of a script, and what it asks the user for."""

from functools import partial

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.scripting.additions import Slider
from viewer.ui import theme, widgets
from viewer.ui.layout import Column


def script_panel(editor: Editor, column: Column) -> None:
    additions = editor.additions
    if not (additions.controls or additions.request):
        return
    with column.panel("Script") as unfolded:
        if unfolded and additions.request:
            widgets.text(additions.request, theme.ACCENT, wrap=True)
        for index, control in enumerate(additions.controls if unfolded else ()):
            imgui.push_id(index)
            if isinstance(control, Slider):
                _slider(editor, control)
            elif widgets.button(widgets.label(control.label), width=-1):
                editor.prompts.attempt(control.on_press)
            imgui.pop_id()


def _slider(editor: Editor, slider: Slider) -> None:
    widgets.text(slider.label, theme.MUTED)
    imgui.set_next_item_width(-1)
    # ImGui's slider holds a float32. A share of the range loses no digit that a drag could set.
    span = slider.high - slider.low
    share = (slider.value - slider.low) / span
    flags = imgui.SliderFlags_.no_input | imgui.SliderFlags_.no_round_to_format
    changed, share = imgui.slider_float("##value", share, 0, 1, f"{slider.value:.5g}", flags)
    value = slider.low + share * span
    if all(isinstance(each, int) for each in (slider.low, slider.high, slider.value)):
        value = round(value)
    if changed and value != slider.value:
        slider.value = value
        if slider.on_change:
            editor.prompts.attempt(partial(slider.on_change, value))
