"""The state of one viewer, and the path from a click to a selection."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from viewer.editor import viewing
from viewer.editor.click import Click
from viewer.editor.document import Document
from viewer.editor.files.recovery import Recovery
from viewer.editor.files.reloading import Watcher
from viewer.editor.history import History
from viewer.editor.jobs import Job, Jobs
from viewer.editor.outline import Outline
from viewer.editor.pointer import Pointer, Press
from viewer.editor.prompts import Prompts
from viewer.editor.tools import Tool, Tools
from viewer.formats.atomic import SaveError
from viewer.formats.errors import LoadError
from viewer.geometry.arrays import Pixel, Size, Triple
from viewer.picking.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.style import Style

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


@dataclass
class Panels:
    shown: bool = True
    outliner: bool | None = None
    """None leaves it to the size of the scene and of the window."""
    explain: bool = False
    sheet: Literal["help", "scene", "go to"] | None = None
    search_wanted: bool = False
    """Whether the search field should take the keyboard."""


class Editor:
    def __init__(self, size: Size, on_pick: Callable[[Hit | None], object] | None = None) -> None:
        self.size = size
        """Of the view, in framebuffer pixels."""
        self.on_pick = on_pick
        self.camera = Camera()
        self.style = Style(grid=True)
        self.following = False
        self.panels = Panels()
        self.prompts = Prompts()
        self.jobs = Jobs(self.report)
        self.pointer = Pointer(self)
        self.tools = Tools(self)
        self.tool: Tool = self.tools.select
        self.selection: Selection = Selection()
        self.click: Click | None = None
        self.document = Document(Scene())
        self.outline = Outline(self.scene)
        self.picker: Picker | None = None
        """None until it is prepared."""
        self.queries_ready = False
        """Whether snapping and regions are compiled, which follows the picker."""
        self.clipboard: Callable[[str], object] = lambda text: None
        self.warm_up: Callable[[Scene], object] = lambda scene: None
        """Does in a loading thread what the first frame of a scene would otherwise wait for."""
        self.template: list[str] = []
        self.annotating = False
        """Whether landmarks are saved beside each model on leaving it."""
        self.chosen_up: Triple | None = None
        """The up axis that the user set, which holds for the other models of a data set too."""
        self.watcher = Watcher(self)
        self.recovery = Recovery(self)
        self.screenshot_to: Path | None = None
        self.closed = False
        self._preparation: Job | None = None
        self._seen_revision = -1

    @property
    def scene(self) -> Scene:
        return self.document.scene

    @property
    def history(self) -> History:
        return self.document.history

    @property
    def hit(self) -> Hit | None:
        return self.click.hit if self.click else None

    @property
    def can_pick(self) -> bool:
        return bool(self.picker) and not self.jobs.busy and (self.queries_ready or not self.tool.snaps)

    def adopt(self, document: Document, camera: Camera) -> None:
        """Show another document, or this one after a reload."""
        first_scene, reloaded, query = len(self.scene) == 0, document is self.document, self.outline.query
        self.document, self.camera = document, camera
        self.selection, self.click = Selection(self.selection.mode), None
        self.outline = Outline(self.scene)
        self.outline.search(query if reloaded else "")
        self.pointer.retarget_clicks(keep=first_scene or reloaded)
        self.tools.reset()
        self._seen_revision = self.scene.journal.revision
        if self._preparation:
            self.jobs.cancel(self._preparation)
        self.picker, self._preparation, self.queries_ready = None, None, False

    def prepare_picker(self) -> None:
        """Start building the picker, once. The window calls this after the scene's first frame."""
        if self._preparation is None and not self.jobs.busy:
            scene = self.scene
            self._preparation = self.jobs.start(
                "Preparing to pick", lambda: _prepared_picker(scene), self._take_picker, blocking=False
            )

    def pick(self, pixel: Pixel) -> Hit | None:
        return self.picker.pick(self.camera, pixel, self.size) if self.picker else None

    def answer_click(self, press: Press) -> None:
        assert self.picker
        self.history.commit()
        self.click = Click(self.picker.pick_all(press.camera, press.pixel, press.size), press)
        hit = self.hit
        self.tool.click(press)
        if self.on_pick:
            try:
                self.on_pick(hit)
            except BrokenPipeError:
                self.on_pick = None  # whoever read the picks has gone, but the user's work is still here
            except Exception as error:
                self.report(error, "on_pick raised ")

    def use(self, tool: Tool) -> None:
        self.pointer.cancel()
        self.history.commit()
        self.tool.reset()
        self.tool = tool

    def cancel(self) -> None:
        """Back out of the innermost thing that is going on."""
        if self.pointer.dragging or self.tools.move.dragging or self.history.previewed:
            self.pointer.cancel()
            self.history.abandon()
            self.tools.move.dragging = False
        elif self.jobs.busy:
            self.jobs.cancel_blocking()
        elif self.panels.sheet:
            self.panels.sheet = None
        elif any(message.is_problem for message in self.prompts.messages):
            self.prompts.messages.clear()
        elif self.tool.reset():
            pass
        elif self.tool is not self.tools.select:
            self.use(self.tools.select)
        else:
            self.selection, self.click = Selection(self.selection.mode), None

    def attempt(self, command: Callable[[], object]) -> None:
        try:
            command()
        except Exception as error:
            self.report(error)

    def copy(self, text: str, what: str) -> None:
        self.clipboard(text)
        self.prompts.note(f"Copied {what}")

    def report(self, error: Exception, prefix: str = "") -> None:
        """Show an error and go on, so that no work is lost to it."""
        if isinstance(error, LoadError | SaveError) and not prefix:
            self.prompts.problem(str(error))
            return
        text = f"{prefix}{type(error).__name__}: {error}"
        if all(message.text != text for message in self.prompts.messages):
            traceback.print_exception(error)
            self.prompts.problem(text)

    def update(self) -> None:
        """Catch up with finished jobs, waiting clicks and changes to the scene."""
        self.jobs.collect()
        self._follow_scene()
        self.pointer.answer_clicks()
        self.recovery.keep_up()
        if self.following and not self.tools.move.dragging:
            viewing.look_at_selection(self)

    def _follow_scene(self) -> None:
        if self._seen_revision == self.scene.journal.revision:
            return
        self._seen_revision = self.scene.journal.revision
        self.click = self.click and self.click.followed(self.scene, self.camera)
        if self.outline.count != len(self.scene):
            self.outline = Outline(self.scene)

    def _take_picker(self, picker: "Picker") -> None:
        self.picker = picker
        self.pointer.answer_clicks()
        self._preparation = self.jobs.start(
            "",
            lambda: _prepare_queries(picker),
            lambda _: setattr(self, "queries_ready", True),
            blocking=False,
        )


def _prepared_picker(scene: Scene) -> "Picker":
    # Imported here, in a job's thread, so that a model reaches the screen without waiting for numba.
    from viewer.picking.picker import Picker

    picker = Picker(scene)
    picker.prepare()
    _ = scene.paths  # the first readout would otherwise wait for them
    return picker


def _prepare_queries(picker: "Picker") -> None:
    from viewer.picking.regions import prepare

    prepare(picker)
