"""Building a tree over a set of elements that is small enough to stay in the processor's cache.

The set is cut in two again and again, down to leaves. On the way back up, the slots of two halves
join, and become a node when they no longer fit in one.
"""

from typing import Any

import numpy as np

from viewer.kernels.boxes import choose_centre, element_box, no_box, write_slot
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.cuts import MAX_DEPTH, PART, cut_part, features_of, whole_part
from viewer.kernels.lane_functions import where
from viewer.kernels.lanes import minimum
from viewer.kernels.memory import load, pointer, prefetch, record, reserve, store
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import EMPTY, NODE_BYTES, WIDTH, leaf_of

NODE_BLOCK = 64
"""A thread takes nodes from the shared array this many at a time."""

JOB = np.dtype(
    [
        ("source", np.int64),  # an address
        ("start", np.int64),  # the job's run in `order`
        ("count", np.int64),
        ("dealt", np.int64),  # whether the run lists the elements; if not, they are all of the source's
        ("subtrees", np.int64),  # where the elements are subtrees' boxes: the address of their children
        ("root", np.int64),
        ("stack_size", np.int64),
    ]
)
_SLOT = np.dtype([("box", np.float32, 8), ("child", np.int64), ("stack_size", np.int64)])
_GROUP = np.dtype([("size", np.int64), ("depth", np.int64)])
_SCRATCH = ("boxes", "even", "odd", "rows", "parts", "slots", "groups")
_SHARED = ("nodes", "capacity", "taken", "order", "leaf_size")
BENCH = np.dtype([(name, np.int64) for name in (*_SCRATCH, *_SHARED, "next_node")])
"""What one thread builds with: addresses, but for `capacity`, `leaf_size` and `next_node`."""


def scratch_sizes(count: int) -> list[int]:
    """The bytes behind each of a bench's first fields, for jobs of up to `count` elements."""
    stacks = PART.itemsize, _SLOT.itemsize * WIDTH, _GROUP.itemsize
    return [32 * count] * 3 + [4 * count] + [size * (MAX_DEPTH + 2) for size in stacks]


@compiled
def build_subtrees(bench_address: int, jobs: int, first: int, last: int) -> None:
    bench = record(bench_address, BENCH, 0)
    for row in range(first, last):
        job = record(jobs, JOB, row)
        _build(bench, job, _gather_boxes(bench, job))


@inlined
def _gather_boxes(bench: Any, job: Any) -> int:
    source, order = record(job.source, SOURCE, 0), pointer(bench.order + 4 * job.start, np.int32)
    if not (job.dealt | job.subtrees):
        choose_centre(source)
    count = 0
    for position in range(job.count):
        row = position
        if job.dealt:
            row = order[position]
            prefetch(source.elements + 4 * source.corners * order[min(position + 32, job.count - 1)])
        box, usable = element_box(source, row)
        store(pointer(bench.boxes, np.float32), 8 * count, box)
        store(pointer(bench.even, np.float32), 8 * count, features_of(box, count))
        pointer(bench.rows, np.int32)[count] = row
        count += usable
    return count


@inlined
def _build(bench: Any, job: Any, count: int) -> None:
    whole_part(record(bench.parts, PART, 0), bench.even, count)
    leaf_size = 1 if job.subtrees else bench.leaf_size
    parts, slots, groups = int(count > 0), 0, 0
    while parts:
        part = record(bench.parts, PART, parts - 1)
        if part.end - part.start > leaf_size:
            cut_part(part, record(bench.parts, PART, parts), bench.even, bench.odd)
            parts += 1
            continue
        _make_leaf(bench, job, part, record(bench.slots, _SLOT, slots))
        parts, slots, size, depth = parts - 1, slots + 1, 1, part.depth
        # Two finished groups at one depth are the halves of one cut.
        while groups and record(bench.groups, _GROUP, groups - 1).depth == depth:
            groups, depth = groups - 1, depth - 1
            earlier = record(bench.groups, _GROUP, groups).size
            if earlier + size > WIDTH:
                if size >= WIDTH // 2:
                    slots, size = _make_node(bench, slots - size, size, slots), 1
                if earlier >= WIDTH // 2:
                    slots, earlier = _make_node(bench, slots - size - earlier, earlier, slots), 1
            size += earlier
        group = record(bench.groups, _GROUP, groups)
        group.size, group.depth, groups = size, depth, groups + 1
    _make_node(bench, 0, slots, slots)
    job.root, job.stack_size = record(bench.slots, _SLOT, 0).child, record(bench.slots, _SLOT, 0).stack_size


@inlined
def _make_leaf(bench: Any, job: Any, part: Any, slot: Any) -> None:
    features = pointer(where(part.depth & 1 == 0, bench.even, bench.odd), np.float32)
    box, row, last = no_box(), 0, part.end - 1
    for step in range(4):  # A fixed count, repeating the last element, is quicker than a loop's branch.
        position = min(part.start + step, last)
        number = np.int64(features[8 * position + 7])
        box = minimum(box, load(pointer(bench.boxes, np.float32), 8 * number, 8))
        row = pointer(bench.rows, np.int32)[number]
        if not job.subtrees:
            pointer(bench.order, np.int32)[job.start + position] = row
    store(slot.box, 0, box)
    slot.stack_size = 1
    slot.child = leaf_of(job.start + part.start, part.end - part.start)
    if job.subtrees:
        slot.child = pointer(job.subtrees, np.int32)[row]


@inlined
def _make_node(bench: Any, first: int, size: int, slots: int) -> int:
    """Replace `size` slots by one that holds their new node, and return how many slots are left."""
    if bench.next_node % NODE_BLOCK == 0:
        # Once the array is full, its last block takes the waste, and the caller tries again with more room.
        taken = reserve(pointer(bench.taken, np.int64), NODE_BLOCK)
        bench.next_node = min(taken, bench.capacity - NODE_BLOCK)
    node, box, stack_size = bench.nodes + bench.next_node * NODE_BYTES, no_box(), 1
    for lane in range(WIDTH):
        write_slot(node, lane, no_box(), EMPTY)
    for lane in range(size):
        slot = record(bench.slots, _SLOT, first + lane)
        write_slot(node, lane, load(slot.box, 0, 8), slot.child)
        box, stack_size = minimum(box, load(slot.box, 0, 8)), max(stack_size, slot.stack_size + size - 1)
    slot = record(bench.slots, _SLOT, first)
    store(slot.box, 0, box)
    slot.child, slot.stack_size = bench.next_node, stack_size
    bench.next_node += 1
    for row in range(first + size, slots):
        moved, slot = record(bench.slots, _SLOT, row), record(bench.slots, _SLOT, row - size + 1)
        store(slot.box, 0, load(moved.box, 0, 8))
        slot.child, slot.stack_size = moved.child, moved.stack_size
    return slots - size + 1
