"""Items gathered into as few draw calls as will do."""

from typing import NamedTuple

import numpy as np

from viewer.drawing.layout import Layout, Pool
from viewer.drawing.placements import Placements
from viewer.geometry.arrays import Ints


class Call(NamedTuple):
    pool: Pool
    coarse: bool
    mirrored: bool
    translucent: bool
    firsts: Ints
    counts: Ints
    objects: Ints
    """The instances. A merged pool does not need them."""


def gather_calls(layout: Layout, table: Placements, items: Ints, firsts: Ints, counts: Ints) -> list[Call]:
    """Within a call, items keep their order. `firsts` lie in the stand-ins; -1 means full detail."""
    if not len(items):
        return []
    pools, objects, coarse = layout.pool_ids[items], layout.objects[items], firsts >= 0
    firsts = np.where(coarse, firsts, layout.firsts[layout.runs[items]])
    translucent = table.translucent[objects] | layout.translucent[pools]
    # Instances share a call if they draw the same range; the parts of a piece, if they have the same object.
    shared = np.where(layout.merged[pools], 0, np.where(layout.parted[pools], objects, firsts))
    keys = (pools << 32 | shared) << 3 | coarse << 2 | table.mirrored[objects] << 1 | translucent
    order = np.argsort(keys, kind="stable")
    calls = []
    for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        pool, key = layout.pools[pools[group[0]]], int(keys[group[0]])
        ranges, users = (group, group[:1]) if pool.merged or pool.spheres is not None else (group[:1], group)
        flags = bool(key & 4), bool(key & 2), bool(key & 1)
        calls.append(Call(pool, *flags, firsts[ranges], counts[ranges], objects[users]))
    return calls
