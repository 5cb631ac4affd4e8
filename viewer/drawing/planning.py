"""What to draw in one frame: the items in view, as fine as a budget allows, gathered into calls."""

from typing import NamedTuple

import numpy as np

from viewer.drawing.layout import Layout, Pool
from viewer.drawing.placements import Placements
from viewer.drawing.stand_ins import FINEST
from viewer.drawing.view import View
from viewer.geometry.arrays import Bools, Floats, Ints

_CALL_COST = 400
"""As many triangles as take the time of one draw call."""
_SAMPLED_ITEMS = 512
_TOLERANCES = 2 ** np.arange(-1, 7.1, 0.25, dtype=np.float32)
_WIDEST_DOT = 12


class Call(NamedTuple):
    pool: Pool
    coarse: bool
    mirrored: bool
    translucent: bool
    firsts: Ints
    counts: Ints
    objects: Ints
    """The instances. A merged pool does not need them."""


class Plan(NamedTuple):
    calls: list[Call]
    cost: int
    """In elements."""
    dots: Floats | None = None
    """Table rows of the objects drawn as one dot, each with its colour and size filled in."""
    tolerance: float = 0.0
    """How many pixels wide the detail is that a stand-in leaves out."""


def plan_frame(
    layout: Layout, table: Placements, view: View, budget: float | None = None, only: Bools | None = None
) -> Plan:
    """With no budget, or no stand-ins, the plan is at full detail. `only` chooses among the objects."""
    frame = table.origin, table.length
    wanted = table.drawn if only is None else table.drawn & only
    seen = (wanted & view.sees(table.centres, table.radii, *frame))[layout.objects]
    scales = np.empty(0)
    if len(layout.parts):
        owners, spheres = layout.objects[layout.parts], layout.part_spheres.astype(np.float32)
        centres = (
            np.einsum("nij,nj->in", table.rows[owners, :3, :3], spheres[:, :3]) + table.centres[:, owners]
        )
        seen[layout.parts] &= view.sees(centres, spheres[:, 3] * table.radii[owners], *frame)
        scales = view.pixels_per_length(centres, *frame) * table.radii[owners]
    items = np.flatnonzero(seen)
    runs = layout.runs[items]
    firsts, counts = layout.firsts[runs], layout.counts[runs]
    cost = int(counts.sum())
    if budget is None or layout.ranges is None or cost <= budget:
        return Plan(_calls(layout, table, items, np.zeros(len(items), bool), firsts, counts), cost)

    radii = (view.pixels_per_length(table.centres, *frame) * table.radii)[layout.objects]
    # The parts of a piece differ in level only from close by, as cracks show between levels.
    radii[layout.parts] = np.where(radii[layout.parts] > view.size[1], scales, radii[layout.parts])
    return _stand_in(layout, layout.ranges, table, items, radii[items], budget)


def _levels(radii: Floats, tolerances: Floats) -> Ints:
    levels = np.clip(np.frexp(radii * (2 / tolerances))[1], 0, FINEST + 1)
    return np.where(radii > _WIDEST_DOT, np.maximum(levels, 2), np.where(levels < 2, 0, levels))


def _stand_in(
    layout: Layout, ranges: Ints, table: Placements, items: Ints, radii: Floats, budget: float
) -> Plan:
    # The cost at each tolerance, from the largest items and a sample of the others.
    stride = len(items) // _SAMPLED_ITEMS + 1
    large = np.flatnonzero(radii > 8 * radii.mean())[:_SAMPLED_ITEMS]
    sample = np.concatenate([large, np.setdiff1d(np.arange(0, len(items), stride), large)])
    weights = np.where(np.arange(len(sample)) < len(large), 1, stride)
    pools = layout.pool_ids[items[sample]]
    shares = np.where(layout.merged, 0, _CALL_COST) / np.bincount(layout.pool_ids)
    levels = _levels(radii[sample], _TOLERANCES[:, None])
    costs = np.where(levels > 0, ranges[layout.runs[items[sample]], levels, 1] + shares[pools], 1.5) @ weights
    # Past some point, a coarser picture saves little.
    choice = int(np.argmax(costs <= max(budget, 1.2 * costs.min())))
    if costs[choice] > 1.2 * budget:
        # Still too much: keep a steady share of the items, the larger on the screen the likelier.
        chances = (layout.objects[items] * 40503 & 65535) / np.maximum(radii, 1e-6) ** 2
        limit = np.quantile(chances[::stride], budget / costs[choice])
        kept = np.flatnonzero(chances <= limit)
        items, radii = items[kept], radii[kept]

    levels = _levels(radii, _TOLERANCES[choice])
    small = np.flatnonzero(levels == 0)
    dots = table.rows.take(layout.objects[items[small]], axis=0)
    dots[:, 3, 0] = np.where(dots[:, 3, 0] < 0, layout.tints[layout.runs[items[small]]], dots[:, 3, 0])
    dots[:, 3, 3] = np.maximum(1.3 * radii[small], 1)
    items, levels = items[levels > 0], levels[levels > 0]
    runs = layout.runs[items]
    firsts, counts = ranges[runs, levels].T
    if counts.sum() > 2 * budget:  # a tangle that no level simplifies
        counts = np.ceil(counts * (budget / counts.sum())).astype(np.int64)
    calls = _calls(
        layout, table, items, firsts >= 0, np.where(firsts < 0, layout.firsts[runs], firsts), counts
    )
    return Plan(calls, int(counts.sum()) + len(dots), dots, float(_TOLERANCES[choice]))


def _calls(
    layout: Layout, table: Placements, items: Ints, coarse: Bools, firsts: Ints, counts: Ints
) -> list[Call]:
    if not len(items):
        return []
    pools, objects = layout.pool_ids[items], layout.objects[items]
    translucent = table.translucent[objects] | layout.translucent[pools]
    # Instances share a call if they draw the same range; the parts of a piece, if they have the same object.
    parted = np.array([pool.spheres is not None for pool in layout.pools])[pools]
    shared = np.where(layout.merged[pools], 0, np.where(parted, objects, firsts))
    keys = (pools << 32 | shared) << 3 | coarse << 2 | table.mirrored[objects] << 1 | translucent
    order = np.argsort(keys, kind="stable")
    calls = []
    for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        lead = group[0]
        pool, key = layout.pools[pools[lead]], int(keys[lead])
        ranges, users = (group, group[:1]) if pool.merged or parted[lead] else (group[:1], group)
        flags = bool(key & 4), bool(key & 2), bool(key & 1)
        calls.append(Call(pool, *flags, firsts[ranges], counts[ranges], objects[users]))
    return calls
