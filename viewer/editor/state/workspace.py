"""What is being worked on: the document, its picker and the last click."""

import time
from typing import TYPE_CHECKING

from viewer.editor.scripting.deforming import Deforming
from viewer.editor.state.click import Click
from viewer.editor.state.document import Document
from viewer.editor.state.history import History
from viewer.editor.state.jobs import Job, Jobs
from viewer.editor.state.outline import Outline
from viewer.editor.state.viewport import Viewport
from viewer.geometry.arrays import Pixel
from viewer.picking.hits.hit import Hit
from viewer.scene import events
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_CHANGES_OF_LOOK = events.ColoringChanged, events.UnitChanged, events.Recolored
_CHANGES_TO_THE_LIST = events.Added, events.Removed, events.Renamed, events.Reparented
_PICKER_FIRST_SECONDS = 0.7
"""A picker that takes longer is being compiled, or is for a huge scene. The picture then goes on."""


class Workspace:
    __slots__ = (
        "_preparation",
        "_seen_revision",
        "click",
        "deforming",
        "document",
        "jobs",
        "outline",
        "picker",
        "queries_ready",
    )

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.document = Document(Scene())
        self.outline = Outline(self.scene)
        self.click: Click | None = None
        self.deforming = Deforming()
        self.picker: Picker | None = None
        """None until it is prepared."""
        self.queries_ready = False
        """Whether snapping and regions are compiled, which follows the picker."""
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
    def picker_is_imminent(self) -> bool:
        job = self._preparation
        return self.picker is None and (
            not self.jobs.busy if job is None else time.monotonic() < job.started + _PICKER_FIRST_SECONDS
        )

    def can_pick(self, snapping: bool) -> bool:
        return bool(self.picker) and not self.jobs.busy and (self.queries_ready or not snapping)

    def pick(self, viewport: Viewport, pixel: Pixel) -> Hit | None:
        return self.picker.pick(viewport.camera, pixel, viewport.size) if self.picker else None

    def adopt(self, document: Document) -> None:
        """Work on another document, or on this one after a reload."""
        reloaded, mode, query = document is self.document, self.scene.selection.mode, self.outline.query
        self.document, self.click = document, None
        if not len(self.scene.selection):
            self.scene.selection = Selection(mode)
        self.outline = Outline(self.scene)
        self.outline.search(query if reloaded else "")
        self._seen_revision = self.scene.journal.revision
        if self._preparation:
            self.jobs.cancel(self._preparation)
        self.picker, self._preparation, self.queries_ready = None, None, False

    def prepare_picker(self, queries: bool = True) -> None:
        """Start building the picker, and once it is built what the other `queries` need. Each only once."""
        if self._preparation is not None:
            return
        scene, picker = self.scene, self.picker
        if picker is None and not self.jobs.busy:
            self._preparation = self.jobs.start(
                "Preparing to pick", lambda: _prepared_picker(scene), self._take_picker, blocking=False
            )
        elif picker is not None and queries:
            self._preparation = self.jobs.start(
                "",
                lambda: _prepare_queries(picker),
                lambda _: setattr(self, "queries_ready", True),
                blocking=False,
            )

    def follow_scene(self, camera: Camera) -> None:
        journal = self.scene.journal
        if self._seen_revision == journal.revision:
            self.deforming.follow([])
            return
        with journal.lock:
            changes, self._seen_revision = journal.events_since(self._seen_revision), journal.revision
            if changes is None or not all(isinstance(change, _CHANGES_OF_LOOK) for change in changes):
                self.click = self.click and self.click.followed(self.scene, camera)
        self.deforming.follow(changes or [])
        if changes is None or any(isinstance(change, _CHANGES_TO_THE_LIST) for change in changes):
            self.outline.refresh()

    def _take_picker(self, picker: "Picker") -> None:
        self.picker, self._preparation = picker, None


def _prepared_picker(scene: Scene) -> "Picker":
    # Imported here, in a job's thread, so that a model reaches the screen without waiting for the kernels.
    from viewer.picking.picker import Picker

    picker = Picker(scene)
    picker.prepare()
    _ = scene.paths  # the first readout would otherwise wait for them
    return picker


def _prepare_queries(picker: "Picker") -> None:
    from viewer.editor.posing.preparing import prepare_posing
    from viewer.picking.measuring.walls import prepare_walls
    from viewer.picking.regions.selecting import prepare
    from viewer.picking.snapping.snaps import prepare_snapping
    from viewer.scene.cuts import prepare_cuts

    prepare_posing(picker.scene)
    prepare(picker)
    prepare_snapping(picker)
    prepare_cuts()
    prepare_walls()
