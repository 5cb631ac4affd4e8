"""Packet traversal (Wald, Slusallek, Benthin and Wagner 2001): eight coherent rays share one traversal.

The triangle test and the hit filter are those of `trace`, and so is every digit. The broad phase differs: a
packet enters each object whose TLAS box an active ray meets, and makes no ray-sphere test. It uses the
bounding sphere only for the distance at which its traversal starts.
"""

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import EMPTY, leaf_range
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.intersect.ray_triangle import intersect_plane, intersect_triangles
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int, Numbers
from viewer.kernels.simd.functions import (
    absolute,
    bitmask,
    broadcast,
    count_bits,
    lowest_bit,
    make_vector,
    square_root,
)
from viewer.kernels.simd.types import Float64x8, Vec3, Vec3x8
from viewer.kernels.simd.vectors import maximum
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS, Instance
from viewer.kernels.traverse.broad_phase import changes_owner, note_extra_steps
from viewer.kernels.traverse.hit_filter import filter_hit
from viewer.kernels.traverse.narrow_phase import (
    find_corners,
    find_triangles,
    read_corners,
    relative_to,
    test_sphere,
)
from viewer.kernels.traverse.packet_stack import (
    PACKET_ENTRY,
    begin_traversal,
    magnitudes,
    next_leaf,
    rows_of,
    update_packet_t_max,
)
from viewer.kernels.traverse.rays import (
    BETWEEN_SURFACES,
    DRAWN,
    HIT_RECORD,
    NO_HIT,
    PACKET,
    PACKET_SIZE,
    RAY_BATCH,
    Packet,
    RayBatch,
)

_ENTRY_BYTES = PACKET_ENTRY.itemsize
_FEWEST_ACTIVE = 3
"""With fewer rays than this in the average node, they are quicker alone."""
_LONGEST_PAUSE = 128
"""Packets skipped after one fails. More waste less on scattered rays, and miss more coherent runs."""


@compiled
def trace_packets(batch_address: Address, packet_address: Address, stacks: Address, rows: Address) -> None:
    """Trace the rays that suit packets. The batch is left with the others, listed at `rows`."""
    batch, packet = record(batch_address, RAY_BATCH, 0), record(packet_address, PACKET, 0)
    outer, inner = packet.in_tlas, packet.in_blas
    outer.stack, inner.stack = stacks, stacks + _ENTRY_BYTES * record(batch.tlas, TLAS, 0).stack_size
    left = pause = next_try = packet.instances_entered = batch.triangles_tested = 0
    for row in range(0, batch.count, PACKET_SIZE):
        end, done = min(row + PACKET_SIZE, batch.count), False
        if row >= next_try and end - row == PACKET_SIZE:
            outer.visits = outer.active = inner.visits = inner.active = 0
            packet.row = row
            done = _start(batch, packet) and _trace(batch, packet)
            if done and outer.active + inner.active >= _FEWEST_ACTIVE * (outer.visits + inner.visits):
                pause = 0
            else:
                next_try, pause = end + PACKET_SIZE * (pause >> 2), min(2 * pause + 1, 4 * _LONGEST_PAUSE)
        if not done:
            for each in range(row, end):
                pointer(rows, np.int64)[left] = each
                left += 1
    note_extra_steps(batch, batch.count - left, packet.instances_entered)
    batch.rows, batch.count = rows, left


@inlined
def _column(address: Address, step: Int) -> Float64x8:
    """Eight float64 that lie `step` bytes apart."""
    return make_vector((
        pointer(address, np.float64)[0], pointer(address + step, np.float64)[0],
        pointer(address + 2 * step, np.float64)[0], pointer(address + 3 * step, np.float64)[0],
        pointer(address + 4 * step, np.float64)[0], pointer(address + 5 * step, np.float64)[0],
        pointer(address + 6 * step, np.float64)[0], pointer(address + 7 * step, np.float64)[0],
    ))  # fmt: skip


@inlined
def _start(batch: RayBatch, packet: Packet) -> bool:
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
    store(packet.t_min, 0, least)
    store(packet.t_max, 0, length if batch.ends == BETWEEN_SURFACES else most)
    store(packet.best, 0, broadcast(NO_HIT, 8))
    store(pointer(batch.distances, np.float64), row, broadcast(np.inf, 8))
    for lane in range(PACKET_SIZE):
        record(batch.crossings, HIT_RECORD, row + lane).object_id = -1
    finite = magnitudes(rows_of(packet.origin)) < np.inf
    return bitmask(finite & (size > 1e-60) & (size < 1e60) & (least <= most)) == 255


@inlined
def _entry(packet: Packet, centre: Numbers, radius: float) -> Float64x8:
    """A distance before which no ray is inside the sphere."""
    origin, (x, y, z) = rows_of(packet.origin), rows_of(packet.direction)
    along = (centre[0] - origin[0]) * x + (centre[1] - origin[1]) * y + (centre[2] - origin[2]) * z
    along = along / load(packet.length, 0, 8)
    error_bound = (magnitudes(origin) + absolute(along)) * 2.0**-44 + radius * 1.001
    return maximum(along - error_bound, load(packet.t_min, 0, 8))


@inlined
def _trace(batch: RayBatch, packet: Packet) -> bool:
    """Returns False if the rays turn out not to run alike."""
    tlas, traversal = record(batch.tlas, TLAS, 0), packet.in_tlas
    if tlas.first_child < 0:
        leaf, active = tlas.first_child, 0 if tlas.first_child == EMPTY else 255
    else:
        traversal.nodes, start = tlas.nodes, _entry(packet, tlas.centre, tlas.radius)
        origin, direction = rows_of(packet.origin), rows_of(packet.direction)
        if not begin_traversal(traversal, packet, origin, direction, tlas.bvh_centre, start, tlas.root):
            return False
        leaf, active = next_leaf(traversal, packet)
    while active:
        packet.ray.object_id = pointer(tlas.order, np.int32)[leaf_range(leaf)[0]]
        instance = record(tlas.instances, INSTANCE, packet.ray.object_id)
        if instance.is_hittable and not _trace_object(batch, packet, instance, active):
            return False
        if tlas.first_child < 0:
            break
        update_packet_t_max(traversal, packet)
        leaf, active = next_leaf(traversal, packet)
    return True


@inlined
def _carry_into(instance: Instance, packet: Packet) -> None:
    position = instance.position[0], instance.position[1], instance.position[2]
    _into_object(instance, relative_to(position, rows_of(packet.origin)), packet.local_origin)
    _into_object(instance, rows_of(packet.direction), packet.local_direction)


@inlined
def _into_object(instance: Instance, vector: Vec3x8, result: Numbers) -> None:
    columns = instance.object_from_world
    for axis in range(3):
        turned = columns[0, axis] * vector[0] + columns[1, axis] * vector[1] + columns[2, axis] * vector[2]
        store(result, 8 * axis, turned)


@inlined
def _trace_object(batch: RayBatch, packet: Packet, instance: Instance, active: int) -> bool:
    ray, traversal, shape = packet.ray, packet.in_blas, record(instance.shape, SHAPE, 0)
    packet.instances_entered += count_bits(active)
    _carry_into(instance, packet)
    if shape.is_sphere:
        while active:
            lane = np.uint64(lowest_bit(active))
            active &= active - 1
            _extract_ray(packet, lane, True)
            test_sphere(batch, ray, shape.radius)
            packet.t_max[lane], packet.best[lane] = ray.t_max, ray.best
        return True
    blas, direction = record(shape.blas, BLAS, 0), rows_of(packet.local_direction)
    ray.blas, ray.order, traversal.nodes = shape.blas, blas.order, blas.nodes
    start = _entry(packet, instance.centre, instance.radius)
    if not begin_traversal(
        traversal, packet, rows_of(packet.local_origin), direction, blas.centre, start, blas.root
    ):
        return False
    tlas, precomputed = record(batch.tlas, TLAS, 0), False
    while True:
        ray.child, active = next_leaf(traversal, packet)
        if not active:
            return True
        if tlas.is_single_level and changes_owner(tlas, ray):
            _carry_into(record(tlas.instances, INSTANCE, ray.object_id), packet)
            precomputed = False
        if not (precomputed or _precompute_shear(packet)):
            return False
        precomputed = True
        _test_leaf(batch, packet, active)


@inlined
def _precompute_shear(packet: Packet) -> bool:
    """As `precompute_shear`. Returns False unless the rays agree on their largest component."""
    direction, axes = packet.local_direction, packet.ray.axes
    x, y, z = rows_of(direction)
    along_z = bitmask(absolute(z) >= maximum(absolute(x), absolute(y)))
    along_y = bitmask(absolute(y) >= absolute(x))
    last = 2 if along_z else 1 if along_y else 0
    axes[0], axes[1], axes[2] = (last + 1) % 3, (last + 2) % 3, last
    x, y, z = load(direction, 8 * axes[0], 8), load(direction, 8 * axes[1], 8), load(direction, 8 * last, 8)
    store(packet.shear_x, 0, x / z)
    store(packet.shear_y, 0, y / z)
    store(packet.distance_per_z, 0, load(packet.length, 0, 8) / z)
    return along_z == 255 or (along_z == 0 and along_y in (0, 255))


@inlined
def _test_leaf(batch: RayBatch, packet: Packet, active: int) -> None:
    ray, origins = packet.ray, packet.local_origin
    find_triangles(ray)
    find_corners(ray)
    corners, (start, end) = read_corners(ray), leaf_range(ray.child)
    batch.triangles_tested += (end - start) * count_bits(active)
    x, y, z = np.uint32(ray.axes[0]), np.uint32(ray.axes[1]), np.uint32(ray.axes[2])
    while active:
        lane = np.uint64(lowest_bit(active))
        active &= active - 1
        origin = origins[x, lane], origins[y, lane], origins[z, lane]
        a, b, c = (
            relative_to(origin, corners[0]),
            relative_to(origin, corners[1]),
            relative_to(origin, corners[2]),
        )
        crossed, (u, v, w) = intersect_triangles(a, b, c, packet.shear_x[lane], packet.shear_y[lane])
        crossed &= (1 << end - start) - 1
        while crossed:
            at = lowest_bit(crossed)
            crossed &= crossed - 1
            depths = a[2][at], b[2][at], c[2][at]
            distance, weights, front = intersect_plane(
                (u[at], v[at], w[at]), depths, packet.distance_per_z[lane]
            )
            may_tie = (batch.goal == DRAWN) & (packet.best[lane] != NO_HIT)
            _extract_ray(
                packet, lane, (batch.ends | record(batch.tlas, TLAS, 0).section_count | may_tie) != 0
            )
            filter_hit(batch, ray, distance, np.int64(ray.triangles[at]), weights, front)
            packet.t_max[lane], packet.best[lane] = ray.t_max, ray.best
    update_packet_t_max(packet.in_blas, packet)


@inlined
def _extract_ray(packet: Packet, lane: Int, with_line: bool) -> None:
    """Make `packet.ray` the ray of one lane. Most crossings can be filtered without its line."""
    ray = packet.ray
    ray.row, ray.best = packet.row + np.int64(lane), packet.best[lane]
    ray.t_min, ray.t_max = packet.t_min[lane], packet.t_max[lane]
    if with_line:
        ray.length = packet.length[lane]
        store(ray.origin, 0, _vector(packet.origin, lane))
        store(ray.direction, 0, _vector(packet.direction, lane))
        store(ray.local_origin, 0, _vector(packet.local_origin, lane))
        store(ray.local_direction, 0, _vector(packet.local_direction, lane))


@inlined
def _vector(array: Numbers, lane: Int) -> Vec3:
    return make_vector((array[0, lane], array[1, lane], array[2, lane], 0.0))
