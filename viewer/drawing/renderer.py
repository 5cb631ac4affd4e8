"""Draws a scene and its highlights, redoing only what changed since the last call."""

from collections.abc import Iterator
from time import perf_counter

import moderngl

from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.programs import Programs
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.gpu.uploader import SceneUploader
from viewer.drawing.lod.frame_plan import plan_frame
from viewer.drawing.lod.pacing import Pacing
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.passes.highlights import Highlights
from viewer.drawing.passes.palette import draw_background
from viewer.drawing.passes.pipeline import draw_picture, supersample, worth_supersampling
from viewer.drawing.passes.screen_space import antialias_pass
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.style import Style

EMPTY = Selection()
_PLAIN = Style()
_SLICE_SECONDS = 0.04
_UPLOAD_SECONDS = 0.15
_CREASE_WAIT_SECONDS = 0.015
_AT_ONCE = 1_500_000
"""A picture of up to this many elements is drawn at once, with no stand-in before it."""


class Renderer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self._programs = Programs(ctx)
        self.software = self._programs.software
        self._uploader = SceneUploader(self._programs)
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
        return self._uploader.progress if self._uploader.busy else None

    def prepare(self, scene: Scene, style: Style = _PLAIN) -> None:
        """Do ahead the work that needs no OpenGL. Safe in another thread."""
        self._uploader.prepare(scene, style)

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
        patience = 0.005 if moving else _SLICE_SECONDS if self._uploader.shows(scene) else _UPLOAD_SECONDS
        loading = self._uploader.update(scene, style, perf_counter() + patience)
        if (gpu_scene := self._uploader.gpu_scene) is None:
            self._present(target, None, size, style)
            return True
        if scene.row_count != len(gpu_scene.table.drawn):  # the old copy is drawn, and lacks the new objects
            selection = hover = EMPTY
        gpu_scene.creases.collect(0 if moving or self._work else _CREASE_WAIT_SECONDS)
        key = (
            gpu_scene,
            self._uploader.updates,
            gpu_scene.creases.version,
            scene.journal.revision,
            camera,
            size,
            style,
        )
        fresh = key != self._key
        if fresh or not self._work:  # LODs reorder the elements under a plan that is being drawn
            self._uploader.take_lods(
                needed=fresh and moving and gpu_scene.batch_set.elements > self._pacing.budget
            )
        if fresh and moving:
            self.ctx.finish()
        started = perf_counter()
        # A new highlight goes before further detail, though never twice running.
        self._put_off = (selection, hover) != self._chosen and not self._put_off
        self._chosen, idle = (selection, hover), not (fresh or moving or self._put_off)
        if fresh:
            self._key, self._work = key, self._steps(gpu_scene, camera, size, style, moving)
        if fresh or idle:
            self._advance(started + _SLICE_SECONDS, must_show=fresh)
        assert self._shown is not None
        render_target = self._shown.paint(
            gpu_scene, selection, hover, self._pacing.budget, idle and not self._work
        )
        self._present(target, render_target, size, style)
        if fresh and moving:
            self.ctx.finish()
            self._pacing.learn(perf_counter() - started, self._drafted)
        elif gpu_scene.batch_set.elements > self._pacing.budget / 4:
            self._uploader.start_lods()
        if not (moving or self._work):  # only after a finished picture, which it thus never delays
            gpu_scene.creases.start(gpu_scene.batch_set, self._shown.targets.view)
        return loading or gpu_scene.creases.pending or self._shown.unfinished or self._work is not None

    def release(self) -> None:
        self._uploader.release()
        while self._kept:
            self._kept.popitem()[1].targets.release()
        self._programs.release()
        self._key = self._shown = self._work = None

    def _advance(self, deadline: float, must_show: bool) -> None:
        for shows in self._work or ():
            if shows or (not must_show and perf_counter() > deadline):
                return
        self._work = None

    def _steps(
        self, gpu_scene: GpuScene, camera: Camera, size: Size, style: Style, moving: bool
    ) -> Iterator[bool]:
        """Ever better pictures of one view. Yields True when one is ready, and False at a pause."""
        view, budget = gpu_scene.view_of(camera, size, style), self._pacing.budget
        gpu_scene.creases.complete_if_quick(gpu_scene.batch_set, view)
        if moving or (
            gpu_scene.batch_set.ranges is not None
            and gpu_scene.batch_set.elements > max(_AT_ONCE, 8 * budget)
        ):
            rough = view.shrunk(self._pacing.shrink)
            plan, draft = plan_frame(gpu_scene, rough, budget), self._targets("draft", rough.size)
            list(draw_picture(draft.targets, gpu_scene, rough, plan))
            if not self.software:
                antialias_pass(draft.targets)
            self._shown, self._drafted = draft, plan.cost
            yield True
        gpu_scene.table.centre_on(view)
        plan, full = plan_frame(gpu_scene, view), self._targets("full", size)
        yield from (False for _ in draw_picture(full.targets, gpu_scene, view, plan, find_ties=True))
        antialias_pass(full.targets)
        self._shown = full
        if worth_supersampling(full.targets, plan):
            yield True
            yield from (False for _ in supersample(full.targets, gpu_scene, plan))

    def _targets(self, role: str, size: Size) -> Highlights:
        if (old := self._kept.get(role)) is None or old.targets.size != size:
            if old:
                old.targets.release()
            self._kept[role] = Highlights(FrameTargets(self._programs, size))
        return self._kept[role]

    def _present(
        self, target: moderngl.Framebuffer, render_target: RenderTarget | None, size: Size, style: Style
    ) -> None:
        target.viewport = target.scissor = (0, 0, *size)
        target.use()
        self.ctx.enable_only(moderngl.NOTHING)
        if render_target is None:
            draw_background(self._programs, style.background)
        elif render_target.texture.size == size and (size == target.size or target.glo == 0):
            # moderngl knows only the first size of a window's framebuffer, and copies all of the source.
            self.ctx.copy_framebuffer(target, render_target.framebuffer)
        else:
            self._programs.full_screen_pass("copy", source=render_target.texture, weight=1.0)
