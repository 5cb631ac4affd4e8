"""The options of the selecting and snapping tools."""

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.ui import widgets

if TYPE_CHECKING:
    from viewer.picking.snapping import SnapKind

_SNAPS: "dict[str, SnapKind]" = {"Vertex": "vertex", "Edge": "edge", "Middle": "midpoint", "Centre": "centre"}


def region_panel(editor: Editor) -> None:
    tool = editor.tools.region
    if pressed := widgets.button_row(["Visible", "Through"], ["Through" if tool.through else "Visible"]):
        tool.through = pressed == "Through"


def snap_options(editor: Editor) -> None:
    tools = editor.tools
    imgui.separator()
    _, tools.snapping = imgui.checkbox("Snap  (V)", tools.snapping)
    if tools.snapping:
        active = [label for label, kind in _SNAPS.items() if kind in tools.snap_to]
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
        if pressed := widgets.button_row(_SNAPS, active):
            tools.snap_to ^= {_SNAPS[pressed]}
        imgui.pop_style_var()
