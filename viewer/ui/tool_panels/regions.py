"""The panel that the box, the lasso, the brush and the one-click selections share."""

from imgui_bundle import imgui

from viewer.editor.commands.actions import ACTIONS
from viewer.editor.commands.dispatch import perform
from viewer.editor.editor import Editor
from viewer.ui import widgets

_TOOL_ROWS = (("Box", "Lasso", "Brush"), ("Feature", "Piece", "Patch"))
_COMMAND_ROWS = (
    {"Grow": "grow", "Shrink": "shrink", "Invert": "invert_selection"},
    {"Hide": "hide", "Isolate": "isolate", "Show all": "show_all"},
)


def region_panel(editor: Editor) -> None:
    for row in _TOOL_ROWS:
        _action_row(editor, {label: f"{label.lower()}_tool" for label in row})
    tools = editor.tools
    if tools.current is not tools.patch:
        if pressed := widgets.button_row(
            ["Visible", "Through"], ["Through" if tools.region.through else "Visible"]
        ):
            tools.region.through = pressed == "Through"
    elif tools.patch.spread == "patch":
        tools.patch.degrees = _slider("angle", tools.patch.degrees, 0, 90, "Turns up to %.0f°")
        if imgui.is_item_deactivated_after_edit():
            tools.patch.redo_click()
    if tools.current is tools.brush:
        tools.brush.radius = _slider("radius", tools.brush.radius, 2, 150, "Radius %.0f px")
    imgui.separator()
    for labels in _COMMAND_ROWS:
        _action_row(editor, labels)


def _action_row(editor: Editor, labels: dict[str, str]) -> None:
    """`labels` gives the action behind each button."""
    actions = {label: ACTIONS[name] for label, name in labels.items()}
    active = [label for label, action in actions.items() if action.checked and action.checked(editor)]
    if pressed := widgets.button_row(actions, active):
        perform(editor, actions[pressed])


def _slider(name: str, value: float, least: float, most: float, text: str) -> float:
    imgui.set_next_item_width(-1)
    return imgui.slider_float(f"##{name}", value, least, most, text, imgui.SliderFlags_.always_clamp)[1]
