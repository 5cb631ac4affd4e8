"""The stack of a packet traversal, with a ray in each SIMD lane and an active mask for each entry."""

from typing import Annotated

import numpy as np

from viewer.kernels.bvh.nodes import CHILDREN, EMPTY, HIGH_PLANES, NODE_BYTES, WIDTH
from viewer.kernels.compiling import inlined
from viewer.kernels.intersect.ray_box import (
    ABSOLUTE_PADDING,
    RELATIVE_PADDING,
    Interval,
    overlap,
    slab,
    slab_terms,
)
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int, Int32, Numbers, dtype_of
from viewer.kernels.simd.functions import (
    absolute,
    bitmask,
    broadcast,
    convert,
    count_bits,
    lowest_bit,
    reinterpret,
    shuffle,
    where,
)
from viewer.kernels.simd.types import Float32x8, Float64x8, Int32x8, Vec3x8
from viewer.kernels.simd.vectors import maximum, minimum
from viewer.kernels.traverse.rays import PACKET_SIZE, Packet, PacketTraversal


class PacketEntry:
    """A child that waits on the stack, and where each ray enters its box."""

    entries: Annotated[Numbers, np.int32, PACKET_SIZE]
    child: Int32
    nearest: Int32
    spare: Annotated[Numbers, np.int64, 3]  # fills the cache line


PACKET_ENTRY = dtype_of(PacketEntry)
_MISS = 2**31 - 1


@inlined
def rows_of(array: Numbers) -> Vec3x8:
    return load(array, 0, 8), load(array, 8, 8), load(array, 16, 8)


@inlined
def magnitudes(vector: Vec3x8) -> Float64x8:
    return absolute(vector[0]) + absolute(vector[1]) + absolute(vector[2])


@inlined
def begin_traversal(
    traversal: PacketTraversal,
    packet: Packet,
    origin: Vec3x8,
    direction: Vec3x8,
    centre: Numbers,
    start: Float64x8,
    root: Int,
) -> bool:
    """As `precompute_box_test`. Returns False unless all the rays run the same way along each axis."""
    length = load(packet.length, 0, 8)
    longest = maximum(maximum(absolute(direction[0]), absolute(direction[1])), absolute(direction[2]))
    step = start / length
    size = magnitudes(origin) + magnitudes(direction) * absolute(step)
    size = 2.0 * (size + (abs(centre[0]) + abs(centre[1]) + abs(centre[2])))
    alike = bitmask((size < np.inf) & (longest > 0.0)) == 255
    for axis in range(3):
        near = (origin[axis] - centre[axis]) + direction[axis] * step
        near_origin, far_origin, reciprocal, backward = slab_terms(near, longest / direction[axis], size)
        store(traversal.near_origin, 8 * axis, near_origin)
        store(traversal.far_origin, 8 * axis, far_origin)
        store(traversal.reciprocal, 8 * axis, reciprocal)
        traversal.near_planes[axis] = 8 * axis + HIGH_PLANES * (bitmask(backward) & 1)
        alike &= (bitmask(backward) == 0) | (bitmask(backward) == 255)
    store(traversal.box_start, 0, start)
    store(traversal.box_rate, 0, longest / length * RELATIVE_PADDING)
    update_packet_t_max(traversal, packet)
    first = record(traversal.stack, PACKET_ENTRY, 0)
    store(first.entries, 0, broadcast(np.int32(0), 8))
    first.child, traversal.top = root, 1
    return alike


@inlined
def update_packet_t_max(traversal: PacketTraversal, packet: Packet) -> None:
    reach = load(packet.t_max, 0, 8) - load(traversal.box_start, 0, 8)
    store(
        traversal.box_t_max, 0, convert(reach * load(traversal.box_rate, 0, 8) + ABSOLUTE_PADDING, np.float32)
    )


@inlined
def next_leaf(traversal: PacketTraversal, packet: Packet) -> tuple[Int, int]:
    """The next leaf, and a bit for each ray that meets its box. No bits mean that the traversal is over."""
    t_max, top = load(traversal.box_t_max, 0, 8), traversal.top
    while top:
        top -= 1
        entry = record(traversal.stack, PACKET_ENTRY, top)
        child, active = (
            np.int64(entry.child),
            bitmask(load(entry.entries, 0, 8) <= reinterpret(t_max, np.int32)),
        )
        if not active:
            continue
        if child < 0:
            traversal.top = top
            return child, active
        traversal.visits += 1
        traversal.active += count_bits(active)
        top = _open(traversal, packet, traversal.nodes + child * NODE_BYTES, t_max, top)
    return EMPTY, 0


@inlined
def _open(traversal: PacketTraversal, packet: Packet, node: Address, t_max: Float32x8, floor: int) -> int:
    """Push the children that any ray meets, with the nearest on top. Returns the new top."""
    met = 0
    for slot in range(WIDTH):
        planes = pointer(node + 4 * slot, np.float32)
        x, y, z = (
            _slab(traversal, planes, 0),
            _slab(traversal, planes, 1),
            _slab(traversal, planes, 2),
        )
        enter, inside = overlap(x, y, z, t_max)
        store(packet.entries, 8 * slot, where(inside, enter, _MISS))
        met |= (bitmask(inside) != 0) << slot
    top = floor
    while met:
        slot = lowest_bit(met)
        met &= met - 1
        entries, child = load(packet.entries, 8 * slot, 8), pointer(node, np.int32)[CHILDREN + slot]
        least = minimum(shuffle(entries, entries, "0123"), shuffle(entries, entries, "4567"))
        least = minimum(least, shuffle(least, least, "2301"))
        nearest, place = min(least[0], least[1]), top
        while place > floor and record(traversal.stack, PACKET_ENTRY, place - 1).nearest < nearest:
            below = record(traversal.stack, PACKET_ENTRY, place - 1)
            _put(
                record(traversal.stack, PACKET_ENTRY, place),
                load(below.entries, 0, 8),
                below.child,
                below.nearest,
            )
            place -= 1
        _put(record(traversal.stack, PACKET_ENTRY, place), entries, child, nearest)
        top += 1
    return top


@inlined
def _slab(traversal: PacketTraversal, planes: Numbers, axis: Int) -> Interval:
    near, far = (
        planes[traversal.near_planes[axis]],
        planes[2 * WIDTH * axis + HIGH_PLANES - traversal.near_planes[axis]],
    )
    origins = load(traversal.near_origin, 8 * axis, 8), load(traversal.far_origin, 8 * axis, 8)
    return slab(near, far, origins[0], origins[1], load(traversal.reciprocal, 8 * axis, 8))


@inlined
def _put(entry: PacketEntry, entries: Int32x8, child: Int, nearest: int) -> None:
    store(entry.entries, 0, entries)
    entry.child, entry.nearest = child, nearest
