"""What to measure, and the list of measurements."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.features.wording import main_value
from viewer.editor.overlay.readout import Scale, reading_rows
from viewer.editor.tools.measure import MeasureTool
from viewer.picking.measuring.measurements import KINDS
from viewer.scene.annotations.types import MeasurementKind
from viewer.ui import theme, widgets
from viewer.ui.panels.bars import action_button
from viewer.ui.tool_panels.options import snap_options

_CHOICES: tuple[dict[str, tuple[MeasurementKind, bool]], ...] = (
    {"Features": ("between", False), "Points": ("distance", False), "Parts": ("between", True)},
    {"Polyline": ("polyline", False), "Angle": ("angle", False), "Circle": ("circle", False)},
    {"Wall thickness": ("thickness", False), "Along the surface": ("path", False)},
)
"""Rows of buttons. Each sets the tool's kind, and whether it takes whole parts."""


class MeasurePanel:
    def __init__(self) -> None:
        self._chosen = self._count = 0
        self._draft: tuple[int, str] | None = None

    def draw(self, editor: Editor) -> None:
        tool = editor.tools.measure
        current = (tool.kind, tool.whole_parts and tool.kind == "between")
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
        for row in _CHOICES:
            if pressed := widgets.button_row(row, [label for label in row if row[label] == current]):
                tool.choose(*row[pressed])
        imgui.pop_style_var()
        widgets.text(tool.prompt, theme.ACCENT, wrap=True)
        if len(editor.scene.selection) and widgets.button_row(["Measure the selection"]):
            tool.measure_selection()
        if tool.readings():
            imgui.separator()
            self._list(editor)
        if tool.snaps:
            snap_options(editor)

    def _list(self, editor: Editor) -> None:
        tool, scale = editor.tools.measure, Scale.of(editor.scene)
        shown, readings, scroll_to = tool.shown, tool.readings(), None
        if len(readings) != self._count:
            self._count = len(readings)
            self._chosen = scroll_to = self._count - 1
        for index in widgets.visible_rows("measurements", len(readings), 5, scroll_to):
            name = shown[index].name or readings[index].subject or KINDS[shown[index].kind].label
            label = f"{index + 1}  {name}" if index < len(tool.measurements) else name
            value = main_value(readings[index], scale)
            detached = any(anchor.detached for anchor in shown[index].anchors)
            colour = theme.WARNING if detached or not value else theme.TEXT
            if widgets.list_row(
                index, label + " (detached)" * detached, index == self._chosen, value, colour
            ):
                self._chosen = index
        reading = readings[self._chosen]
        if message := reading.problem or reading.note:
            widgets.text(message, theme.WARNING, wrap=True)
        widgets.number_rows(reading_rows(reading, scale)[1:], 7.5)
        if self._chosen == len(tool.measurements):
            if widgets.button_row(["Keep  (Enter)"]):
                tool.confirm()
            return
        self._name(tool)
        imgui.same_line()
        action_button(editor, "copy_measurements", "copy")
        imgui.same_line()
        action_button(editor, "export_measurements", "file_export")
        imgui.same_line()
        if widgets.icon_button("trash", "Delete this measurement"):
            tool.remove(self._chosen)

    def _name(self, tool: MeasureTool) -> None:
        imgui.set_next_item_width(-3 * (imgui.get_frame_height() + imgui.get_style().item_spacing.x))
        changed, name = imgui.input_text_with_hint(
            f"##name{self._chosen}",
            "Name",
            tool.measurements[self._chosen].name,
            imgui.InputTextFlags_.auto_select_all,
        )
        widgets.printable(name)
        if changed:
            self._draft = self._chosen, name
        if self._draft and not imgui.is_item_active():
            # The click that ends the typing may have chosen another row already.
            if self._draft[0] < len(tool.measurements):
                tool.rename(*self._draft)
            self._draft = None
