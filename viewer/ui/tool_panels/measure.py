"""The kinds of measurement, and the list of those taken."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.editor.overlay.readout import Scale, reading_rows
from viewer.picking.measuring.measurements import KINDS
from viewer.ui import theme, widgets
from viewer.ui.panels.bars import action_button
from viewer.ui.tool_panels.options import snap_options

_PER_ROW = 2


class MeasurePanel:
    def __init__(self) -> None:
        self._chosen = self._count = 0

    def draw(self, editor: Editor) -> None:
        tool = editor.tools.measure
        kinds = {info.label: kind for kind, info in KINDS.items()}
        for first in range(0, len(kinds), _PER_ROW):
            if pressed := widgets.button_row(list(kinds)[first : first + _PER_ROW], [KINDS[tool.kind].label]):
                tool.reset()
                tool.kind = kinds[pressed]
        widgets.text(tool.prompt, theme.ACCENT, wrap=True)
        if tool.readings():
            imgui.separator()
            self._list(editor)
        snap_options(editor)

    def _list(self, editor: Editor) -> None:
        tool, scale = editor.tools.measure, Scale.of(editor.scene)
        readings, scroll_to = tool.readings(), None
        if len(readings) != self._count:
            self._count = len(readings)
            self._chosen = scroll_to = self._count - 1
        for index in widgets.visible_rows("measurements", len(readings), 5, scroll_to):
            label = f"{index + 1}  {KINDS[tool.measurements[index].kind].label}"
            value = "" if readings[index].problem else reading_rows(readings[index], scale)[0][1]
            detached = any(anchor.detached for anchor in tool.measurements[index].anchors)
            colour = theme.WARNING if detached or not value else theme.TEXT
            if widgets.list_row(
                index, label + " (detached)" * detached, index == self._chosen, value, colour
            ):
                self._chosen = index
        reading = readings[self._chosen]
        if reading.problem:
            widgets.text(reading.problem, theme.WARNING, wrap=True)
        widgets.number_rows(reading_rows(reading, scale)[1:], 6.5)
        action_button(editor, "Copy measurements", "copy")
        imgui.same_line()
        action_button(editor, "Export measurements…", "file_export")
        imgui.same_line()
        if widgets.icon_button("trash", "Delete this measurement"):
            tool.remove(self._chosen)
