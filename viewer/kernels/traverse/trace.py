"""Both phases for a batch of rays, in one call. A single ray is a batch of one.

It is a wavefront traversal (after Laine, Karras and Aila 2013) with software prefetching. Many rays are in
flight, and in each round they are queued by their next step, which is then done for a whole queue. So the
processor meets few hard-to-guess branches, and has the memory for a step on its way while it does others.
"""

from viewer.kernels.bvh.nodes import EMPTY, WIDTH
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.control_flow import call_kernel
from viewer.kernels.memory import flat_record, record
from viewer.kernels.records import Address
from viewer.kernels.tlas.layout import TLAS, Tlas
from viewer.kernels.traverse.broad_phase import enter_objects, sort_by_level
from viewer.kernels.traverse.narrow_phase import (
    find_all_triangles,
    pair_rays_with_leaves,
    precompute_lines,
    test_leaves,
    test_spheres,
)
from viewer.kernels.traverse.packets import review_packets, test_leaf_boxes
from viewer.kernels.traverse.ray_input import start_rays
from viewer.kernels.traverse.ray_stack import drop_farther, pop_all, push_children, test_nodes
from viewer.kernels.traverse.rays import RAY_BATCH, RayBatch
from viewer.kernels.traverse.wavefront import (
    IN_FLIGHT,
    WAVEFRONT,
    Wavefront,
)

_NODE_SAVING, _LEAF_SAVING, _PAIR_SAVING, _OBJECT_SAVING = 3, 15, 10, 60
"""Roughly the nanoseconds that a single-level BVH would save on each step."""
_ALONE = 3
"""How many times as long a step takes for a lone ray, which has no others to hide its latency."""
_PAUSE = 16 * IN_FLIGHT
"""Rays that go alone after most packets have parted. More waste less, and miss more coherent runs."""


@standalone
def trace(hit_filter: Address, batch_address: Address) -> None:
    """`hit_filter` is the kernel that takes each round's candidates. It is compiled apart."""
    batch = record(batch_address, RAY_BATCH, 0)
    tlas, wave = record(batch.tlas, TLAS, 0), flat_record(batch.wavefront, WAVEFRONT, 0)
    batch.found = batch.bad_rays = batch.spheres_tested = batch.triangles_tested = wave.nodes_tested = 0
    next_packets = wave.avoidable_time = 0
    for first_row in range(0, batch.count, IN_FLIGHT):
        count = min(batch.count - first_row, IN_FLIGHT)
        wave.first_row, wave.packets_allowed = first_row, first_row >= next_packets
        wave.round = wave.packets_begun = wave.packets_given_up = 0
        start_rays(batch, wave, count, tlas.first_child)
        if tlas.oriented_boxes:
            precompute_lines(tlas, wave, count)
        if tlas.first_child == EMPTY:
            wave.at_object.count = 0
        while wave.at_object.count | wave.at_node.count | wave.at_leaf.count | wave.at_end.count:
            _test_all(batch, tlas, wave)
            if wave.candidate_count:
                call_kernel(hit_filter, batch_address)
            _move_on(wave, tlas.first_child >= 0)
        if 2 * wave.packets_given_up > wave.packets_begun:
            next_packets = first_row + _PAUSE
    batch.boxes_tested = WIDTH * wave.nodes_tested
    # Threads may lose each other's sums, which only a choice between two equal answers rests on.
    tlas.avoidable_time += wave.avoidable_time * (_ALONE if batch.count == 1 else 1)
    tlas.rays_traced += batch.count


@inlined
def _test_all(batch: RayBatch, tlas: Tlas, wave: Wavefront) -> None:
    """The first half of a round: each traversal is tested against what it has come to."""
    if wave.packets_begun:
        test_leaf_boxes(wave)
    if tlas.first_child >= 0 and wave.round:
        sort_by_level(tlas, wave)
        wave.avoidable_time += _OBJECT_SAVING * wave.at_object.count
    wave.avoidable_time += _NODE_SAVING * wave.at_node.count + _LEAF_SAVING * wave.at_leaf.count
    if wave.at_object.count:
        enter_objects(batch, tlas, wave)
        test_spheres(tlas, wave)
    # A leaf needs three reads in turn: of its triangles' numbers, their vertices' numbers, and those
    # vertices. The nodes' steps fill the waits between them.
    batch.triangles_tested += pair_rays_with_leaves(tlas, wave)
    wave.avoidable_time += _PAIR_SAVING * wave.pairs.count
    test_nodes(wave)
    if not tlas.leaves:
        find_all_triangles(wave)
    push_children(wave)
    if wave.at_leaf.count:
        test_leaves(tlas, wave)


@inlined
def _move_on(wave: Wavefront, has_tlas: bool) -> None:
    if wave.resuming.count:
        if wave.packets_begun:
            review_packets(wave, has_tlas)
        drop_farther(wave, has_tlas)
    pop_all(wave)
    wave.round += 1
