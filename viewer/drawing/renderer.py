"""Draws a scene and its highlights, redoing only what changed since the last call."""

from collections.abc import Iterator
from time import perf_counter

import moderngl

from viewer.drawing.canvas import Canvas
from viewer.drawing.highlights import Highlights
from viewer.drawing.pacing import Pacing
from viewer.drawing.painter import Painter
from viewer.drawing.picture import Picture
from viewer.drawing.planning import plan_frame
from viewer.drawing.programs import Programs
from viewer.drawing.stage import Stage
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.style import Style

EMPTY = Selection()
_PLAIN = Style()
_SLICE_SECONDS = 0.04
_UPLOAD_SECONDS = 0.15
_AT_ONCE = 1_500_000
"""A picture of up to this many elements is drawn at once, with no stand-in before it."""


class Renderer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self._programs = Programs(ctx)
        self.software = self._programs.software
        self._stage = Stage(self._programs)
        self._pacing = Pacing(self.software)
        self._kept: dict[str, Highlights] = {}
        self._shown: Highlights | None = None
        self._key: object = None
        self._chosen: object = None
        self._work: Iterator[bool] | None = None
        self._drafted = 0
        self._put_off = False

    @property
    def progress(self) -> tuple[str, float | None] | None:
        """What the picture is waiting for, and how much of it is done; None if nothing."""
        return self._stage.progress if self._stage.busy else None

    def prepare(self, scene: Scene, style: Style = _PLAIN) -> None:
        """Do ahead the work that needs no OpenGL. Safe in another thread."""
        self._stage.prepare(scene, style)

    def draw(
        self,
        target: moderngl.Framebuffer,
        scene: Scene,
        camera: Camera,
        size: Size,
        style: Style = _PLAIN,
        selection: Selection = EMPTY,
        hover: Selection = EMPTY,
        moving: bool = False,
    ) -> bool:
        """Fill `target`, and leave it in use. True means that another call, at rest, has more to show."""
        size = max(size[0], 1), max(size[1], 1)
        patience = 0.005 if moving else _SLICE_SECONDS if self._stage.shows(scene) else _UPLOAD_SECONDS
        loading = self._stage.update(scene, style, perf_counter() + patience)
        if (painter := self._stage.painter) is None:
            self._present(target, None, size)
            return True
        if len(scene) != len(painter.table.drawn):  # the old copy stands in, and lacks the new objects
            selection = hover = EMPTY
        key = painter, scene.journal.revision, scene.up, camera, size, style
        fresh = key != self._key
        if fresh or not self._work:  # stand-ins reorder the elements under a plan that is being drawn
            self._stage.take_stand_ins(
                needed=fresh and moving and painter.layout.elements > self._pacing.budget
            )
        if fresh and moving:
            self.ctx.finish()
        started = perf_counter()
        # A new highlight goes before further detail, though never twice running.
        self._put_off = (selection, hover) != self._chosen and not self._put_off
        self._chosen, idle = (selection, hover), not (fresh or moving or self._put_off)
        if fresh:
            self._key, self._work = key, self._steps(painter, camera, size, style, moving)
        if fresh or idle:
            self._advance(started + _SLICE_SECONDS, must_show=fresh)
        assert self._shown is not None
        canvas = self._shown.paint(painter, selection, hover, self._pacing.budget, idle and not self._work)
        self._present(target, canvas, size)
        if fresh and moving:
            self.ctx.finish()
            self._pacing.learn(perf_counter() - started, self._drafted)
        elif painter.layout.elements > self._pacing.budget / 4:
            self._stage.start_stand_ins()
        return loading or self._shown.unfinished or self._work is not None

    def release(self) -> None:
        self._stage.release()
        while self._kept:
            self._kept.popitem()[1].picture.release()
        self._programs.release()
        self._key = self._shown = self._work = None

    def _advance(self, deadline: float, must_show: bool) -> None:
        for shows in self._work or ():
            if shows or (not must_show and perf_counter() > deadline):
                return
        self._work = None

    def _steps(
        self, painter: Painter, camera: Camera, size: Size, style: Style, moving: bool
    ) -> Iterator[bool]:
        """Ever better pictures of one view. Yields True when one is ready, and False at a pause."""
        view, budget = painter.view_of(camera, size, style), self._pacing.budget
        if moving or (
            painter.layout.ranges is not None and painter.layout.elements > max(_AT_ONCE, 8 * budget)
        ):
            rough = view.shrunk(self._pacing.shrink)
            plan, draft = plan_frame(painter, rough, budget), self._picture("draft", rough.size)
            list(draft.picture.draw(painter, rough, plan))
            if not self.software:
                draft.picture.antialias()
            self._shown, self._drafted = draft, plan.cost
            yield True
        painter.table.centre_on(view)
        plan, full = plan_frame(painter, view), self._picture("full", size)
        yield from (False for _ in full.picture.draw(painter, view, plan))
        full.picture.antialias()
        self._shown = full
        if full.picture.worth_refining(plan):
            yield True
            yield from (False for _ in full.picture.refine(painter, plan))

    def _picture(self, role: str, size: Size) -> Highlights:
        if (old := self._kept.get(role)) is None or old.picture.size != size:
            if old:
                old.picture.release()
            self._kept[role] = Highlights(Picture(self._programs, size))
        return self._kept[role]

    def _present(self, target: moderngl.Framebuffer, canvas: Canvas | None, size: Size) -> None:
        target.viewport = target.scissor = (0, 0, *size)
        target.use()
        self.ctx.enable_only(moderngl.NOTHING)
        if canvas is None:
            self._programs.cover("background")
        elif canvas.texture.size == size and (size == target.size or target.glo == 0):
            # moderngl knows only the first size of a window's framebuffer, and copies all of the source.
            self.ctx.copy_framebuffer(target, canvas.framebuffer)
        else:
            self._programs.cover("copy", source=canvas.texture, weight=1.0)
