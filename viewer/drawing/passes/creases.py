"""Dark lines along the creases of parts."""

from collections.abc import Sequence
from typing import Any

import moderngl

from viewer.drawing.batching.draw_calls import DrawCall
from viewer.drawing.gpu.gpu_scene import GpuScene, nudges
from viewer.drawing.gpu.programs import set_uniforms
from viewer.drawing.passes.frame_targets import FrameTargets

_STRENGTH = 0.68


def crease_pass(targets: FrameTargets, gpu_scene: GpuScene, calls: Sequence[DrawCall]) -> None:
    if not calls:
        return
    ctx, view = targets.ctx, targets.view
    picture, framebuffer = targets.strokes
    framebuffer.use()
    ctx.enable_only(moderngl.DEPTH_TEST)
    ctx.depth_func = "<="
    # On a shrunk picture, a line is wider than it should be, and so fainter.
    uniforms: dict[str, Any] = {"id_buffer": targets.id_buffer.texture, "picture": picture.texture}
    uniforms["strength"] = _STRENGTH * min(view.scale, 1)
    with gpu_scene.bound_view(view):
        defines = "ON_SURFACE", *gpu_scene.set_clipping(view)
        for call in calls:
            merged = {"instance_table": gpu_scene.table.texture} if call.batch.merged else {}
            program = targets.programs.get("stroke", "stroke", *defines, *("MERGED",) * call.batch.merged)
            set_uniforms(program, **uniforms, **merged)
            for each in gpu_scene.slices([call], view):
                gpu_scene.set_instances(gpu_scene.table.rows.take(each.objects, axis=0))
                for nudge in nudges(round(view.scale)):
                    set_uniforms(program, nudge=nudge)
                    for part in each.parts:
                        gpu_scene.creases.buffers_of(call).draw(program, part, len(each.objects))
