"""The hit filter, as an any-hit shader is one: which intersections count, and which of them is kept."""

import math

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.intersect.alpha_test import CUTOUTS, is_cut_out
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import absolute
from viewer.kernels.simd.types import Triple
from viewer.kernels.simd.vec3 import dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS, Instance, Tlas
from viewer.kernels.tlas.visibility import is_hidden, is_single_sided
from viewer.kernels.traverse.coplanar import beats_best, local_normal, tie_reach
from viewer.kernels.traverse.rays import (
    ALL,
    ANY,
    BETWEEN_SURFACES,
    DRAWN,
    HIT_RECORD,
    LISTED_HIT,
    NO_HIT,
    Ray,
    RayBatch,
)

_ROUNDING = 2.0**-50
"""Of a coordinate: a few units in its last place."""


@inlined
def filter_hit(
    batch: RayBatch, ray: Ray, distance: float, triangle: Int, weights: Triple, front: bool
) -> None:
    """Keep a crossing of the ray's current object, if it counts and none before it was nearer."""
    rank = ray.object_id << 32 | triangle + 1
    nearer = (distance < ray.t_max) | ((distance == ray.t_max) & (rank < ray.best))
    if not (nearer & (distance >= ray.t_min)):
        return
    tlas = record(batch.tlas, TLAS, 0)
    instance = record(tlas.instances, INSTANCE, ray.object_id)
    shape = record(instance.shape, SHAPE, 0)
    cutouts = shape.cutouts
    if not front and (tlas.cull_backfaces or (batch.goal == DRAWN and is_single_sided(shape, triangle))):
        return
    if is_hidden(tlas, ray.object_id, 3, triangle):
        return
    if tlas.section_count and _is_sectioned(tlas, instance, ray, distance):
        return
    if cutouts and is_cut_out(record(cutouts, CUTOUTS, 0), triangle, weights):
        return
    error_bound = (
        _error_bound(instance, ray, distance, triangle, weights) if batch.ends or batch.goal == ALL else 0.0
    )
    if batch.ends and not distance > error_bound:
        return
    if batch.ends == BETWEEN_SURFACES and not distance < ray.length - error_bound:
        return

    if batch.goal == ALL:
        listed = record(batch.listed, LISTED_HIT, min(batch.found, batch.capacity - 1))
        listed.distance, crossing = distance + 0.0, listed.crossing
        batch.found += 1
    else:
        if batch.goal != DRAWN:
            ray.t_max = -np.inf if batch.goal == ANY else distance
        elif ray.best == NO_HIT or beats_best(batch, tlas, ray, distance, triangle, weights, front):
            ray.t_max = min(ray.t_max, distance + tie_reach(batch, tlas, instance, distance))
        else:
            return
        ray.best = rank
        pointer(batch.distances, np.float64)[ray.row] = distance + 0.0
        crossing = record(batch.crossings, HIT_RECORD, ray.row)
    crossing.object_id, crossing.triangle = ray.object_id, triangle
    crossing.front, crossing.error_bound = front, error_bound
    for corner in range(3):
        crossing.weights[corner] = weights[corner] + 0.0  # Adding zero turns -0.0 into 0.0.


@inlined
def _is_sectioned(tlas: Tlas, instance: Instance, ray: Ray, distance: float) -> bool:
    """What lies in a section's plane, as far as rounding can tell, stays."""
    origin = load(ray.origin, 0, 4)
    reach = load(ray.direction, 0, 4) * (distance / ray.length)
    size = magnitude(origin) + magnitude(load(instance.centre, 0, 4)) + 4 * instance.radius
    for section in range(tlas.section_count):
        point, normal = load(tlas.sections, 8 * section, 4), load(tlas.sections, 8 * section + 4, 4)
        if dot((origin - point) + reach, normal) > _ROUNDING * (size + magnitude(point)):
            return True
    return False


@inlined
def _error_bound(instance: Instance, ray: Ray, distance: float, triangle: Int, weights: Triple) -> float:
    """How far along the ray the rounding of coordinates can move this crossing.

    The surface is uncertain along its normal, so a glancing ray has more error bound.
    """
    normal, size = local_normal(ray, triangle, weights)
    world_size = magnitude(load(ray.origin, 0, 4)) + magnitude(load(instance.position, 0, 4)) + abs(distance)
    # A point that was found along another ray carries the rounding of that ray's length too.
    world_size += 16 * instance.radius
    inverse = instance.object_from_world
    stretch = absolute(load(inverse, 0, 4)) + absolute(load(inverse, 4, 4)) + absolute(load(inverse, 8, 4))
    error = _ROUNDING * dot(absolute(normal), stretch * world_size + size)
    return error * ray.length / math.fabs(dot(normal, load(ray.local_direction, 0, 4)))
