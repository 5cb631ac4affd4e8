"""A slower builder of better BVHs, for one that many rays will use. Each leaf is one given box.

A binary tree is built by the binned surface area heuristic (Wald 2007, "On fast Construction of SAH-based
Bounding Volume Hierarchies"). Dynamic programming then collapses it into the wide tree whose nodes have the
least area (Ylitie, Karras and Laine 2017, "Efficient Incoherent Ray Traversal on GPUs Through Compressed
Wide BVHs").
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.boxes import Box, half_area, no_box, outward_box, write_slot
from viewer.kernels.bvh.nodes import EMPTY, NODE, NODE_BYTES, WIDTH, Bvh
from viewer.kernels.bvh.splits import MAX_DEPTH, MAX_SPLIT_DEPTH
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.memory import address_of, aligned, flat_record, load, pointer, store
from viewer.kernels.records import Address, Int, Int32, Numbers, dtype_of, one_record
from viewer.kernels.simd.functions import bitmask, broadcast, maximum, minimum, shuffle, where
from viewer.kernels.simd.vec3 import vector_at
from viewer.kernels.workers import core_count, share

_BINS = 16
_SAMPLES = 1024
"""Of a branch's boxes, at most, that choose its plane."""
_SUBTREES_A_CORE, _SMALLEST_SUBTREE = 2, 1024
"""More subtrees share more evenly, and leave more of the top to one core."""
_CENTRE_SAMPLES = 101


class _Branch:
    """A node of the binary tree. All below it lie in one run of rows, which starts with its two halves."""

    box: Annotated[Numbers, np.float32, 8]
    costs: Annotated[Numbers, np.float32, WIDTH]  # the least area of nodes, if it may take 1, 2, ... slots
    start: Int32
    count: Int32
    lower_half: Int32
    depth: Int32


class _Build:
    bin_boxes: Annotated[Numbers, np.float32, (3, _BINS, 8)]
    bin_counts: Annotated[Numbers, np.int32, (3, _BINS)]
    upper_costs: Annotated[Numbers, np.float64, _BINS]
    waiting: Annotated[Numbers, np.int64, (2, WIDTH)]  # branches, and the slots that each may take
    unwritten: Annotated[Numbers, np.int64, (WIDTH * MAX_DEPTH, 2)]  # a stack of nodes, each with its level
    centre: Annotated[Numbers, np.float64, 4]
    corners: Address
    children: Address
    boxes: Address
    branches: Address
    nodes: Address
    roots: Address  # for each node, its branch
    levels: Int


_BRANCH, _BUILD = dtype_of(_Branch), dtype_of(_Build)


def build_sah_bvh(corners: NDArray[Any], children: NDArray[np.int32]) -> Bvh:
    """`corners` (2n, 3) are each box's low corner and then its high one, and `children` (n) its leaf.

    The order of `children` changes. A box that is empty is left out.
    """
    count, sample = len(children), corners[:: len(corners) // _CENTRE_SAMPLES + 1]
    sample = sample[np.isfinite(sample).all(axis=1)]
    x, y, z = np.median(sample, axis=0).tolist() if len(sample) else (0.0, 0.0, 0.0)
    arrays: dict[str, NDArray[Any]] = {
        "corners": np.ascontiguousarray(corners, np.float64),
        "children": children,
        "boxes": aligned(8 * count, np.float32),
        "branches": aligned(2 * count + 1, _BRANCH),
        "nodes": aligned(count + 1, NODE),  # Pages that stay unused cost no memory.
        "roots": np.empty(count + 1, np.int32),
    }
    build = one_record(
        _BUILD, centre=(x, y, z, 0), **{name: address_of(each) for name, each in arrays.items()}
    )
    branches, address = arrays["branches"], address_of(build)
    gather_boxes(address, count)
    # The top is split here, down to subtrees that the cores can share.
    largest, waiting, top, subtrees = (
        max(count // (_SUBTREES_A_CORE * core_count()), _SMALLEST_SUBTREE),
        [0],
        [],
        [],
    )
    while waiting:
        row = waiting.pop()
        below, boxes = branches[["lower_half", "count"]][row].item()
        split_branches(address, row, row + 1)
        top.append(row)
        if boxes > largest:
            waiting += below, below + 1
        elif boxes > 1:
            subtrees.append((below, below + 2 * boxes - 2))

    def work(numbers: Iterator[int]) -> None:
        own = build.copy()
        for number in numbers:
            split_branches(address_of(own), *subtrees[number])
            find_costs(address_of(own), *subtrees[number])

    share(len(subtrees), work)
    for row in reversed(top):
        find_costs(address, row, row + 1)
    used, depth = write_nodes(address), int(build["levels"][0])
    return Bvh(arrays["nodes"][:used], np.empty(0, np.int32), 0, (x, y, z), (WIDTH - 1) * depth + 1)


@standalone
def gather_boxes(address: Address, given: Int) -> None:
    """Round the boxes to float32, and make the root branch of them."""
    build = flat_record(address, _BUILD, 0)
    boxes, children = pointer(build.boxes, np.float32), pointer(build.children, np.int32)
    centre, count, whole = load(build.centre, 0, 4), 0, no_box()
    for row in range(given):
        low, high = vector_at(build.corners + 48 * row, 8), vector_at(build.corners + 48 * row + 24, 8)
        if bitmask(low <= high) == 15:
            box = outward_box(low - centre, high - centre)
            store(boxes, 8 * count, box)
            children[count], count, whole = children[row], count + 1, minimum(whole, box)
    _set_branch(flat_record(build.branches, _BRANCH, 0), whole, 0, count, 1, 0)


@standalone
def split_branches(address: Address, first: Int, end: Int) -> None:
    build = flat_record(address, _BUILD, 0)
    for row in range(first, end):
        branch = flat_record(build.branches, _BRANCH, row)
        if branch.count > 1:
            _split(build, branch)


@standalone
def find_costs(address: Address, first: Int, end: Int) -> None:
    """From the last row to the first, in units of the root's area."""
    build = flat_record(address, _BUILD, 0)
    scale = 1 / half_area(load(flat_record(build.branches, _BRANCH, 0).box, 0, 8))
    for row in range(end - 1, first - 1, -1):
        _find_costs(build, flat_record(build.branches, _BRANCH, row), scale)


@standalone
def write_nodes(address: Address) -> Int:
    """Depth first, as the branches lie in memory. Returns how many nodes there are, and notes the levels."""
    build = flat_record(address, _BUILD, 0)
    unwritten = build.unwritten
    pointer(build.roots, np.int32)[0], unwritten[0], unwritten[1], top = 0, 0, 1, 2
    used: Any = 1
    while top:
        top -= 2
        node, level, first_child = unwritten[top], unwritten[top + 1], used
        used, build.levels = _write_node(build, node, used), max(build.levels, level)
        for child in range(first_child, used):
            no_unrolling()
            unwritten[top], unwritten[top + 1], top = child, level + 1, top + 2
    return used


@inlined
def _set_branch(branch: _Branch, box: Box, start: Int, count: Int, lower_half: Int, depth: Int) -> None:
    store(branch.box, 0, box)
    branch.start, branch.count, branch.lower_half, branch.depth = start, count, lower_half, depth


@inlined
def _middles(box: Box) -> Box:
    """Twice the middle of a box, in its first three lanes."""
    return box - shuffle(box, box, "45670123")


@inlined
def _split(build: _Build, branch: _Branch) -> None:
    boxes, children = pointer(build.boxes, np.float32), pointer(build.children, np.int32)
    start, count = np.int64(branch.start), np.int64(branch.count)
    middle = start
    if count > 2 and branch.depth < MAX_SPLIT_DEPTH:
        axis, plane = _best_plane(build, start, count)
        for row in range(start, start + count):
            no_unrolling()
            box, child = load(boxes, 8 * row, 8), children[row]
            is_below = boxes[8 * row + axis] - boxes[8 * row + axis + 4] < plane
            # Swapping each time, and moving on only for some, needs no branch.
            store(boxes, 8 * row, load(boxes, 8 * middle, 8))
            store(boxes, 8 * middle, box)
            children[row], children[middle] = children[middle], child
            middle += is_below
    if middle == start or middle == start + count:
        middle = start + count // 2
    for half in range(2):
        first, end, box = where(half == 0, start, middle), where(half == 0, middle, start + count), no_box()
        for row in range(first, end):
            no_unrolling()
            box = minimum(box, load(boxes, 8 * row, 8))
        below = branch.lower_half + where(half == 0, 2, 2 * (middle - start))
        part = flat_record(build.branches, _BRANCH, branch.lower_half + half)
        _set_branch(part, box, first, end - first, below, branch.depth + 1)


@inlined
def _best_plane(build: _Build, start: Int, count: Int) -> tuple[int, float]:
    """The axis, and the value of `_middles` along it, that part some boxes at the least cost."""
    boxes, bins, least = pointer(build.boxes, np.float32), min(count, _BINS), no_box()
    stride = count // _SAMPLES + 1
    for sample in range(count // stride):
        no_unrolling()
        least = minimum(least, _middles(load(boxes, 8 * (start + sample * stride), 8)))
    step = (least + shuffle(least, least, "45670123")) * np.float32(-1 / bins)
    if count <= WIDTH:  # Halve the longest side: these are likely to share one wide node, however split.
        axis = where(step[0] >= max(step[1], step[2]), 0, where(step[1] >= step[2], 1, 2))
        return axis, least[axis] + step[axis] * (0.5 * bins)
    for place in range(3 * _BINS):
        store(build.bin_boxes, 8 * place, no_box())
        build.bin_counts[place] = 0
    for sample in range(count // stride):
        no_unrolling()
        box = load(boxes, 8 * (start + sample * stride), 8)
        places = maximum(minimum((_middles(box) - least) / step, bins - 1), 0.0)
        for axis in range(3):
            place = _BINS * axis + int(places[axis])
            store(build.bin_boxes, 8 * place, minimum(load(build.bin_boxes, 8 * place, 8), box))
            build.bin_counts[place] += 1
    best_cost, best = np.inf, 0
    for first in range(0, 3 * _BINS, _BINS):
        no_unrolling()
        box, held = no_box(), 0
        for place in range(first + bins - 1, first, -1):
            no_unrolling()
            box, held = minimum(box, load(build.bin_boxes, 8 * place, 8)), held + build.bin_counts[place]
            build.upper_costs[place - first] = half_area(box) * held
        box, held = no_box(), 0
        for place in range(first, first + bins - 1):
            no_unrolling()
            box, held = minimum(box, load(build.bin_boxes, 8 * place, 8)), held + build.bin_counts[place]
            cost = half_area(box) * held + build.upper_costs[place + 1 - first]  # NaN if a side is empty.
            best_cost, best = where(cost < best_cost, cost, best_cost), where(cost < best_cost, place, best)
    axis = best // _BINS
    return axis, least[axis] + step[axis] * (best % _BINS + 1)


@inlined
def _find_costs(build: _Build, branch: _Branch, scale: float) -> None:
    if branch.count <= 1:
        store(branch.costs, 0, broadcast(np.float32(0), 8))
        return
    lower = flat_record(build.branches, _BRANCH, branch.lower_half).costs
    upper, shared = load(flat_record(build.branches, _BRANCH, branch.lower_half + 1).costs, 0, 8), no_box()
    for slots in range(WIDTH - 1):
        upper = shuffle(upper, no_box(), "80123456")  # The upper half gets one slot less each time.
        shared = minimum(shared, upper + lower[slots])
    store(branch.costs, 0, minimum(shared, shared[WIDTH - 1] + half_area(load(branch.box, 0, 8)) * scale))


@inlined
def _write_node(build: _Build, node: Int, used: Int) -> Int:
    """Share a node's slots among the branches below its own. Returns how many nodes there are then."""
    roots, waiting, address = pointer(build.roots, np.int32), build.waiting, build.nodes + node * NODE_BYTES
    waiting[0], waiting[WIDTH], top, filled = roots[node], WIDTH, 1, 0
    while top:
        top -= 1
        row, slots = waiting[top], waiting[WIDTH + top]
        branch = flat_record(build.branches, _BRANCH, row)
        if branch.count > 1 and (slots == WIDTH or branch.costs[slots - 1] < branch.costs[0]):
            lower = flat_record(build.branches, _BRANCH, branch.lower_half).costs
            upper = flat_record(build.branches, _BRANCH, branch.lower_half + 1).costs
            best = 1
            for given in range(2, slots):
                no_unrolling()
                cost = lower[given - 1] + upper[slots - given - 1]
                best = where(cost < lower[best - 1] + upper[slots - best - 1], given, best)
            waiting[top], waiting[WIDTH + top] = branch.lower_half, best
            waiting[top + 1], waiting[WIDTH + top + 1], top = branch.lower_half + 1, slots - best, top + 2
        elif branch.count:
            child = used if branch.count > 1 else pointer(build.children, np.int32)[branch.start]
            write_slot(address, filled, load(branch.box, 0, 8), child)
            roots[used], used, filled = row, used + (branch.count > 1), filled + 1
    for slot in range(filled, WIDTH):
        no_unrolling()
        write_slot(address, slot, no_box(), EMPTY)
    return used
