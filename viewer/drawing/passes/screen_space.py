"""Full-screen passes."""

from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.point_sizes import needs_cones, splat_pixels
from viewer.drawing.gpu.render_target import OVER
from viewer.drawing.passes.frame_targets import FrameTargets

_CLOUD_POINTS = 5000
"""Fewer loose points than this are seen one by one, and need no shading."""


def clear_pass(targets: FrameTargets) -> None:
    targets.raw.copy(targets.background())
    targets.ids_and_depth.use()
    targets.ids_and_depth.clear()
    targets.raw.framebuffer.use()


def eye_dome_pass(targets: FrameTargets, gpu_scene: GpuScene) -> None:
    """Eye-dome lighting, where most of the scene is points without normals."""
    batch_set, view = gpu_scene.batch_set, targets.view
    if batch_set.unlit_points <= batch_set.primitives / 2:
        return
    clouds = [batch for batch in batch_set.batches if batch.material_key.kind == "point" and batch.detail]
    if not clouds and batch_set.unlit_points <= _CLOUD_POINTS:
        return
    # It has to reach past a splat, whose own pixels all count as equally deep.
    largest = max(clouds, key=lambda batch: len(batch.geometry), default=None)
    radius = splat_pixels(largest, gpu_scene.table, view) if largest else 0
    uniforms = {
        "depths": targets.depth,
        "id_buffer": targets.id_buffer.texture,
        "lens": view.depth_lens(),
        "reach": max(round(1.5 * view.scale), round(min(1.2 * radius, 16 * view.scale)), 1),
        "strength": 0.16 if gpu_scene.field_colors.legend else 0.24,
    }
    defines = ("CONES",) * any(needs_cones(batch, gpu_scene.table, view) for batch in clouds)
    with targets.raw.within(view.area):
        targets.programs.full_screen_pass("eye_dome_lighting", OVER, "full_screen", defines, **uniforms)


def antialias_pass(targets: FrameTargets) -> None:
    """Quickly, by blurring along edges."""
    targets.antialiased.copy(targets.raw)
    with targets.antialiased.within(targets.view.area):
        targets.programs.full_screen_pass("antialias", source=targets.raw.texture)
    targets.show(targets.antialiased)
