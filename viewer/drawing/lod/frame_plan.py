"""What to draw in one frame: the items in view, as fine as a budget allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.drawing.batching.batches import FINEST, BatchSet
from viewer.drawing.batching.draw_calls import DrawCall, gather_calls
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.view import View, along
from viewer.geometry.arrays import Bools, Floats, Ints

_SAMPLED_ITEMS = 512
_TOLERANCES = 2 ** np.arange(-1, 7.1, 0.25, dtype=np.float32)
_WIDEST_DOT = 10
_DOT_COST = 1.5
_DEPTH_BANDS = 16
_COARSEST_WITH_CREASES = 8
"""In pixels. The creases would stand off a coarser LOD."""


class FramePlan(NamedTuple):
    calls: list[DrawCall]
    cost: int
    """In elements."""
    dots: Floats | None = None
    """Table rows of the objects drawn as one dot, each with its colour, value and size filled in."""
    tolerance: float = 0.0
    """How many pixels wide the detail is that an LOD leaves out."""
    creases: Sequence[DrawCall] = ()


def plan_frame(gpu_scene: GpuScene, view: View, budget: float | None = None) -> FramePlan:
    """With no budget, or no LODs, the plan is at full detail."""
    plan = plan_surfaces(gpu_scene, view, budget)
    if plan.tolerance > _COARSEST_WITH_CREASES:
        return plan
    creases = gpu_scene.creases.calls(gpu_scene.batch_set, view, None if budget is None else budget / 2)
    return plan._replace(creases=creases)


def plan_surfaces(
    gpu_scene: GpuScene, view: View, budget: float | None, only: Ints | None = None
) -> FramePlan:
    """`only` chooses among the objects."""
    batch_set, table = gpu_scene.batch_set, gpu_scene.table
    frame = table.origin, table.length
    items = np.flatnonzero(_wanted(table, only)[batch_set.objects])
    if not gpu_scene.programs.software:
        # Culling would part the ranges of a batch into many draw calls, to spare the card what it can afford.
        counts, cost = batch_set.counts[batch_set.clusters[items]], _cost(batch_set, items)
        if cost <= (gpu_scene.pacing.budget if budget is None else budget):
            return FramePlan(gather_calls(batch_set, table, items, np.full(len(items), -1), counts), cost)
    objects, clusters = batch_set.objects[items], batch_set.clusters[items]
    centres, radii = table.centres.take(objects, axis=1), table.radii[objects]
    sizes = view.pixels_per_length(centres, *frame) * radii
    if len(parts := np.flatnonzero(batch_set.clustered[batch_set.batch_ids[items]])):
        spheres = batch_set.spheres[clusters[parts]]
        centres[:, parts] += np.einsum("nij,nj->in", table.rows[objects[parts], :3, :3], spheres[:, :3])
        # The parts of a submesh differ in level only from close by, as cracks show between levels.
        close = parts[sizes[parts] > 2 * view.size[1]]
        sizes[close] = view.pixels_per_length(centres[:, close], *frame) * radii[close]
        radii[parts] *= spheres[:, 3]
    seen = np.flatnonzero(view.sees(centres, radii, *frame))
    cost = _cost(batch_set, items[seen])
    ranges = None if budget is None or cost <= budget else batch_set.ranges
    tolerance = 0.0
    if budget is not None and ranges is not None:
        tolerance, needed = _tolerance(batch_set, ranges, view, items[seen], sizes[seen], budget)
        if needed > 1.2 * budget:
            seen = seen[_thinned(objects[seen], sizes[seen], budget / needed)]
    if gpu_scene.programs.software and len(seen) > 1:
        # Near things first, which spares the shading of what they hide.
        depths = along(view.camera.basis[2], centres)[seen]
        bands = (depths - depths.min()) * ((_DEPTH_BANDS - 1) / (np.ptp(depths) or 1))
        seen = seen[np.argsort(bands.astype(np.uint8), kind="stable")]
    if budget is not None and ranges is not None:
        return _plan_with_lods(gpu_scene, ranges, view, items[seen], sizes[seen], tolerance, budget)
    counts = batch_set.counts[clusters[seen]]
    return FramePlan(gather_calls(batch_set, table, items[seen], np.full(len(seen), -1), counts), cost)


def _cost(batch_set: BatchSet, items: Ints) -> int:
    """At full detail."""
    elements = batch_set.counts[batch_set.clusters[items]].sum()
    return int(elements + batch_set.overheads[batch_set.batch_ids[items]].sum())


def _wanted(table: InstanceTable, only: Ints | None) -> Bools:
    if only is None:
        return table.drawn
    wanted = np.zeros_like(table.drawn)
    wanted[only] = table.drawn[only]
    return wanted


def _levels(view: View, sizes: Floats, tolerances: Floats | float) -> Ints:
    """From radii in pixels. Two cells across are no better than a dot, if a dot is small enough."""
    levels = np.minimum(np.frexp(sizes * (2 / tolerances))[1], FINEST + 1)
    return np.where(sizes > _WIDEST_DOT * view.scale, np.maximum(levels, 2), np.where(levels < 2, 0, levels))


def _tolerance(
    batch_set: BatchSet, ranges: Ints, view: View, items: Ints, sizes: Floats, budget: float
) -> tuple[float, float]:
    """The finest that fits, and its cost, judged from the largest items and a sample of the others."""
    stride = len(items) // _SAMPLED_ITEMS + 1
    large = np.flatnonzero(sizes > 8 * sizes.mean())[:_SAMPLED_ITEMS]
    sample = np.concatenate([large, np.setdiff1d(np.arange(0, len(items), stride), large, True)])
    weights = np.where(np.arange(len(sample)) < len(large), 1, stride)
    levels = _levels(view, sizes[sample], _TOLERANCES[:, None])
    costs = (
        ranges[batch_set.clusters[items[sample]], levels, 1]
        + batch_set.overheads[batch_set.batch_ids[items[sample]]]
    )
    totals = np.where(levels > 0, costs, _DOT_COST) @ weights
    # Past some point, a coarser picture saves little.
    choice = np.argmax(totals <= max(budget, 1.2 * totals.min()))
    return float(_TOLERANCES[choice]), totals[choice]


def _thinned(objects: Ints, sizes: Floats, share: float) -> Bools:
    """A share of the objects that holds from frame to frame. Those large on the screen stay."""
    chances = (objects * 40503 & 65535).astype(np.float32) / np.maximum(sizes, 1e-6) ** 2
    sample = np.sort(chances[:: len(chances) // (4 * _SAMPLED_ITEMS) + 1])
    return chances <= sample[int(share * len(sample))]


def _plan_with_lods(
    gpu_scene: GpuScene,
    ranges: Ints,
    view: View,
    items: Ints,
    sizes: Floats,
    tolerance: float,
    budget: float,
) -> FramePlan:
    batch_set, table, colors = gpu_scene.batch_set, gpu_scene.table, gpu_scene.field_colors
    levels = _levels(view, sizes, tolerance)
    small, others = np.flatnonzero(levels == 0), np.flatnonzero(levels)
    dots = table.rows.take(batch_set.objects[items[small]], axis=0)
    dots[:, 3, 0] = np.where(
        dots[:, 3, 0] < 0, batch_set.tints[batch_set.clusters[items[small]]], dots[:, 3, 0]
    )
    dots[:, 3, 3] = np.maximum(1.3 * sizes[small], 1)
    if len(small) and colors.legend and not colors.by_axis:
        dots[:, 3, 1] = colors.samples(batch_set)[batch_set.clusters[items[small]]]
    items = items[others]
    firsts, counts = ranges[batch_set.clusters[items], levels[others]].T
    if counts.sum() > 2 * budget:  # a tangle that no level simplifies
        counts = np.ceil(counts * (budget / counts.sum())).astype(np.int64)
    cost = counts.sum() + batch_set.overheads[batch_set.batch_ids[items]].sum() + _DOT_COST * len(dots)
    return FramePlan(gather_calls(batch_set, table, items, firsts, counts), int(cost), dots, tolerance)
