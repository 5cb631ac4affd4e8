"""The rays in flight, as a structure of arrays, and the queues in which they wait for their next step.

A traversal is one walk through one BVH. It is numbered by its ray, with two flags: IN_TLAS, and PACKET where
that ray and the next seven walk together. Code that takes `lanes` serves both a packet and a ray alone.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.kernels.bvh.leaves import LEAF
from viewer.kernels.bvh.nodes import LEAF_SIZE, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import CACHE_LINE, address_of, aligned, load, prefetch, store
from viewer.kernels.records import Address, Int, Numbers, dtype_of
from viewer.kernels.simd.compaction import set_bits
from viewer.kernels.simd.functions import absolute, count_bits, make_vector
from viewer.kernels.simd.types import PerRay, Simd, Vec3, Vec3PerRay

IN_FLIGHT = 256
"""More rays make longer queues, which hide more latency, until their state no longer fits the cache."""
PACKET_SIZE, WHOLE_PACKET = 8, 255
RAY_BITS, PACKET, IN_TLAS = IN_FLIGHT - 1, IN_FLIGHT, 2 * IN_FLIGHT
TRAVERSALS = 4 * IN_FLIGHT
NO_HIT = 2**63 - 1
"""`Wavefront.best` before the first hit."""

# Rows are longer than needed: a power of two would put them all in the same sets of the cache.
RAY_ROW, TRAVERSAL_ROW = IN_FLIGHT + 16, TRAVERSALS + IN_FLIGHT + 16
AHEAD = 16
"""How many places ahead in a queue memory is prefetched."""
_Float64PerRay: TypeAlias = Annotated[Numbers, np.float64, RAY_ROW]
_Int64PerRay: TypeAlias = Annotated[Numbers, np.int64, RAY_ROW]
_Slabs: TypeAlias = Annotated[Numbers, np.float32, (3, TRAVERSAL_ROW)]


class Queue:
    """Traversals or rays. Some queues have a second number in the upper 16 bits of each item."""

    items: Annotated[Numbers, np.int32, IN_FLIGHT + 14]
    count: Int


class Crossings:
    """Where one ray's line crosses the triangles of one leaf."""

    barycentrics: Annotated[Numbers, np.float64, (3, LEAF_SIZE)]
    depths: Annotated[Numbers, np.float64, (3, LEAF_SIZE)]
    lanes: Int  # a bit for each triangle that is crossed
    ray: Int
    leaf: Address
    spare: Int  # keeps the vectors aligned


class Candidate:
    """A crossing that has yet to pass the hit filter."""

    distance: float
    u: float  # on a sphere, these three are the point in its own coordinates
    v: float
    w: float
    ray: Int
    object_id: Int
    triangle: Int  # -1 on a sphere
    front: Int


class Wavefront:
    # Each ray in the world.
    origin: Annotated[Numbers, np.float64, (3, RAY_ROW)]
    direction: Annotated[Numbers, np.float64, (3, RAY_ROW)]
    length: _Float64PerRay  # of the direction
    t_min: _Float64PerRay
    t_max: _Float64PerRay  # falls to the nearest hit so far, or for DRAWN to just behind it
    best: _Int64PerRay  # that hit's object and triangle, as one number that orders ties
    # Each ray in an object, as the triangle test takes it.
    object_id: _Int64PerRay  # in a single-level BVH, the `frame` of its last leaf
    blas: _Int64PerRay
    origin_x: _Float64PerRay
    origin_y: _Float64PerRay
    origin_z: _Float64PerRay
    shear_x: _Float64PerRay
    shear_y: _Float64PerRay
    distance_per_z: _Float64PerRay
    z_axis: Annotated[Numbers, np.int32, RAY_ROW]
    # Each ray, as the test of oriented boxes takes it.
    line: Annotated[Numbers, np.float32, (RAY_ROW, 8)]
    line_start: _Float64PerRay
    # Each traversal, as the slab test takes it.
    near_plane: Annotated[Numbers, np.int32, (3, TRAVERSAL_ROW)]  # where it starts among a node's floats
    far_plane: Annotated[Numbers, np.int32, (3, TRAVERSAL_ROW)]
    near_origin: _Slabs
    far_origin: _Slabs
    near_reciprocal: _Slabs
    far_reciprocal: _Slabs
    box_t_max: Annotated[Numbers, np.float32, TRAVERSAL_ROW]
    # A distance t in the world is (t - box_start) * box_rate in the slab test.
    box_start: Annotated[Numbers, np.float64, TRAVERSAL_ROW]
    box_rate: Annotated[Numbers, np.float64, TRAVERSAL_ROW]
    # How far each traversal has come.
    nodes: Annotated[Numbers, np.int64, TRAVERSAL_ROW]
    child: Annotated[Numbers, np.int32, TRAVERSAL_ROW]
    top: Annotated[Numbers, np.int32, TRAVERSAL_ROW]
    last_round: _Int64PerRay  # that the packet from this ray on may stay together for
    keys: Annotated[Numbers, np.int32, (RAY_ROW, WIDTH)]  # for each of `at_node`: where it enters each slot
    node_addresses: _Int64PerRay  # for each of `at_node`
    pair_leaves: Annotated[Numbers, np.int32, RAY_ROW]  # for each of `pairs`, a row of the leaves
    pair_is_kept: Annotated[Numbers, np.int32, RAY_ROW]
    # What waits for each step.
    at_node: Queue
    at_leaf: Queue  # with a bit for each ray that meets the leaf's box
    at_end: Queue
    at_object: Queue  # with a bit for each ray that meets the object's box
    at_sphere: Queue  # rays
    pairs: Queue  # rays, each to be tested against a leaf
    resuming: Queue
    leaves: Address
    crossings: Address
    candidates: Address
    candidate_count: Int
    stack_children: Address
    stack_keys: Address
    stack_step: Int
    first_row: Int  # of the batch
    round: Int
    avoidable_time: Int
    packets_allowed: Int
    packets_begun: Int
    packets_given_up: Int
    nodes_tested: Int


CROSSINGS, CANDIDATE, WAVEFRONT = map(dtype_of, (Crossings, Candidate, Wavefront))
_TABLES = {
    "leaves": IN_FLIGHT * LEAF.itemsize,
    "crossings": IN_FLIGHT * CROSSINGS.itemsize,
    "candidates": (LEAF_SIZE * IN_FLIGHT + 8) * CANDIDATE.itemsize,
}


def allocate_wavefront(stack_size: int) -> NDArray[np.uint8]:
    """Room for a batch's rays in flight, of which a single ray touches a few pages."""
    # An odd number of cache lines spreads the stacks over the sets of the cache.
    stack_bytes = (4 * stack_size // CACHE_LINE + 1 | 1) * CACHE_LINE
    tables = _TABLES | dict.fromkeys(("stack_children", "stack_keys"), TRAVERSALS * stack_bytes)
    head = -(-WAVEFRONT.itemsize // CACHE_LINE) * CACHE_LINE
    room = aligned(head + sum(tables.values()), np.uint8)
    room[:head] = 0
    wave, address = room[: WAVEFRONT.itemsize].view(WAVEFRONT), address_of(room) + head
    for name, size in tables.items():
        wave[name], address = address, address + size
    wave["stack_step"] = stack_bytes // 4
    return room


@inlined
def one_ray() -> Simd:
    """The `lanes` of a ray alone: each lane's bit in a mask."""
    return make_vector((1,))


@inlined
def packet_rays() -> Simd:
    return make_vector((1, 2, 4, 8, 16, 32, 64, 128))


@inlined
def vectors_of(rows: Numbers, ray: Int, lanes: Simd) -> Vec3PerRay:
    return load(rows, ray, lanes), load(rows, RAY_ROW + ray, lanes), load(rows, 2 * RAY_ROW + ray, lanes)


@inlined
def vec3_of(rows: Numbers, ray: Int) -> Vec3:
    return make_vector((rows[ray], rows[RAY_ROW + ray], rows[2 * RAY_ROW + ray], 0.0))


@inlined
def magnitudes(vector: Vec3PerRay) -> PerRay:
    """|x| + |y| + |z|: a cheap bound on the length, for sizing rounding errors."""
    return absolute(vector[0]) + absolute(vector[1]) + absolute(vector[2])


@inlined
def enqueue(queue: Queue, item: Int) -> None:
    queue.items[queue.count] = item
    queue.count += 1


@inlined
def enqueue_each(queue: Queue, first: Int, mask: Int) -> None:
    """Add `first` plus the position of each of the mask's bits."""
    store(queue.items, queue.count, set_bits(mask) + first)
    queue.count += count_bits(mask)


@inlined
def prefetch_all(address: Address, size: Int) -> None:
    for line in range(0, size, CACHE_LINE):
        prefetch(address + line)
