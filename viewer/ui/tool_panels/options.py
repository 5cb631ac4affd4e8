"""The options of the tools that snap."""

from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.ui import widgets

if TYPE_CHECKING:
    from viewer.picking.snapping.snaps import SnapKind

_SNAPS: "dict[str, SnapKind]" = {"Vertex": "vertex", "Edge": "edge", "Middle": "midpoint", "Centre": "centre"}


def snap_options(editor: Editor) -> None:
    snapping = editor.tools.snapping
    imgui.separator()
    _, snapping.enabled = imgui.checkbox("Snap  (V)", snapping.enabled)
    if snapping.enabled:
        active = [label for label, kind in _SNAPS.items() if kind in snapping.kinds]
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
        if pressed := widgets.button_row(_SNAPS, active):
            snapping.kinds ^= {_SNAPS[pressed]}
        imgui.pop_style_var()
