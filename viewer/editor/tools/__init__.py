"""The tools: each decides what a click and a left drag do."""

from viewer.editor.state.prompts import Prompts
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.editor.tools.align import AlignTool
from viewer.editor.tools.brush import BrushTool
from viewer.editor.tools.landmark import LandmarkTool
from viewer.editor.tools.measure import MeasureTool
from viewer.editor.tools.move import MoveTool
from viewer.editor.tools.patch import PatchTool
from viewer.editor.tools.region import RegionTool
from viewer.editor.tools.section import SectionTool
from viewer.editor.tools.tool import SnapOptions, Tool


class Tools:
    def __init__(self, workspace: Workspace, viewport: Viewport, prompts: Prompts) -> None:
        self._workspace = workspace
        self.snapping = SnapOptions()
        self.select = Tool(workspace, viewport)
        self.region = RegionTool(workspace, viewport)
        self.brush = BrushTool(workspace, viewport, self.region)
        self.patch = PatchTool(workspace, viewport)
        self.landmark = LandmarkTool(workspace, viewport, self.snapping, prompts.note)
        self.measure = MeasureTool(workspace, viewport, self.snapping, prompts.note)
        self.section = SectionTool(workspace, viewport, note=prompts.note)
        self.move = MoveTool(workspace, viewport, self.snapping, prompts.note)
        self.align = AlignTool(workspace, viewport, self.snapping, prompts.note)
        self.current: Tool = self.select

    @property
    def can_pick(self) -> bool:
        return self._workspace.can_pick(self.current.snaps)

    def use(self, tool: Tool) -> None:
        self._workspace.history.commit()
        self.current.reset()
        self.current = tool

    def reset(self) -> None:
        for tool in (
            self.select,
            self.region,
            self.patch,
            self.landmark,
            self.measure,
            self.section,
            self.move,
            self.align,
        ):
            tool.reset()
