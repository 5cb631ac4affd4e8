"""Items gathered into as few draw calls as will do, and calls cut into slices for pausing between."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from viewer.drawing.batching.batches import Batch, BatchSet
from viewer.drawing.batching.submeshes import Geometry
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges

Part: TypeAlias = range | Ints
"""Some elements: a range of them, or their rows of indices."""

SLICE_ELEMENTS = 1 << 15
"""For a software renderer. Smaller slices let a frame pause sooner, and cost more draw calls."""
_SHORT_RANGE = 512


class DrawCall(NamedTuple):
    batch: Batch
    coarse: bool
    mirrored: bool
    translucent: bool
    firsts: Ints
    counts: Ints
    objects: Ints
    """The instances. A merged batch does not need them."""

    @property
    def geometry(self) -> Geometry:
        return self.batch.coarse if self.coarse and self.batch.coarse else self.batch.geometry


class Slice(NamedTuple):
    call: DrawCall
    parts: list[Part]
    objects: Ints
    elements: int


def gather_calls(
    batch_set: BatchSet, table: InstanceTable, items: Ints, firsts: Ints, counts: Ints
) -> list[DrawCall]:
    """Within a call, items keep their order. `firsts` lie in the LODs; -1 means full detail."""
    if not len(items):
        return []
    batches, objects, coarse = batch_set.batch_ids[items], batch_set.objects[items], firsts >= 0
    firsts = np.where(coarse, firsts, batch_set.firsts[batch_set.clusters[items]])
    translucent = table.translucent[objects] | batch_set.translucent[batches]
    # Instances share a call if they draw the same range, and clusters if they have the same object.
    shared = np.where(batch_set.merged[batches], 0, np.where(batch_set.clustered[batches], objects, firsts))
    keys = (batches << 32 | shared) << 3 | coarse << 2 | table.mirrored[objects] << 1 | translucent
    order = np.argsort(keys, kind="stable")
    calls = []
    for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        batch, key = batch_set.batches[batches[group[0]]], int(keys[group[0]])
        spans, users = (group, group[:1]) if batch.merged or batch.spheres is not None else (group[:1], group)
        flags = bool(key & 4), bool(key & 2), bool(key & 1)
        calls.append(DrawCall(batch, *flags, firsts[spans], counts[spans], objects[users]))
    return calls


def ranges_of(call: DrawCall, longest: int) -> list[range]:
    """A call's ranges of elements, with neighbours joined."""
    firsts, counts = _joined(call)
    return [
        range(start, min(start + longest, end))
        for first, end in zip(firsts.tolist(), (firsts + counts).tolist(), strict=True)
        for start in range(first, end, longest)
    ]


def slices_of(call: DrawCall, size: int) -> Iterator[Slice]:
    """Each of about `size` elements."""
    every: list[Part]
    firsts, counts = _joined(call)
    if (
        len(firsts) > 8 and counts.mean() < _SHORT_RANGE
    ):  # gathering their indices is quicker than a call each
        indices = call.geometry.take(ranges(firsts, counts))
        every = [indices[start : start + size] for start in range(0, len(indices), size)]
    else:
        every = [*ranges_of(call, size)]
    parts, count = [], 0
    for part in every:
        parts.append(part)
        if (count := count + len(part)) >= size or part is every[-1]:
            step = max(size // count, 1)
            for start in range(0, len(call.objects), step):
                objects = call.objects[start : start + step]
                yield Slice(call, parts, objects, count * len(objects))
            parts, count = [], 0


def _joined(call: DrawCall) -> tuple[Ints, Ints]:
    firsts, counts = call.firsts, call.counts
    if len(firsts) == 1:
        return firsts, counts
    breaks = np.flatnonzero(np.append(True, firsts[1:] != (firsts + counts)[:-1]))
    return firsts[breaks], np.add.reduceat(counts, breaks)
