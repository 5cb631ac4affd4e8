"""A quicker way for rays that run side by side, as a camera's do: eight share one walk.

Only the walk differs from `tracing`. The triangle test and the rules are the same, and so is every digit.
"""

from typing import Any

import numpy as np

from viewer.kernels.broad_phase import NO_HIT, changes_owner, note_excess
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.crossings import offer
from viewer.kernels.lane_functions import absolute, bits, count_bits, lanes, lowest_bit, repeated, square_root
from viewer.kernels.lanes import maximum
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.narrow_phase import find_corners, find_triangles, read_corners, seen_from, test_sphere
from viewer.kernels.packet_walking import ENTRY, begin_walk, limit_walk, magnitudes, next_leaf, rows_of
from viewer.kernels.ray_triangle import meet_plane, meet_triangles
from viewer.kernels.records import (
    BATCH,
    BETWEEN_SURFACES,
    CROSSING,
    OBJECT,
    PACKET,
    PACKET_SIZE,
    SHAPE,
    WORLD,
)
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import EMPTY, leaf_range

_ENTRY_BYTES = ENTRY.itemsize
_FEWEST_RIDERS = 3
"""With fewer rays than this in the average node, they are quicker alone."""
_LONGEST_PAUSE = 128


@compiled
def trace_packets(batch_address: int, packet_address: int, stacks: int, rows: int) -> None:
    """Trace the rays that suit packets. The batch is left with the others, listed at `rows`."""
    batch, packet = record(batch_address, BATCH, 0), record(packet_address, PACKET, 0)
    outer, inner = packet.among_objects, packet.among_triangles
    outer.stack, inner.stack = stacks, stacks + _ENTRY_BYTES * record(batch.world, WORLD, 0).stack_size
    left = pause = next_try = batch.spheres_tested = batch.triangles_tested = 0
    for row in range(0, batch.count, PACKET_SIZE):
        end, done = min(row + PACKET_SIZE, batch.count), False
        if row >= next_try and end - row == PACKET_SIZE:
            outer.visits = outer.riders = inner.visits = inner.riders = 0
            packet.row = row
            done = _start(batch, packet) and _trace(batch, packet)
            if done and outer.riders + inner.riders >= _FEWEST_RIDERS * (outer.visits + inner.visits):
                pause = 0
            else:
                next_try, pause = end + PACKET_SIZE * (pause >> 2), min(2 * pause + 1, 4 * _LONGEST_PAUSE)
        if not done:
            for each in range(row, end):
                pointer(rows, np.int64)[left] = each
                left += 1
    note_excess(batch, batch.count - left)
    batch.rows, batch.count = rows, left


@inlined
def _column(address: int, step: int) -> Any:
    """Eight float64 that lie `step` bytes apart."""
    return lanes((
        pointer(address, np.float64)[0], pointer(address + step, np.float64)[0],
        pointer(address + 2 * step, np.float64)[0], pointer(address + 3 * step, np.float64)[0],
        pointer(address + 4 * step, np.float64)[0], pointer(address + 5 * step, np.float64)[0],
        pointer(address + 6 * step, np.float64)[0], pointer(address + 7 * step, np.float64)[0],
    ))  # fmt: skip


@inlined
def _start(batch: Any, packet: Any) -> bool:
    """Read eight rays and note them as misses. Returns False if any needs `start_ray`'s care."""
    row = packet.row
    origins, directions = (
        batch.origins + row * batch.origin_step,
        batch.directions + row * batch.direction_step,
    )
    for axis in range(3):
        store(packet.origin, 8 * axis, _column(origins + axis * batch.origin_axis_step, batch.origin_step))
        column = _column(directions + axis * batch.direction_axis_step, batch.direction_step)
        store(packet.direction, 8 * axis, column)
    x, y, z = direction = rows_of(packet.direction)
    length, size = square_root(x * x + y * y + z * z), magnitudes(direction)
    least = _column(batch.min_distances + row * batch.min_step, batch.min_step)
    most = _column(batch.max_distances + row * batch.max_step, batch.max_step)
    store(packet.length, 0, length)
    store(packet.min_distance, 0, least)
    store(packet.limit, 0, length if batch.ends == BETWEEN_SURFACES else most)
    store(packet.best, 0, repeated(NO_HIT, 8))
    store(pointer(batch.distances, np.float64), row, repeated(np.inf, 8))
    for lane in range(PACKET_SIZE):
        record(batch.crossings, CROSSING, row + lane).object_id = -1
    finite = magnitudes(rows_of(packet.origin)) < np.inf
    return bits(finite & (size > 1e-60) & (size < 1e60) & (least <= most)) == 255


@inlined
def _entry(packet: Any, centre: Any, radius: float) -> Any:
    """A distance before which no ray is inside the sphere."""
    origin, (x, y, z) = rows_of(packet.origin), rows_of(packet.direction)
    along = (centre[0] - origin[0]) * x + (centre[1] - origin[1]) * y + (centre[2] - origin[2]) * z
    along = along / load(packet.length, 0, 8)
    slack = (magnitudes(origin) + absolute(along)) * 2.0**-44 + radius * 1.001
    return maximum(along - slack, load(packet.min_distance, 0, 8))


@inlined
def _trace(batch: Any, packet: Any) -> bool:
    """Returns False if the rays turn out not to run alike."""
    world, walk = record(batch.world, WORLD, 0), packet.among_objects
    if world.first_child < 0:
        leaf, riders = world.first_child, 0 if world.first_child == EMPTY else 255
    else:
        walk.nodes, start = world.nodes, _entry(packet, world.centre, world.radius)
        origin, direction = rows_of(packet.origin), rows_of(packet.direction)
        if not begin_walk(walk, packet, origin, direction, world.tree_centre, start, world.root):
            return False
        leaf, riders = next_leaf(walk, packet)
    while riders:
        packet.ray.object_id = pointer(world.order, np.int32)[leaf_range(leaf)[0]]
        placed = record(world.objects, OBJECT, packet.ray.object_id)
        if placed.is_hittable and not _trace_object(batch, packet, placed, riders):
            return False
        if world.first_child < 0:
            break
        limit_walk(walk, packet)
        leaf, riders = next_leaf(walk, packet)
    return True


@inlined
def _carry_into(placed: Any, packet: Any) -> None:
    position = placed.position[0], placed.position[1], placed.position[2]
    _into_object(placed, seen_from(position, rows_of(packet.origin)), packet.local_origin)
    _into_object(placed, rows_of(packet.direction), packet.local_direction)


@inlined
def _into_object(placed: Any, vector: Any, result: Any) -> None:
    columns = placed.object_from_world
    for axis in range(3):
        turned = columns[0, axis] * vector[0] + columns[1, axis] * vector[1] + columns[2, axis] * vector[2]
        store(result, 8 * axis, turned)


@inlined
def _trace_object(batch: Any, packet: Any, placed: Any, riders: int) -> bool:
    ray, walk, shape = packet.ray, packet.among_triangles, record(placed.shape, SHAPE, 0)
    batch.spheres_tested += count_bits(riders)
    _carry_into(placed, packet)
    if shape.is_sphere:
        while riders:
            lane = np.uint64(lowest_bit(riders))
            riders &= riders - 1
            _lend(packet, lane, True)
            test_sphere(batch, ray, shape.radius)
            packet.limit[lane], packet.best[lane] = ray.limit, ray.best
        return True
    source, direction = record(shape.source, SOURCE, 0), rows_of(packet.local_direction)
    ray.source, ray.order, walk.nodes = shape.source, source.order, source.nodes
    start = _entry(packet, placed.centre, placed.radius)
    if not begin_walk(
        walk, packet, rows_of(packet.local_origin), direction, source.centre, start, source.root
    ):
        return False
    world, aimed = record(batch.world, WORLD, 0), False
    while True:
        ray.child, riders = next_leaf(walk, packet)
        if not riders:
            return True
        if world.is_flat and changes_owner(world, ray):
            _carry_into(record(world.objects, OBJECT, ray.object_id), packet)
            aimed = False
        if not (aimed or _aim_at_triangles(packet)):
            return False
        aimed = True
        _test_leaf(batch, packet, riders)


@inlined
def _aim_at_triangles(packet: Any) -> bool:
    """As `aim_at_triangles`. Returns False unless the rays agree on their largest component."""
    direction, axes = packet.local_direction, packet.ray.axes
    x, y, z = rows_of(direction)
    along_z = bits(absolute(z) >= maximum(absolute(x), absolute(y)))
    along_y = bits(absolute(y) >= absolute(x))
    last = 2 if along_z else 1 if along_y else 0
    axes[0], axes[1], axes[2] = (last + 1) % 3, (last + 2) % 3, last
    x, y, z = load(direction, 8 * axes[0], 8), load(direction, 8 * axes[1], 8), load(direction, 8 * last, 8)
    store(packet.shear_x, 0, x / z)
    store(packet.shear_y, 0, y / z)
    store(packet.distance_per_z, 0, load(packet.length, 0, 8) / z)
    return along_z == 255 or (along_z == 0 and along_y in (0, 255))


@inlined
def _test_leaf(batch: Any, packet: Any, riders: int) -> None:
    ray, origins = packet.ray, packet.local_origin
    find_triangles(ray)
    find_corners(ray)
    corners, (start, end) = read_corners(ray), leaf_range(ray.child)
    batch.triangles_tested += (end - start) * count_bits(riders)
    x, y, z = np.uint32(ray.axes[0]), np.uint32(ray.axes[1]), np.uint32(ray.axes[2])
    while riders:
        lane = np.uint64(lowest_bit(riders))
        riders &= riders - 1
        origin = origins[x, lane], origins[y, lane], origins[z, lane]
        a, b, c = seen_from(origin, corners[0]), seen_from(origin, corners[1]), seen_from(origin, corners[2])
        crossed, (u, v, w) = meet_triangles(a, b, c, packet.shear_x[lane], packet.shear_y[lane])
        crossed &= (1 << end - start) - 1
        while crossed:
            at = lowest_bit(crossed)
            crossed &= crossed - 1
            depths = a[2][at], b[2][at], c[2][at]
            distance, weights, front = meet_plane((u[at], v[at], w[at]), depths, packet.distance_per_z[lane])
            _lend(packet, lane, (batch.ends | record(batch.world, WORLD, 0).section_count) != 0)
            offer(batch, ray, distance, np.int64(ray.triangles[at]), weights, front)
            packet.limit[lane], packet.best[lane] = ray.limit, ray.best
    limit_walk(packet.among_triangles, packet)


@inlined
def _lend(packet: Any, lane: int, with_line: bool) -> None:
    """Make `packet.ray` the ray of one lane. Most crossings can be weighed without its line."""
    ray = packet.ray
    ray.row, ray.best = packet.row + np.int64(lane), packet.best[lane]
    ray.min_distance, ray.limit = packet.min_distance[lane], packet.limit[lane]
    if with_line:
        ray.length = packet.length[lane]
        store(ray.origin, 0, _vector(packet.origin, lane))
        store(ray.direction, 0, _vector(packet.direction, lane))
        store(ray.local_origin, 0, _vector(packet.local_origin, lane))
        store(ray.local_direction, 0, _vector(packet.local_direction, lane))


@inlined
def _vector(array: Any, lane: int) -> Any:
    return lanes((array[0, lane], array[1, lane], array[2, lane], 0.0))
