"""The broad phase: a ray against the bounding spheres of the objects that the TLAS gives, nearest first."""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.intersect.ray_box import precompute_box_test
from viewer.kernels.intersect.ray_sphere import bounding_span
from viewer.kernels.intersect.ray_triangle import precompute_shear
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.functions import absolute, bitmask
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import dot, magnitude, vector_at
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, SINGLE_LEVEL_LEAF, TLAS, Instance, Tlas
from viewer.kernels.traverse.narrow_phase import test_sphere
from viewer.kernels.traverse.ray_stack import begin_bvh, drop_farther
from viewer.kernels.traverse.rays import BETWEEN_SURFACES, HIT_RECORD, NO_HIT, Ray, RayBatch

_EASY_STEPS = 14
"""A single-level BVH spares a ray little that takes no more than this."""


@inlined
def start_ray(batch: RayBatch, ray: Ray, row: Int) -> bool:
    """Read one ray and note it as a miss, or as NaN if it is no ray. Returns whether to go on."""
    origin = vector_at(batch.origins + row * batch.origin_step, batch.origin_axis_step)
    direction = vector_at(batch.directions + row * batch.direction_step, batch.direction_axis_step)
    ray.t_min = pointer(batch.min_distances + row * batch.min_step, np.float64)[0]
    ray.t_max = pointer(batch.max_distances + row * batch.max_step, np.float64)[0]
    pointer(batch.distances, np.float64)[row] = np.inf
    record(batch.crossings, HIT_RECORD, row).object_id = -1
    prefetch(batch.origins + (row + 16) * batch.origin_step)
    prefetch(batch.directions + (row + 16) * batch.direction_step)
    size = magnitude(direction)
    finite = bitmask((absolute(origin) < np.inf) & (absolute(direction) < np.inf)) == 15
    if not (finite & (size > 0) & (ray.t_min <= ray.t_max)):
        is_range = not (math.isnan(ray.t_min) or math.isnan(ray.t_max))
        if not (finite and is_range and (size > 0 or batch.ends == BETWEEN_SURFACES)):
            pointer(batch.distances, np.float64)[row] = np.nan
            batch.bad_rays += 1
        return False
    # Normalising would turn the direction slightly. A power of two does not, and keeps its square in range.
    while not 1e-60 < size < 1e60 and batch.ends != BETWEEN_SURFACES:
        direction = direction * (2.0**100 if size < 1 else 2.0**-100)
        size = magnitude(direction)
    ray.length = math.sqrt(dot(direction, direction))
    if batch.ends == BETWEEN_SURFACES:
        ray.t_max = ray.length
    store(ray.origin, 0, origin)
    store(ray.direction, 0, direction)
    ray.row, ray.best, ray.top = row, NO_HIT, 0

    tlas = record(batch.tlas, TLAS, 0)
    begin_bvh(ray, tlas.nodes, tlas.order, tlas.first_child, False)
    if tlas.first_child < 0:  # One object, or none, needs no BVH.
        return True
    start = _entry(ray, load(tlas.centre, 0, 4), tlas.radius)
    precompute_box_test(ray, origin, direction, load(tlas.bvh_centre, 0, 4), start)
    ray.tlas_box_ray = ray.box_ray
    return not math.isnan(start)


@inlined
def _entry(ray: Ray, centre: Vec3, radius: float) -> float:
    """The distance from which the ray can hit what lies in a sphere; NaN if it cannot."""
    enter, leave = bounding_span(
        load(ray.origin, 0, 4), load(ray.direction, 0, 4), ray.length, centre, radius
    )
    return max(enter, ray.t_min) if (enter <= ray.t_max) & (leave >= ray.t_min) else np.nan


@inlined
def enter_instance(batch: RayBatch, ray: Ray) -> None:
    """If the ray meets the bounding sphere before its t_max, hand it to the narrow phase."""
    ray.object_id = pointer(ray.order, np.int32)[leaf_range(ray.child)[0]]
    instance = record(record(batch.tlas, TLAS, 0).instances, INSTANCE, ray.object_id)
    if not instance.is_hittable:
        return
    batch.spheres_tested += 1
    start = _entry(ray, load(instance.centre, 0, 4), instance.radius)
    if math.isnan(start):
        return
    origin, direction = _carry_into(instance, ray)
    shape = record(instance.shape, SHAPE, 0)
    if shape.is_sphere:
        test_sphere(batch, ray, shape.radius)
        drop_farther(ray)
    elif magnitude(origin) + magnitude(direction) < np.inf and magnitude(direction) > 0:
        ray.blas, blas = shape.blas, record(shape.blas, BLAS, 0)
        begin_bvh(ray, blas.nodes, blas.order, blas.root, True)
        precompute_box_test(ray, origin, direction, load(blas.centre, 0, 4), start)
        precompute_shear(ray, direction)


@inlined
def enter_owner(tlas: Tlas, ray: Ray) -> None:
    """In a single-level BVH, carry the ray into the object of the leaf that it has come to."""
    if changes_owner(tlas, ray):
        precompute_shear(ray, _carry_into(record(tlas.instances, INSTANCE, ray.object_id), ray)[1])


@inlined
def changes_owner(tlas: Tlas, ray: Ray) -> bool:
    """Give the ray the object and mesh of its leaf in a single-level BVH. Returns whether they are new."""
    owner = record(ray.order + 4 * leaf_range(ray.child)[0], SINGLE_LEVEL_LEAF, 0).object_id
    if owner == ray.object_id:
        return False
    ray.object_id, ray.blas = owner, record(record(tlas.instances, INSTANCE, owner).shape, SHAPE, 0).blas
    return True


@inlined
def note_extra_steps(batch: RayBatch, rays: int, instances: Address) -> None:
    """Threads may lose each other's sums, which only a choice between two equal answers rests on."""
    extra_steps = 3 * instances + batch.triangles_tested // 3 - _EASY_STEPS * rays
    if extra_steps > 0:
        record(batch.tlas, TLAS, 0).extra_steps += extra_steps


@inlined
def _carry_into(instance: Instance, ray: Ray) -> tuple[Vec3, Vec3]:
    """The direction is not normalised again, so distances stay those of the world."""
    origin = _into_object(instance, load(ray.origin, 0, 4) - load(instance.position, 0, 4))
    direction = _into_object(instance, load(ray.direction, 0, 4))
    store(ray.local_origin, 0, origin)
    store(ray.local_direction, 0, direction)
    return origin, direction


@inlined
def _into_object(instance: Instance, vector: Vec3) -> Vec3:
    columns = instance.object_from_world
    return load(columns, 0, 4) * vector[0] + load(columns, 4, 4) * vector[1] + load(columns, 8, 4) * vector[2]


@inlined
def leave_blas(batch: RayBatch, ray: Ray) -> bool:
    """Go on among the objects after a mesh. Returns whether any is left to try."""
    if ray.top <= 1:
        return False
    tlas = record(batch.tlas, TLAS, 0)
    ray.nodes, ray.order, ray.in_blas, ray.floor = tlas.nodes, tlas.order, False, 1
    ray.box_ray = ray.tlas_box_ray
    drop_farther(ray)
    return bool(ray.top > 1)
