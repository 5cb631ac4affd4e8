"""The broad phase: rays against the bounding spheres of the objects that the TLAS gives, nearest first."""

from typing import Any

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.intersect.ray_box import precompute_box_test
from viewer.kernels.intersect.ray_sphere import intersect_sphere
from viewer.kernels.intersect.ray_triangle import precompute_shear
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Int, Numbers
from viewer.kernels.simd.functions import bitmask, broadcast, count_bits, maximum
from viewer.kernels.simd.types import Mask, PerRay, Simd
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, Tlas
from viewer.kernels.traverse.object_space import local_rays
from viewer.kernels.traverse.packets import begin_packet, hand_stack_to_rays, run_alike
from viewer.kernels.traverse.ray_stack import begin_each
from viewer.kernels.traverse.rays import RayBatch
from viewer.kernels.traverse.wavefront import (
    IN_TLAS,
    PACKET,
    RAY_BITS,
    WHOLE_PACKET,
    Wavefront,
    enqueue,
    enqueue_each,
    magnitudes,
    one_ray,
    packet_rays,
    prefetch_all,
    vectors_of,
)

_INSTANCE_BYTES = INSTANCE.itemsize
_ROUNDING = 2.0**-46


@inlined
def sort_by_level(tlas: Tlas, wave: Wavefront) -> None:
    """The leaves of the TLAS are objects. And at the end of a BLAS, the traversal of the TLAS resumes."""
    count, objects, resuming = wave.at_leaf.count, 0, wave.resuming.count
    for place in range(count):
        no_unrolling()
        wave.at_object.items[objects] = wave.at_leaf.items[place - objects] = item = wave.at_leaf.items[place]
        objects += item & IN_TLAS != 0
    for place in range(objects):
        no_unrolling()
        child = np.int64(wave.child[wave.at_object.items[place] & 0xFFFF])
        prefetch_all(tlas.instances + _INSTANCE_BYTES * _object_of(tlas, child), _INSTANCE_BYTES)
    for place in range(wave.at_end.count):
        no_unrolling()
        traversal = wave.at_end.items[place]
        wave.resuming.items[resuming] = traversal | IN_TLAS
        resuming += traversal < IN_TLAS
    wave.at_object.count, wave.at_leaf.count, wave.resuming.count = objects, count - objects, resuming


@inlined
def _object_of(tlas: Tlas, leaf: Int) -> Any:
    return np.int64(pointer(tlas.order, np.int32)[leaf_range(leaf)[0]])


@inlined
def enter_objects(batch: RayBatch, tlas: Tlas, wave: Wavefront) -> None:
    """Begin a traversal of each object's BLAS, or of the TLAS for rays that are new. The others resume."""
    for place in range(wave.at_object.count):
        item = np.int64(wave.at_object.items[place])
        traversal, active, ray = item & 0xFFFF, item >> 16, item & RAY_BITS
        child = np.int64(wave.child[traversal])
        if not traversal & PACKET:
            met, in_range = _enter(batch, tlas, wave, ray, child, 1, one_ray())
            begin_each(wave, ray, met & in_range)
            enqueue_each(wave.resuming, traversal, 1 ^ met & in_range)
            continue
        met, in_range = _enter(batch, tlas, wave, ray, child, active, packet_rays())
        first, is_new = ray | IN_TLAS * (child >= 0), wave.round == 0
        may_stay = in_range == WHOLE_PACKET and (not is_new or active * wave.packets_allowed == WHOLE_PACKET)
        if not met:
            if not is_new:
                enqueue(wave.resuming, traversal)
        elif may_stay and run_alike(wave, first):
            begin_packet(wave, first)
            begin_each(wave, first | PACKET, 1)
            wave.packets_begun += is_new
        else:
            begin_each(wave, first, met & in_range)
            if not is_new:
                hand_stack_to_rays(wave, traversal)
                enqueue_each(wave.resuming, ray | IN_TLAS, WHOLE_PACKET ^ met & in_range)
    wave.at_object.count = 0


@inlined
def _enter(
    batch: RayBatch, tlas: Tlas, wave: Wavefront, ray: Int, child: Int, active: Int, lanes: Simd
) -> tuple[int, int]:
    """Prepare the active rays for a child of the TLAS: its root, or an object's leaf.

    Returns a bit for each ray that has a BVH to traverse, and one for each whose numbers are in range there.
    """
    if child >= 0:
        centre, radius, object_id = tlas.centre, tlas.radius, 0
    else:
        object_id = _object_of(tlas, child)
        instance = record(tlas.instances, INSTANCE, object_id)
        if not instance.is_hittable:
            return 0, 0
        centre, radius = instance.centre, instance.radius
        batch.spheres_tested += count_bits(active)
    start, met = _meet_bounding_sphere(wave, ray, centre, radius, lanes)
    met = met & (lanes & active > 0)
    if not bitmask(met):
        return 0, 0
    if child >= 0:
        first, nodes, root, centre = ray | IN_TLAS, tlas.nodes, child, tlas.bvh_centre
        line = vectors_of(wave.origin, ray, lanes), vectors_of(wave.direction, ray, lanes)
    else:
        instance = record(tlas.instances, INSTANCE, object_id)
        shape = record(instance.shape, SHAPE, 0)
        store(wave.object_id, ray, broadcast(object_id, lanes))
        if shape.is_sphere:
            enqueue_each(wave.at_sphere, ray, bitmask(met))
            return 0, 0
        blas = record(shape.blas, BLAS, 0)
        first, nodes, root, centre = ray, blas.nodes, blas.root, blas.centre
        line = local_rays(instance, wave, ray, lanes)
        store(wave.blas, ray, broadcast(shape.blas, lanes))
        precompute_shear(wave, ray, line[0], line[1])
    store(wave.nodes, first, broadcast(nodes, lanes))
    store(wave.child, first, broadcast(np.int32(root), lanes))
    store(wave.top, first, broadcast(np.int32(0), lanes))
    return bitmask(met), precompute_box_test(wave, first, line, centre, start, met)


@inlined
def _meet_bounding_sphere(
    wave: Wavefront, ray: Int, centre: Numbers, radius: float, lanes: Simd
) -> tuple[PerRay, Mask]:
    """A distance before which a ray is outside the sphere, and whether it is inside within its range."""
    x, y, z = origin = vectors_of(wave.origin, ray, lanes)
    size = magnitudes(origin) + (abs(centre[0]) + abs(centre[1]) + abs(centre[2]))
    padded = radius * (1 + 1e-6) + _ROUNDING * size
    offset = x - centre[0], y - centre[1], z - centre[2]
    middle, half, _ = intersect_sphere(offset, vectors_of(wave.direction, ray, lanes), padded)
    length, t_min = load(wave.length, ray, lanes), load(wave.t_min, ray, lanes)
    met = ((middle - half) * length <= load(wave.t_max, ray, lanes)) & ((middle + half) * length >= t_min)
    # Unlike the point of entry, this start keeps the rays of a packet abreast.
    return maximum(middle * length - padded, t_min), met
