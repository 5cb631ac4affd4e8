"""Eight neighbouring rays' walk through a tree together, with a ray in each lane.

Here a vector is (x, y, z), each of eight lanes.
"""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import (
    absolute,
    bits,
    convert,
    count_bits,
    lowest_bit,
    reinterpret,
    repeated,
    shuffle,
    where,
)
from viewer.kernels.lanes import maximum, minimum
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.ray_box import HAIR, STRETCH, overlap, slab, slab_terms
from viewer.kernels.tree import EMPTY, NODE_BYTES, WIDTH

ENTRY = np.dtype(
    [("entries", np.int32, 8), ("child", np.int32), ("nearest", np.int32), ("spare", np.int64, 3)]
)
"""A child that waits on the stack, and where each ray enters its box."""
_MISS = 2**31 - 1


@inlined
def rows_of(array: Any) -> tuple[Any, Any, Any]:
    return load(array, 0, 8), load(array, 8, 8), load(array, 16, 8)


@inlined
def magnitudes(vector: Any) -> Any:
    return absolute(vector[0]) + absolute(vector[1]) + absolute(vector[2])


@inlined
def begin_walk(
    walk: Any, packet: Any, origin: Any, direction: Any, centre: Any, start: Any, root: int
) -> bool:
    """As `aim_at_boxes`. Returns False unless all the rays run the same way along each axis."""
    length = load(packet.length, 0, 8)
    longest = maximum(maximum(absolute(direction[0]), absolute(direction[1])), absolute(direction[2]))
    step = start / length
    size = magnitudes(origin) + magnitudes(direction) * absolute(step)
    size = 2.0 * (size + (abs(centre[0]) + abs(centre[1]) + abs(centre[2])))
    alike = bits((size < np.inf) & (longest > 0.0)) == 255
    for axis in range(3):
        near = (origin[axis] - centre[axis]) + direction[axis] * step
        near_origin, far_origin, reciprocal, backward = slab_terms(near, longest / direction[axis], size)
        store(walk.near_origin, 8 * axis, near_origin)
        store(walk.far_origin, 8 * axis, far_origin)
        store(walk.reciprocal, 8 * axis, reciprocal)
        walk.near_planes[axis] = 8 * axis + 24 * (bits(backward) & 1)
        alike &= (bits(backward) == 0) | (bits(backward) == 255)
    store(walk.box_start, 0, start)
    store(walk.box_rate, 0, longest / length * STRETCH)
    limit_walk(walk, packet)
    first = record(walk.stack, ENTRY, 0)
    store(first.entries, 0, repeated(np.int32(0), 8))
    first.child, walk.top = root, 1
    return alike


@inlined
def limit_walk(walk: Any, packet: Any) -> None:
    reach = load(packet.limit, 0, 8) - load(walk.box_start, 0, 8)
    store(walk.box_limit, 0, convert(reach * load(walk.box_rate, 0, 8) + HAIR, np.float32))


@inlined
def next_leaf(walk: Any, packet: Any) -> tuple[Any, int]:
    """The next leaf, and a bit for each ray that meets its box. No bits mean that the walk is over."""
    limit, top = load(walk.box_limit, 0, 8), walk.top
    while top:
        top -= 1
        entry = record(walk.stack, ENTRY, top)
        child, riders = np.int64(entry.child), bits(load(entry.entries, 0, 8) <= reinterpret(limit, np.int32))
        if not riders:
            continue
        if child < 0:
            walk.top = top
            return child, riders
        walk.visits += 1
        walk.riders += count_bits(riders)
        top = _open(walk, packet, walk.nodes + child * NODE_BYTES, limit, top)
    return EMPTY, 0


@inlined
def _open(walk: Any, packet: Any, node: int, limit: Any, floor: int) -> int:
    """Push the children that any ray meets, with the nearest on top. Returns the new top."""
    met = 0
    for slot in range(WIDTH):
        planes = pointer(node + 4 * slot, np.float32)
        x, y, z = _slab(walk, planes, 0, 24), _slab(walk, planes, 1, 40), _slab(walk, planes, 2, 56)
        enter, inside = overlap(x, y, z, limit)
        store(packet.entries, 8 * slot, where(inside, enter, _MISS))
        met |= (bits(inside) != 0) << slot
    top = floor
    while met:
        slot = lowest_bit(met)
        met &= met - 1
        entries, child = load(packet.entries, 8 * slot, 8), pointer(node, np.int32)[48 + slot]
        least = minimum(shuffle(entries, entries, "0123"), shuffle(entries, entries, "4567"))
        least = minimum(least, shuffle(least, least, "2301"))
        nearest, place = min(least[0], least[1]), top
        while place > floor and record(walk.stack, ENTRY, place - 1).nearest < nearest:
            below = record(walk.stack, ENTRY, place - 1)
            _put(record(walk.stack, ENTRY, place), load(below.entries, 0, 8), below.child, below.nearest)
            place -= 1
        _put(record(walk.stack, ENTRY, place), entries, child, nearest)
        top += 1
    return top


@inlined
def _slab(walk: Any, planes: Any, axis: int, both_planes: int) -> tuple[Any, Any]:
    near, far = planes[walk.near_planes[axis]], planes[both_planes - walk.near_planes[axis]]
    origins = load(walk.near_origin, 8 * axis, 8), load(walk.far_origin, 8 * axis, 8)
    return slab(near, far, origins[0], origins[1], load(walk.reciprocal, 8 * axis, 8))


@inlined
def _put(entry: Any, entries: Any, child: int, nearest: int) -> None:
    store(entry.entries, 0, entries)
    entry.child, entry.nearest = child, nearest
