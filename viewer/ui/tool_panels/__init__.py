"""The panel of each tool."""

from imgui_bundle import imgui

from viewer.editor.editor import Editor
from viewer.ui.layout import Column
from viewer.ui.tool_panels.align import AlignPanel
from viewer.ui.tool_panels.landmarks import LandmarkPanel
from viewer.ui.tool_panels.measure import MeasurePanel
from viewer.ui.tool_panels.move import MovePanel
from viewer.ui.tool_panels.regions import region_panel
from viewer.ui.tool_panels.sections import section_panel


class ToolPanels:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        tools = editor.tools
        self._panels = {
            **dict.fromkeys((tools.region, tools.brush, tools.patch), ("Regions", region_panel)),
            tools.landmark: ("Landmarks", LandmarkPanel().draw),
            tools.measure: ("Measure", MeasurePanel().draw),
            tools.section: ("Sections", section_panel),
            tools.move: ("Transform", MovePanel().draw),
            tools.align: ("Align and compare", AlignPanel().draw),
        }

    def draw(self, column: Column) -> None:
        if self._editor.tools.current not in self._panels:
            return
        title, contents = self._panels[self._editor.tools.current]
        with column.panel(title) as unfolded:
            if unfolded:
                imgui.begin_disabled(self._editor.jobs.busy)
                contents(self._editor)
                imgui.end_disabled()
