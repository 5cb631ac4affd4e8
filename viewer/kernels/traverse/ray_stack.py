"""The stacks of ordered depth-first traversals, nearest box first. They serve the TLAS and each BLAS.

An entry is a word in each of two arrays: a child, and the distance at which the traversal enters its box. A
packet must find a leaf's box again, so in place of a leaf it holds the complement of that word's place.
"""

import numpy as np

from viewer.kernels.bvh.nodes import CHILDREN, EMPTY, NODE_BYTES, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.intersect.ray_box import intersect_boxes
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Int, Numbers
from viewer.kernels.simd.compaction import set_bits
from viewer.kernels.simd.functions import (
    bitmask,
    broadcast,
    count_bits,
    make_vector,
    permute,
    reinterpret,
    where,
)
from viewer.kernels.simd.sorting import descending_halves
from viewer.kernels.traverse.wavefront import AHEAD, PACKET, Wavefront, enqueue_each, prefetch_all

_NODE_WORDS = NODE_BYTES // 4


@inlined
def test_nodes(wave: Wavefront) -> None:
    """For each traversal at a node, note where it enters each of the boxes."""
    count = wave.at_node.count
    wave.nodes_tested += count
    for place in range(count):
        no_unrolling()
        prefetch_all(wave.node_addresses[place + AHEAD], NODE_BYTES)
        entry, met = intersect_boxes(wave, np.int64(wave.at_node.items[place]), wave.node_addresses[place])
        # The lowest three bits carry the slot through the sort.
        keys = entry & ~7 | make_vector((np.int32(0), 1, 2, 3, 4, 5, 6, 7))
        store(wave.keys, WIDTH * place, where(met, keys, -1))


@inlined
def push_children(wave: Wavefront) -> None:
    """Push the children whose boxes were met, with the nearest on top."""
    count = wave.at_node.count
    for pair in range(count + 1 >> 1):
        no_unrolling()
        store(wave.keys, 16 * pair, descending_halves(load(wave.keys, 16 * pair, 16)))
    stack_children, stack_keys, stack_step = stacks_of(wave)
    for place in range(count):
        no_unrolling()
        traversal = wave.at_node.items[place]
        keys, top, node = load(wave.keys, WIDTH * place, 8), wave.top[traversal], wave.node_addresses[place]
        children = permute(load(pointer(node, np.int32), CHILDREN, 8), keys & 7)
        if traversal & PACKET:
            children = where(
                children < 0, ~(wave.child[traversal] * _NODE_WORDS + CHILDREN) - (keys & 7), children
            )
        store(stack_children, traversal * stack_step + top, children)
        store(stack_keys, traversal * stack_step + top, keys)
        wave.top[traversal] = top + count_bits(bitmask(keys >= 0))


@inlined
def drop_farther(wave: Wavefront, has_tlas: bool) -> None:
    """For each traversal that resumes, forget the boxes that begin beyond its t_max."""
    stack_children, stack_keys, stack_step = stacks_of(wave)
    count, going = wave.resuming.count, wave.at_node.count
    for place in range(count):
        wave.at_node.items[going] = traversal = wave.resuming.items[place]
        farthest = reinterpret(load(wave.box_t_max, traversal, 1), np.int32)[0] | 7
        left, kept = int(wave.top[traversal]), 0
        row = bottom = traversal * stack_step
        while True:
            no_unrolling()
            children, keys = load(stack_children, row, 8), load(stack_keys, row, 8)
            near_enough = bitmask(keys <= farthest) & (1 << min(left, 8)) - 1
            store(stack_children, bottom + kept, permute(children, set_bits(near_enough)))
            store(stack_keys, bottom + kept, permute(keys, set_bits(near_enough)))
            kept, row, left = kept + count_bits(near_enough), row + 8, left - 8
            if left <= 0:
                break
        wave.top[traversal] = kept
        going += has_tlas | (kept > 0)
    wave.at_node.count, wave.resuming.count = going, 0


@inlined
def pop_all(wave: Wavefront) -> None:
    """Take each of `at_node` to its next child, and queue it by what that is."""
    stack_children, _, stack_step = stacks_of(wave)
    at_node = at_leaf = 0
    count = wave.at_node.count
    for place in range(count):
        no_unrolling()
        traversal = wave.at_node.items[place]
        wave.top[traversal] = top = wave.top[traversal] - 1
        wave.child[traversal] = child = stack_children[traversal * stack_step + top] | top >> 63
        # Writing to every queue, and lengthening only one, needs no branch.
        wave.at_node.items[at_node] = wave.at_leaf.items[at_leaf] = traversal
        wave.node_addresses[at_node] = wave.nodes[traversal] + child * NODE_BYTES
        wave.at_end.items[place - at_node - at_leaf] = traversal
        at_node, at_leaf = at_node + (child >= 0), at_leaf + (child < EMPTY)
    wave.at_node.count, wave.at_leaf.count, wave.at_end.count = at_node, at_leaf, count - at_node - at_leaf
    for place in range(min(at_node, AHEAD)):
        no_unrolling()
        prefetch_all(wave.node_addresses[place], NODE_BYTES)


@inlined
def begin_each(wave: Wavefront, first: Int, mask: Int) -> None:
    """Queue `first` plus the position of each of the mask's bits for their root, which is their `child`."""
    root = wave.nodes[first] + wave.child[first] * NODE_BYTES
    store(wave.node_addresses, wave.at_node.count, broadcast(root, 8))
    enqueue_each(wave.at_node, first, mask)


@inlined
def stacks_of(wave: Wavefront) -> tuple[Numbers, Numbers, Int]:
    """All children, all keys, and how far apart the traversals' stacks begin in each."""
    return pointer(wave.stack_children, np.int32), pointer(wave.stack_keys, np.int32), wave.stack_step
