"""The tools: each decides what a click and a left drag do."""

from typing import TYPE_CHECKING

from viewer.editor.tools.landmark import LandmarkTool
from viewer.editor.tools.measure import MeasureTool
from viewer.editor.tools.move import MoveTool
from viewer.editor.tools.region import RegionTool
from viewer.editor.tools.section import SectionTool
from viewer.editor.tools.tool import Tool as Tool

if TYPE_CHECKING:
    from viewer.editor.editor import Editor
    from viewer.picking.snapping import SnapKind


class Tools:
    def __init__(self, editor: "Editor") -> None:
        self.select = Tool(editor)
        self.region = RegionTool(editor)
        self.landmark = LandmarkTool(editor)
        self.measure = MeasureTool(editor)
        self.section = SectionTool(editor)
        self.move = MoveTool(editor)
        self.snap_to: set[SnapKind] = {"vertex", "midpoint", "edge", "centre"}
        self.snapping = True

    def reset(self) -> None:
        for tool in (self.select, self.region, self.landmark, self.measure, self.section, self.move):
            tool.reset()
