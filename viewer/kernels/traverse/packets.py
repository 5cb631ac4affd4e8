"""Packets: eight rays that run side by side, as a camera's do, and share one traversal.

A node is tested once for them all, by interval arithmetic on their origins and directions (Boulos, Wald and
Shirley 2006, "Geometric and Arithmetic Culling Methods for Entire Ray Packets"). Each ray is then tested
against the box of a leaf or an object, and from there on is treated as it would be alone.
"""

import numpy as np

from viewer.kernels.bvh.nodes import CHILDREN
from viewer.kernels.compiling import inlined
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.intersect.ray_box import rays_in_box
from viewer.kernels.memory import load, pointer, store
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import bitmask, broadcast, count_bits, maximum, shuffle
from viewer.kernels.simd.types import Float32x8
from viewer.kernels.traverse.ray_stack import stacks_of
from viewer.kernels.traverse.wavefront import (
    IN_TLAS,
    PACKET,
    PACKET_SIZE,
    RAY_BITS,
    TRAVERSAL_ROW,
    WHOLE_PACKET,
    Wavefront,
    enqueue_each,
)

FREE_ROUNDS, _ROUNDS_A_RAY = 48, 3
"""A packet's budget of steps, and what it earns for each ray in a leaf's box. Past it, its rays part."""


@inlined
def run_alike(wave: Wavefront, first: Int) -> bool:
    """Whether eight traversals run the same way along each axis."""
    differing = 0
    for axis in range(3):
        at = axis * TRAVERSAL_ROW + first
        differing |= bitmask(load(wave.near_plane, at, 8) != wave.near_plane[at])
    return differing == 0


@inlined
def begin_packet(wave: Wavefront, first: Int) -> None:
    """Make one traversal that enters no box later, and leaves none sooner, than any of these eight."""
    packet = first | PACKET
    for axis in range(3):
        rays, at = axis * TRAVERSAL_ROW + first, axis * TRAVERSAL_ROW + packet
        wave.near_plane[at], wave.far_plane[at] = wave.near_plane[rays], wave.far_plane[rays]
        sign = np.float32(1 if wave.near_reciprocal[rays] > 0 else -1)
        reciprocals = load(wave.near_reciprocal, rays, 8) * sign
        wave.near_origin[at] = sign * _greatest(load(wave.near_origin, rays, 8) * sign)
        wave.far_origin[at] = -sign * _greatest(load(wave.far_origin, rays, 8) * -sign)
        wave.near_reciprocal[at] = -sign * _greatest(-reciprocals)
        wave.far_reciprocal[at] = sign * _greatest(reciprocals)
    wave.box_t_max[packet] = _greatest(load(wave.box_t_max, first, 8))
    wave.nodes[packet], wave.child[packet], wave.top[packet] = wave.nodes[first], wave.child[first], 0


@inlined
def test_leaf_boxes(wave: Wavefront) -> None:
    """Note which rays of each packet at a leaf meet its box. A packet in which none does resumes."""
    kept, resuming = 0, wave.resuming.count
    for place in range(wave.at_leaf.count):
        no_unrolling()
        traversal, active, is_met = np.int64(wave.at_leaf.items[place]), 0, True
        if traversal & PACKET:
            word = wave.nodes[traversal] + 4 * ~wave.child[traversal]
            wave.child[traversal] = pointer(word, np.int32)[0]
            active = rays_in_box(wave, traversal - PACKET, word - 4 * CHILDREN)
            wave.last_round[traversal & RAY_BITS] += _ROUNDS_A_RAY * count_bits(active)
            is_met = active != 0
        wave.at_leaf.items[kept], wave.resuming.items[resuming + place - kept] = (
            traversal | active << 16,
            traversal,
        )
        kept += is_met
    wave.resuming.count, wave.at_leaf.count = resuming + wave.at_leaf.count - kept, kept


@inlined
def review_packets(wave: Wavefront, has_tlas: bool) -> None:
    """Before they resume: take in their rays' hits, and part those that have spent their budget."""
    for place in range(wave.resuming.count):
        packet = np.int64(wave.resuming.items[place])
        if not packet & PACKET:
            continue
        first = packet & ~PACKET
        wave.box_t_max[packet] = _greatest(load(wave.box_t_max, first, 8))
        if wave.round > wave.last_round[packet & RAY_BITS]:
            hand_stack_to_rays(wave, packet)
            if has_tlas and not packet & IN_TLAS:
                hand_stack_to_rays(wave, packet | IN_TLAS)
            wave.resuming.items[place] = first
            enqueue_each(wave.resuming, first, WHOLE_PACKET - 1)
            wave.packets_given_up += 1


@inlined
def hand_stack_to_rays(wave: Wavefront, packet: Int) -> None:
    """Let a packet's rays go on alone from where it is. Its distances are lower bounds on theirs."""
    (children, keys, step), top = stacks_of(wave), wave.top[packet]
    first = packet - PACKET
    store(wave.top, first, broadcast(top, 8))
    for row in range(top):
        no_unrolling()
        child, key = children[packet * step + row], keys[packet * step + row]
        child = child if child >= 0 else pointer(wave.nodes[packet], np.int32)[~child]
        for at in range(first * step + row, (first + PACKET_SIZE) * step, step):
            no_unrolling()
            children[at], keys[at] = child, key


@inlined
def _greatest(values: Float32x8) -> float:
    half = maximum(shuffle(values, values, "0123"), shuffle(values, values, "4567"))
    half = maximum(half, shuffle(half, half, "2301"))
    return maximum(half, shuffle(half, half, "1032"))[0]
