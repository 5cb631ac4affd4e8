"""The parts of one viewer, put together. Commands take the whole; the parts know only what they use."""

from viewer.editor.checking.mesh_check import MeshCheck
from viewer.editor.input.gestures import Press
from viewer.editor.input.pointer import Pointer
from viewer.editor.posing.player import Player
from viewer.editor.scripting.additions import Additions
from viewer.editor.state.deviation import DeviationUpdater
from viewer.editor.state.document import Document
from viewer.editor.state.history import History
from viewer.editor.state.host import HostRequests
from viewer.editor.state.jobs import Jobs
from viewer.editor.state.panels import ContextRequest, Panels
from viewer.editor.state.prompts import Prompts
from viewer.editor.state.selection import select_hit, selection_at
from viewer.editor.state.viewport import Viewport
from viewer.editor.state.workspace import Workspace
from viewer.editor.tools import Tools
from viewer.editor.tools.tool import Tool
from viewer.geometry.arrays import Size
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

_NOTHING = Selection()


class Editor:
    __slots__ = (
        "additions",
        "data_set",
        "deviation",
        "host",
        "jobs",
        "mesh_check",
        "panels",
        "player",
        "pointer",
        "prompts",
        "tools",
        "viewport",
        "workspace",
    )

    def __init__(self, size: Size) -> None:
        self.viewport = Viewport(size)
        self.panels = Panels()
        self.prompts = Prompts()
        self.jobs = Jobs(self.prompts.report)
        self.workspace = Workspace(self.jobs)
        self.tools = Tools(self.workspace, self.viewport, self.prompts)
        self.pointer = Pointer(self.workspace, self.viewport, self.tools)
        self.player = Player(self.workspace, self.pointer)
        self.data_set = self.tools.landmark.data_set
        self.deviation = DeviationUpdater(self.workspace)
        self.mesh_check = MeshCheck(self.workspace, self.viewport)
        self.additions = Additions()
        self.host = HostRequests()
        self.pointer.right_clicked.connect(self._offer_commands)

    @property
    def document(self) -> Document:
        return self.workspace.document

    @property
    def scene(self) -> Scene:
        return self.workspace.scene

    @property
    def history(self) -> History:
        return self.workspace.history

    @property
    def hit(self) -> Hit | None:
        return self.workspace.hit

    @property
    def highlighted(self) -> Selection:
        """The selection, except just after it was given a colour, which its tint would falsify."""
        last = self.history.previewed or (self.history.done[-1] if self.history.done else None)
        return _NOTHING if last and last.subject == "colors" else self.scene.selection

    def adopt(self, document: Document, camera: Camera) -> None:
        """Show another document, or this one after a reload."""
        keeps_clicks = len(self.scene) == 0 or document is self.document
        if document is not self.document:
            self.viewport.colorings.clear()
        self.workspace.adopt(document)
        self.viewport.camera = camera
        self.pointer.retarget_clicks(keeps_clicks)
        self.tools.reset()

    def use(self, tool: Tool) -> None:
        self.pointer.cancel()
        self.tools.use(tool)

    def _offer_commands(self, press: Press) -> None:
        """A right click within the selection keeps it, so that the commands apply to all of it."""
        if len(selection_at(self.scene, self.hit, self.scene.selection.mode) - self.scene.selection):
            select_hit(self.workspace)
        self.panels.context = ContextRequest(press)
