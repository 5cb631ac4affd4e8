"""Coplanar surfaces, which the depth buffer alone would show as stripes.

The surfaces are drawn a second time. Each fragment that lies within rounding of the nearest depth takes part
in another depth test, on the order of `viewer.scene.visibility.coplanar`. As that doubles the work, it starts
only once a cheap sample of a picture has shown a tie.
"""

from collections.abc import Iterator
from typing import Any

import moderngl
import numpy as np

from viewer.drawing.batching.draw_calls import DrawCall, Slice, slices_of
from viewer.drawing.gpu.direct_gl import finish
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.lod.frame_plan import FramePlan
from viewer.drawing.passes.frame_targets import FrameTargets
from viewer.drawing.passes.surfaces import DECAL_OFFSET, draw_slices
from viewer.geometry.runs import ranges
from viewer.scene.visibility.coplanar import COPLANAR_GAP

_SAMPLED_ELEMENTS = 50_000
"""A larger picture is searched for ties through about this many of its elements."""
_FEWEST_OF_A_CALL, _MOST_OF_A_MESH = 1024, 4096
_FEWEST_PIXELS = 3
_ORDERS = 1 << 22
"""That half of a 24-bit depth buffer tells apart with room to spare; backs take the other half."""


def tie_pass(
    targets: FrameTargets, gpu_scene: GpuScene, plan: FramePlan, search: bool, translucent: bool = False
) -> Iterator[None]:
    """For the opaque surfaces, or for the nearest layer of the translucent ones."""
    calls = [
        call
        for call in plan.calls
        if call.batch.material_key.kind in ("triangle", "sphere") and call.translucent == translucent
        if not call.coarse
    ]
    if not calls:
        return
    picture = targets.transparency[0]["nearest"] if translucent else targets.raw
    if search and not gpu_scene.has_ties:
        gpu_scene.has_ties = _shows_ties(targets, gpu_scene, calls, picture, plan.cost)
    if gpu_scene.has_ties:
        yield from _settle(targets, gpu_scene, calls, picture)


def _shows_ties(
    targets: FrameTargets, gpu_scene: GpuScene, calls: list[DrawCall], picture: RenderTarget, cost: int
) -> bool:
    ctx, view, (framebuffer, query) = targets.ctx, targets.view, targets.tie_search
    share, size = _SAMPLED_ELEMENTS / cost, gpu_scene.pacing.slice_elements
    framebuffer.use()
    # The offset lets the depth test spare the shading of all that lies well behind.
    ctx.depth_func, ctx.polygon_offset = "<=", (-1, 2 * DECAL_OFFSET[1])
    uniforms = _uniforms(targets, gpu_scene)
    uniforms |= {"id_buffer": targets.id_buffer.texture, "picture": picture.texture}
    uniforms["polygon_offset"] = DECAL_OFFSET if calls[0].translucent else (0, 0)
    with gpu_scene.bound_view(view), query:
        for call in calls:
            for each in slices_of(call, size) if share >= 1 else _sample(call, share, size):
                gpu_scene.draw(view, each, moderngl.DEPTH_TEST, ("FIND_TIES",), **uniforms)
    ctx.polygon_offset = 0, 0
    finish(ctx)
    return query.samples >= _FEWEST_PIXELS


def _sample(call: DrawCall, share: float, size: int) -> Iterator[Slice]:
    """Some of every mesh. One of the two surfaces is enough to show a tie, and a decal is small."""
    count = int(call.counts.sum())
    wanted = max(int(share * count * len(call.objects)), _FEWEST_OF_A_CALL)
    if call.batch.merged:
        yield from slices_of(
            call._replace(counts=np.minimum(call.counts, max(wanted // len(call.counts), 2))), size
        )
        return
    objects = call.objects[: max(wanted // count, 2)]
    stride = count // min(wanted, _MOST_OF_A_MESH)
    if stride <= 1:
        yield from slices_of(call._replace(objects=objects), size)
        return
    elements = call.firsts.repeat(counts := -(-call.counts // stride))
    elements = elements + stride * ranges(np.zeros_like(counts), counts)
    yield Slice(call, [call.geometry.take(elements)], objects, len(elements) * len(objects))


def _settle(
    targets: FrameTargets, gpu_scene: GpuScene, calls: list[DrawCall], picture: RenderTarget
) -> Iterator[None]:
    (nearest_ids, orders), framebuffer = targets.tie_order, targets.with_tie_order(picture)
    nearest_ids.copy(targets.id_buffer)
    orders.clear()
    uniforms: dict[str, Any] = _uniforms(targets, gpu_scene) | {
        "id_buffer": nearest_ids.texture,
        "ranks": targets.object_texture("ranks", gpu_scene.batch_set.coplanar_ranks(gpu_scene.scene)),
        "layers": min(max(_ORDERS // (len(gpu_scene.table.radii) + 1), 1), 4096),
    }
    slices = (each for call in calls for each in _in_file_order(gpu_scene, targets, call))
    yield from draw_slices(targets, gpu_scene, slices, framebuffer, ("SETTLE_TIES",), **uniforms)


def _in_file_order(gpu_scene: GpuScene, targets: FrameTargets, call: DrawCall) -> Iterator[Slice]:
    """Among equals the first triangle stays, which shows where those of a submesh differ in colour."""
    unsorted = call.batch.unsorted
    if unsorted is None or not (call.batch.material_key.detailed or gpu_scene.field_colors.legend):
        yield from gpu_scene.slices([call], targets.view, targets.depth)
        return
    size = gpu_scene.pacing.slice_elements
    for start in range(0, len(unsorted), size):
        rows = np.ascontiguousarray(unsorted.rows(start, start + size))
        yield Slice(call, [rows], call.objects, len(rows))


def _uniforms(targets: FrameTargets, gpu_scene: GpuScene) -> dict[str, Any]:
    table, view = gpu_scene.table, targets.view
    gaps = table.radii * (2 * COPLANAR_GAP * table.length / view.unit)
    return {"depths": targets.depth, "gaps": targets.object_texture("gaps", gaps), "lens": view.depth_lens()}
