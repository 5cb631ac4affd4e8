"""Draws a scene and its highlights, redoing only what changed since the last call."""

from collections.abc import Iterator
from time import perf_counter

import moderngl

from viewer.drawing.highlights import HOVERED, SELECTED, Highlight, Ink
from viewer.drawing.pacing import Pacing
from viewer.drawing.painter import Painter
from viewer.drawing.picture import Canvas, Picture
from viewer.drawing.planning import Plan, plan_frame
from viewer.drawing.programs import Programs
from viewer.drawing.refining import refine
from viewer.drawing.stage import Stage
from viewer.drawing.view import View
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.style import Style

EMPTY = Selection()
_PLAIN = Style()
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
_SLICE_SECONDS = 0.04
_UPLOAD_SECONDS = 0.15
_AT_ONCE = 25
"""A picture of up to this many budgets is drawn at once, with no stand-in before it."""


class Renderer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.software = any(name in ctx.info["GL_RENDERER"].lower() for name in _SOFTWARE)
        self._programs = Programs(ctx)
        self._stage = Stage(self._programs, self.software)
        self._pacing = Pacing(self.software)
        self._refined_elements = 100_000 if self.software else 20_000_000
        self._pictures: dict[str, Picture] = {}
        self._means: dict[Picture, Canvas] = {}
        self._highlights: dict[tuple[Picture, Ink], Highlight] = {}
        self._key: object = None
        self._shown: Picture | None = None
        self._work: Iterator[bool] | None = None
        self._drafted = 0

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
        loading = self._stage.update(scene, style, perf_counter() + (0.01 if moving else _UPLOAD_SECONDS))
        if (painter := self._stage.painter) is None:
            return self._wait(target)
        if moving and painter.layout.elements > self._pacing.budget:
            self._stage.want_stand_ins(now=True)
        key = painter, scene.journal.revision, scene.up, camera, size, style
        fresh = key != self._key
        if fresh and moving:
            self.ctx.finish()
        started = perf_counter()
        if fresh:
            self._key, self._work = key, self._steps(painter, scene, camera, size, style, moving)
        if fresh or not moving:
            self._advance(started + _SLICE_SECONDS, must_show=fresh)
        assert self._shown is not None
        canvas, unfinished = self._highlighted(
            self._shown, scene, painter, selection, hover, not (fresh or moving)
        )
        self._present(target, canvas, size)
        if fresh and moving:
            self.ctx.finish()
            self._pacing.learn(perf_counter() - started, self._drafted)
        elif self._work is None and painter.layout.elements > self._pacing.budget / 4:
            self._stage.want_stand_ins(now=False)
        return loading or unfinished or self._work is not None

    def release(self) -> None:
        for owner in (self._stage, *self._pictures.values(), self._programs):
            owner.release()
        self._key = self._shown = self._work = None

    def _advance(self, deadline: float, must_show: bool) -> None:
        for shows in self._work or ():
            if shows or (not must_show and perf_counter() > deadline):
                return
        self._work = None

    def _steps(
        self, painter: Painter, scene: Scene, camera: Camera, size: Size, style: Style, moving: bool
    ) -> Iterator[bool]:
        """Ever better pictures of one view. Yields True when one is ready, and False at a pause."""
        ground, aspect, budget = scene if style.grid else None, size[0] / size[1], self._pacing.budget
        view = View(scene, camera, size, style.scale, aspect)
        painter.table.update(view)
        if moving or (painter.layout.ranges is not None and painter.layout.elements > _AT_ONCE * budget):
            shrink = self._pacing.shrink if moving else 1
            draft = self._picture("draft", (-(-size[0] // shrink), -(-size[1] // shrink)))
            rough = View(scene, camera, draft.size, style.scale / shrink, aspect)
            plan = plan_frame(painter.layout, painter.table, rough, budget)
            list(draft.draw(painter, rough, plan, ground))
            if not self.software:
                draft.antialias()
            self._shown, self._drafted = draft, plan.cost
            yield True
        picture, layout = self._picture("full", size), None
        while layout is not painter.layout:  # stand-ins arriving meanwhile reorder the elements
            layout = painter.layout
            plan = plan_frame(layout, painter.table, view)
            for _ in picture.draw(painter, view, plan, ground):
                yield False
                if layout is not painter.layout:
                    break
        picture.antialias()
        self._shown = picture
        if 0 < plan.cost <= self._refined_elements:
            yield True
            for _ in self._refine(picture, painter, view, plan, ground):
                yield False
                if layout is not painter.layout:
                    break

    def _refine(
        self, picture: Picture, painter: Painter, view: View, plan: Plan, ground: Scene | None
    ) -> Iterator[None]:
        if picture not in self._means:
            self._means[picture] = picture.canvas()
        return refine(
            picture, self._picture("spare", view.size), self._means[picture], painter, view, plan, ground
        )

    def _picture(self, role: str, size: Size) -> Picture:
        if (old := self._pictures.get(role)) is None or old.size != size:
            if old:
                old.release()
                self._means.pop(old, None)
                self._highlights = {
                    key: layer for key, layer in self._highlights.items() if key[0] is not old
                }
            self._pictures[role] = Picture(self._programs, size)
        return self._pictures[role]

    def _highlighted(
        self,
        picture: Picture,
        scene: Scene,
        painter: Painter,
        selection: Selection,
        hover: Selection,
        idle: bool,
    ) -> tuple[Canvas, bool]:
        canvas, version, unfinished = picture.shown, (picture.version, 0), False
        if len(hover) and hover.mode == selection.mode and not len(hover - selection):
            hover = EMPTY
        for ink, chosen in ((SELECTED, selection), (HOVERED, hover)):
            if len(chosen):
                if (picture, ink) not in self._highlights:
                    self._highlights[picture, ink] = Highlight(picture, ink)
                layer = self._highlights[picture, ink]
                before = layer.version
                canvas = layer.over(canvas, version, scene, painter, chosen, self._pacing.budget / 2)
                if layer.unfinished and idle and self._work is None and layer.version == before:
                    layer.advance()
                version, unfinished = (picture.version, layer.version), unfinished or layer.unfinished
        return canvas, unfinished

    def _present(self, target: moderngl.Framebuffer, canvas: Canvas, size: Size) -> None:
        target.viewport = (0, 0, *size)
        target.scissor = (0, 0, *size)
        target.use()
        self.ctx.enable_only(moderngl.NOTHING)
        if canvas.texture.size == size == target.size:
            self.ctx.copy_framebuffer(target, canvas.framebuffer)
        else:
            self._programs.cover("copy", source=canvas.texture, weight=1.0)

    def _wait(self, target: moderngl.Framebuffer) -> bool:
        target.use()
        self.ctx.enable_only(moderngl.NOTHING)
        self._programs.cover("background")
        return True
