"""One finished picture, with none of the work that makes the next one quick."""

import moderngl

from viewer.drawing.batching.batches import build_batches
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.programs import Owner, Programs
from viewer.drawing.lod.frame_plan import plan_frame
from viewer.drawing.lod.pacing import Pacing
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.passes.pipeline import draw_picture, supersample, worth_supersampling
from viewer.drawing.passes.screen_space import antialias_pass
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.style import Style

_FEWEST_CULLED = 400_000
"""For a single picture of fewer triangles, the tables of triangle culling cost more than they save."""


def draw_still(target: moderngl.Framebuffer, scene: Scene, camera: Camera, style: Style) -> None:
    owner = Owner()
    try:
        programs = owner.own(Programs(target.ctx))
        gpu_scene = owner.own(
            GpuScene(programs, scene, build_batches(scene, style), Pacing(programs.software))
        )
        list(gpu_scene.upload(gpu_scene.batch_set))
        gpu_scene.culling.fewest = _FEWEST_CULLED
        view = gpu_scene.view_of(camera, target.size, style)
        gpu_scene.creases.complete(gpu_scene.batch_set, view)
        plan = plan_frame(gpu_scene, view)
        targets = owner.own(FrameTargets(programs, target.size))
        list(draw_picture(targets, gpu_scene, view, plan, find_ties=True))
        if worth_supersampling(targets, plan):
            list(supersample(targets, gpu_scene, plan))
        else:
            antialias_pass(targets)
        target.use()
        target.ctx.copy_framebuffer(target, targets.shown.framebuffer)
    finally:
        owner.release()
