"""The passes that draw the scene's geometry."""

from collections.abc import Iterator
from typing import Any

import moderngl

from viewer.drawing.batching.draw_calls import DrawCall, Slice
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.render_target import ADD, PREMULTIPLIED
from viewer.drawing.lod.frame_plan import FramePlan
from viewer.drawing.passes.frame_targets import FrameTargets

DECAL_OFFSET = (-1 / 32, -64)
"""The polygon offset that shows a translucent surface whole on an opaque one in the same place."""
_FULL = 0.9
"""A pause follows once this share of a slice's elements is drawn."""
_CALL_ELEMENTS = 500
"""What a draw call counts for toward a pause."""


def dot_pass(targets: FrameTargets, gpu_scene: GpuScene, plan: FramePlan) -> None:
    """The objects whose LOD is a single dot."""
    if plan.dots is not None and len(plan.dots):
        targets.opaque.use()
        with gpu_scene.bound_view(targets.view):
            gpu_scene.draw_dots(targets.view, plan.dots)


def opaque_pass(targets: FrameTargets, gpu_scene: GpuScene, plan: FramePlan) -> Iterator[None]:
    calls = [call for call in plan.calls if not call.translucent]
    return _draw_calls(targets, gpu_scene, plan, calls, targets.opaque)


def transparency_pass(targets: FrameTargets, gpu_scene: GpuScene, plan: FramePlan) -> Iterator[None]:
    """Sum all layers, and find the nearest."""
    if not (calls := [call for call in plan.calls if call.translucent]):
        return
    layers, onto_nearest, onto_sums = targets.transparency
    for layer in layers.values():
        layer.clear()
    yield from _draw_calls(targets, gpu_scene, plan, calls, onto_sums, "LAYERS")
    yield from _draw_calls(targets, gpu_scene, plan, calls, onto_nearest)


def composite_pass(targets: FrameTargets, plan: FramePlan) -> None:
    """The translucent layers over what is opaque."""
    if not any(call.translucent for call in plan.calls):
        return
    layers = targets.transparency[0]
    with targets.raw.within(targets.view.area):
        textures = {name: layer.texture for name, layer in layers.items()}
        targets.programs.full_screen_pass("translucency", PREMULTIPLIED, "full_screen", (), **textures)


def draw_slices(
    targets: FrameTargets,
    gpu_scene: GpuScene,
    slices: Iterator[Slice],
    framebuffer: moderngl.Framebuffer,
    defines: tuple[str, ...] = (),
    spacing: float = 0.0,
    **uniforms: Any,
) -> Iterator[None]:
    ctx, has_more = targets.ctx, True
    flags = moderngl.DEPTH_TEST | (moderngl.BLEND if "LAYERS" in defines else moderngl.NOTHING)
    while has_more:
        framebuffer.use()
        ctx.depth_func, ctx.blend_func, drawn = "<", ADD, 0
        has_more, enough = False, _FULL * gpu_scene.pacing.slice_elements
        with gpu_scene.bound_view(targets.view):
            for each in slices:
                if each.call.translucent:
                    ctx.polygon_offset = DECAL_OFFSET
                gpu_scene.draw(targets.view, each, flags, defines, spacing, **uniforms)
                drawn += each.elements + _CALL_ELEMENTS
                if has_more := drawn >= enough:
                    break
        ctx.polygon_offset = 0, 0
        if targets.programs.software:
            # Turning to another framebuffer sets Mesa's other threads to work on this slice.
            targets.one_pixel.clear()
        yield


def _draw_calls(
    targets: FrameTargets,
    gpu_scene: GpuScene,
    plan: FramePlan,
    calls: list[DrawCall],
    framebuffer: moderngl.Framebuffer,
    *defines: str,
) -> Iterator[None]:
    slices = gpu_scene.slices(calls, targets.view, targets.depth)
    return draw_slices(targets, gpu_scene, slices, framebuffer, defines, plan.tolerance)
