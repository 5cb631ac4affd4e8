"""Draws a scene and its highlights, redoing only what changed since the last call."""

import math
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from time import perf_counter

import moderngl

from viewer.drawing.gpu.direct_gl import copy_colors, finish
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.programs import Programs
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.gpu.uploader import SceneUploader
from viewer.drawing.lod.frame_plan import FramePlan, plan_frame
from viewer.drawing.lod.gpu_timer import GpuTimer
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
_GPU_SLICE_SECONDS = 0.006
"""A frame starts no further slice after this long."""
_UPLOAD_SECONDS = 0.15
_CREASE_WAIT_SECONDS = 0.015
_AT_ONCE = 1_500_000
"""A software renderer draws a picture of up to this many elements at once, with no LOD before it."""


class Renderer:
    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self._programs = Programs(ctx)
        self.software = self._programs.software
        self._pacing = Pacing(self.software)
        self._uploader = SceneUploader(self._programs, self._pacing)
        self._timer = None if self.software else GpuTimer(ctx)
        self._lesson: Callable[[float], None] | None = None
        """What takes the time of the step that the graphics card may still be at."""
        self._kept: dict[str, Highlights] = {}
        self._shown: Highlights | None = None
        self._key: object = None
        self._chosen: object = None
        self._work: Iterator[bool] | None = None
        self._draft = FramePlan([], 0)
        self._put_off = False
        self._style = _PLAIN

    @property
    def progress(self) -> tuple[str, float | None] | None:
        """What the picture is waiting for, and how much of it is done; None if nothing."""
        return self._uploader.progress if self._uploader.busy else None

    def prepare(self, scene: Scene, style: Style | None = None) -> None:
        """Do ahead the work that needs no OpenGL, by default in the last style. Safe in another thread."""
        self._uploader.prepare(scene, style or self._style)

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
        refine: bool = True,
    ) -> bool:
        """Fill `target`, and leave it in use. True means that another call, at rest, has more to show.

        Without `refine`, the first picture of a view is not improved upon.
        """
        size, self._style = (max(size[0], 1), max(size[1], 1)), style
        patience = 0.005 if moving else _SLICE_SECONDS if self._uploader.shows(scene) else _UPLOAD_SECONDS
        updates = self._uploader.updates
        loading = self._uploader.update(scene, style, perf_counter() + patience)
        if (gpu_scene := self._uploader.gpu_scene) is None:
            self._present(target, None, size, style)
            return True
        if scene.row_count != len(gpu_scene.table.drawn):  # the old copy is drawn, and lacks the new objects
            selection = hover = EMPTY
        has_else_to_show = moving or self._work or (selection, hover) != self._chosen
        gpu_scene.creases.collect(0 if has_else_to_show else _CREASE_WAIT_SECONDS)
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
        if is_timed_here := fresh and moving and self.software:
            self.ctx.finish()
        started = perf_counter()
        # A new highlight goes before further detail, though never twice running.
        self._put_off = (selection, hover) != self._chosen and not self._put_off
        self._chosen, idle = (selection, hover), refine and not (fresh or moving or self._put_off)
        if fresh:
            hurried = self.software and not refine
            self._key, self._work = key, self._steps(gpu_scene, camera, size, style, moving, hurried)
        if fresh or idle:
            deadline = started + (_SLICE_SECONDS if self.software else _GPU_SLICE_SECONDS)
            self._advance(gpu_scene, math.inf if fresh else deadline, moving)
        assert self._shown is not None
        render_target = self._shown.paint(
            gpu_scene, selection, hover, self._pacing.budget, idle and not self._work
        )
        # The copy would wait for the picture too, and hold up every job meanwhile. While shapes change with
        # each frame, the frame comes first: waiting twice costs it a twentieth.
        if self.software and updates == self._uploader.updates:
            finish(self.ctx)
        self._present(target, render_target, size, style)
        if is_timed_here:
            self.ctx.finish()
            self._learn(self._draft, perf_counter() - started)
        elif refine and gpu_scene.batch_set.elements > self._pacing.budget / (4 if self.software else 1.25):
            self._uploader.start_lods()
        if refine and not (moving or self._work):  # only after a finished picture, which it thus never delays
            gpu_scene.creases.start(gpu_scene.batch_set, self._shown.targets.view)
        unfinished = gpu_scene.creases.pending or self._shown.unfinished or self._work is not None
        return loading or unfinished or not refine

    def release(self) -> None:
        self._uploader.release()
        while self._kept:
            self._kept.popitem()[1].targets.release()
        self._programs.release()
        self._key = self._shown = self._work = None

    def _advance(self, gpu_scene: GpuScene, deadline: float, moving: bool) -> None:
        """Until a picture is ready, or the deadline has passed."""
        while self._work and not self._step(gpu_scene, self._work, moving):
            self._await_gpu()
            if perf_counter() > deadline:
                return

    def _step(self, gpu_scene: GpuScene, work: Iterator[bool], moving: bool) -> bool:
        """Returns whether a picture is ready. A graphics card is never given a step before it is done with
        the last, so that a click's highlight has at most one ahead of it."""
        self._await_gpu()
        before = gpu_scene.elements_drawn
        with self._timer.timing() if self._timer else nullcontext():
            shows = next(work, None)
        if moving:
            self._lesson = partial(self._learn, self._draft)
        else:
            self._lesson = partial(self._pacing.learn_at_rest, elements=gpu_scene.elements_drawn - before)
        if shows is None:
            self._work = None
        return shows is not False

    def _await_gpu(self) -> None:
        if self._timer and self._lesson:
            self._lesson(self._timer.wait())
        self._lesson = None

    def _learn(self, draft: FramePlan, seconds: float) -> None:
        # A frame that had to do without LODs says nothing of what they would take.
        if draft.tolerance or draft.cost <= 2 * self._pacing.budget:
            self._pacing.learn(seconds, draft.cost, simplified=draft.tolerance > 0)

    def _steps(
        self, gpu_scene: GpuScene, camera: Camera, size: Size, style: Style, moving: bool, hurried: bool
    ) -> Iterator[bool]:
        """Ever better pictures of one view. Yields True when one is ready, and False at a pause."""
        view, budget = gpu_scene.view_of(camera, size, style), self._pacing.budget
        is_first = gpu_scene.elements_drawn == 0
        gpu_scene.creases.complete_if_quick(gpu_scene.batch_set, view)
        at_once = max(_AT_ONCE, 8 * budget) if self.software else 1.5 * budget
        if moving or (gpu_scene.batch_set.ranges is not None and gpu_scene.batch_set.effort > at_once):
            rough = view.shrunk(self._pacing.shrink)
            plan, draft = plan_frame(gpu_scene, rough, budget), self._targets("draft", rough.size)
            list(draw_picture(draft.targets, gpu_scene, rough, plan))
            if not self.software:
                antialias_pass(draft.targets)
            self._shown, self._draft = draft, plan
            hurried = False
            yield True
        gpu_scene.table.centre_on(view)
        plan, full = plan_frame(gpu_scene, view), self._targets("full", size)
        if hurried and (is_first or not worth_supersampling(full.targets, plan)):
            # The picker or the next shape waits, and anti-aliasing takes a third of a software frame.
            yield from (False for _ in draw_picture(full.targets, gpu_scene, view, plan))
            self._shown = full
            yield True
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
        elif render_target.texture.size == size == target.size and target.glo != 0:
            copy_colors(target, render_target.framebuffer)
        else:  # A blit to a window needs a shader too, which Mesa would compile at every start.
            self._programs.full_screen_pass("copy", source=render_target.texture, weight=1.0)
