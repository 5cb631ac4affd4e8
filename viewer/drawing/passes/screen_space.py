"""Full-screen passes."""

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.gpu.render_target import OVER
from viewer.drawing.passes.frame_targets import FrameTargets

_CLOUD_POINTS = 5000
"""Fewer points than this are seen one by one, and need no shading."""


def clear_pass(targets: FrameTargets) -> None:
    targets.raw.copy(targets.background)
    targets.ids_and_depth.use()
    targets.ids_and_depth.clear()
    targets.raw.framebuffer.use()


def eye_dome_pass(targets: FrameTargets, batch_set: BatchSet) -> None:
    """Eye-dome lighting, where most of the scene is points without normals."""
    if batch_set.unlit_points > max(_CLOUD_POINTS, batch_set.elements / 2):
        view = targets.view
        uniforms = {
            "depths": targets.depth,
            "lens": view.depth_lens(),
            "reach": max(round(1.5 * view.scale), 1),
        }
        with targets.raw.within(view.area):
            targets.programs.full_screen_pass("eye_dome_lighting", OVER, "full_screen", (), **uniforms)


def antialias_pass(targets: FrameTargets) -> None:
    """Quickly, by blurring along edges."""
    targets.antialiased.copy(targets.raw)
    with targets.antialiased.within(targets.view.area):
        targets.programs.full_screen_pass("antialias", source=targets.raw.texture)
    targets.show(targets.antialiased)
