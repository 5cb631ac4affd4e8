"""Building a BVH top-down over a set of elements that is small enough to stay in the processor's cache.

The set is split in two again and again, down to leaves. On the way back up the binary tree is collapsed into
a wide one: the slots of two halves join, and become a node when they no longer fit in one.
"""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.boxes import choose_centre, element_box, no_box, write_slot
from viewer.kernels.bvh.nodes import EMPTY, NODE_BYTES, WIDTH, leaf_of
from viewer.kernels.bvh.splits import MAX_DEPTH, SPAN, Span, features_of, split_span, whole_span
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.memory import load, pointer, prefetch, record, reserve, store
from viewer.kernels.records import Address, Int, Numbers, dtype_of
from viewer.kernels.simd.functions import minimum, where

NODE_BLOCK = 64
"""A thread takes nodes from the shared array this many at a time. More spare atomics, and waste nodes."""


class SubtreeJob:
    blas: Address
    start: Int  # the job's run in `order`
    count: Int
    partitioned: Int  # whether the run lists the elements; if not, they are all of the BLAS's
    subtrees: Address  # where the elements are subtrees' boxes: their children
    root: Int
    stack_size: Int


class _Slot:
    box: Annotated[Numbers, np.float32, 8]
    child: Int
    stack_size: Int


class _Group:
    size: Int
    depth: Int


class BuildScratch:
    """What one thread builds with: its own arrays, and then those that all threads share."""

    boxes: Address
    even: Address
    odd: Address
    rows: Address
    spans: Address
    slots: Address
    groups: Address
    nodes: Address
    capacity: Int
    taken: Address
    order: Address
    leaf_size: Int
    next_node: Int


JOB, _SLOT, _GROUP, BUILD_SCRATCH = map(dtype_of, (SubtreeJob, _Slot, _Group, BuildScratch))


def scratch_sizes(count: Int) -> dict[str, int]:
    """The bytes of a thread's own arrays, for jobs of up to `count` elements."""
    stacks = {"spans": SPAN.itemsize, "slots": _SLOT.itemsize * WIDTH, "groups": _GROUP.itemsize}
    of_elements = dict.fromkeys(("boxes", "even", "odd"), 32 * count) | {"rows": 4 * count}
    return of_elements | {name: size * (MAX_DEPTH + 2) for name, size in stacks.items()}


@standalone
def build_subtrees(scratch_address: Address, jobs: Address, first: int, last: int) -> None:
    scratch = record(scratch_address, BUILD_SCRATCH, 0)
    for row in range(first, last):
        job = record(jobs, JOB, row)
        _build(scratch, job, _gather_boxes(scratch, job))


@inlined
def _gather_boxes(scratch: BuildScratch, job: SubtreeJob) -> int:
    blas, order = record(job.blas, BLAS, 0), pointer(scratch.order + 4 * job.start, np.int32)
    if not (job.partitioned | job.subtrees):
        choose_centre(blas)
    count = 0
    for position in range(job.count):
        row = position
        if job.partitioned:
            row = order[position]
            prefetch(blas.elements + 4 * blas.corners * order[min(position + 32, job.count - 1)])
        box, usable = element_box(blas, row)
        store(pointer(scratch.boxes, np.float32), 8 * count, box)
        store(pointer(scratch.even, np.float32), 8 * count, features_of(box, count))
        pointer(scratch.rows, np.int32)[count] = row
        count += usable
    return count


@inlined
def _build(scratch: BuildScratch, job: SubtreeJob, count: Int) -> None:
    whole_span(record(scratch.spans, SPAN, 0), scratch.even, count)
    leaf_size = 1 if job.subtrees else scratch.leaf_size
    spans, slots, groups = int(count > 0), 0, 0
    while spans:
        span = record(scratch.spans, SPAN, spans - 1)
        if span.end - span.start > leaf_size:
            split_span(span, record(scratch.spans, SPAN, spans), scratch.even, scratch.odd)
            spans += 1
            continue
        _make_leaf(scratch, job, span, record(scratch.slots, _SLOT, slots))
        spans, slots, size, depth = spans - 1, slots + 1, 1, span.depth
        # Two finished groups at one depth are the halves of one split.
        while groups and record(scratch.groups, _GROUP, groups - 1).depth == depth:
            groups, depth = groups - 1, depth - 1
            earlier = record(scratch.groups, _GROUP, groups).size
            if earlier + size > WIDTH:
                if size >= WIDTH // 2:
                    slots, size = _make_node(scratch, slots - size, size, slots), 1
                if earlier >= WIDTH // 2:
                    slots, earlier = _make_node(scratch, slots - size - earlier, earlier, slots), 1
            size += earlier
        group = record(scratch.groups, _GROUP, groups)
        group.size, group.depth, groups = size, depth, groups + 1
    _make_node(scratch, 0, slots, slots)
    job.root, job.stack_size = (
        record(scratch.slots, _SLOT, 0).child,
        record(scratch.slots, _SLOT, 0).stack_size,
    )


@inlined
def _make_leaf(scratch: BuildScratch, job: SubtreeJob, span: Span, slot: _Slot) -> None:
    features = pointer(where(span.depth & 1 == 0, scratch.even, scratch.odd), np.float32)
    box, row, last = no_box(), 0, span.end - 1
    for step in range(4):  # A fixed count, repeating the last element, is quicker than a loop's branch.
        position = min(span.start + step, last)
        number = np.int64(features[8 * position + 7])
        box = minimum(box, load(pointer(scratch.boxes, np.float32), 8 * number, 8))
        row = pointer(scratch.rows, np.int32)[number]
        if not job.subtrees:
            pointer(scratch.order, np.int32)[job.start + position] = row
    store(slot.box, 0, box)
    slot.stack_size = 1
    slot.child = leaf_of(job.start + span.start, span.end - span.start)
    if job.subtrees:
        slot.child = pointer(job.subtrees, np.int32)[row]


@inlined
def _make_node(scratch: BuildScratch, first: int, size: int, slots: int) -> int:
    """Replace `size` slots by one that holds their new node, and return how many slots are left."""
    if scratch.next_node % NODE_BLOCK == 0:
        # Once the array is full, its last block takes the waste, and the caller tries again with more room.
        taken = reserve(pointer(scratch.taken, np.int64), NODE_BLOCK)
        scratch.next_node = min(taken, scratch.capacity - NODE_BLOCK)
    node, box, stack_size = scratch.nodes + scratch.next_node * NODE_BYTES, no_box(), 1
    for lane in range(WIDTH):
        write_slot(node, lane, no_box(), EMPTY)
    for lane in range(size):
        slot = record(scratch.slots, _SLOT, first + lane)
        write_slot(node, lane, load(slot.box, 0, 8), slot.child)
        box, stack_size = minimum(box, load(slot.box, 0, 8)), max(stack_size, slot.stack_size + size - 1)
    slot = record(scratch.slots, _SLOT, first)
    store(slot.box, 0, box)
    slot.child, slot.stack_size = scratch.next_node, stack_size
    scratch.next_node += 1
    for row in range(first + size, slots):
        moved, slot = record(scratch.slots, _SLOT, row), record(scratch.slots, _SLOT, row - size + 1)
        store(slot.box, 0, load(moved.box, 0, 8))
        slot.child, slot.stack_size = moved.child, moved.stack_size
    return slots - size + 1
