"""The hit filter, as an any-hit shader is one: which intersections count, and which of them is kept."""

import math

import numpy as np

from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.intersect.alpha_test import CUTOUTS, is_cut_out
from viewer.kernels.intersect.ray_box import update_box_t_max
from viewer.kernels.memory import flat_record, load, pointer, record
from viewer.kernels.records import Address
from viewer.kernels.simd.functions import absolute
from viewer.kernels.simd.vec3 import dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS, Instance, Tlas
from viewer.kernels.tlas.visibility import is_hidden, is_single_sided
from viewer.kernels.traverse.coplanar import beats_best, local_direction, local_normal, tie_reach
from viewer.kernels.traverse.rays import (
    ALL,
    ANY,
    BETWEEN_SURFACES,
    DRAWN,
    HIT_RECORD,
    LISTED_HIT,
    RAY_BATCH,
    RayBatch,
)
from viewer.kernels.traverse.wavefront import (
    CANDIDATE,
    IN_TLAS,
    NO_HIT,
    WAVEFRONT,
    Candidate,
    Wavefront,
    vec3_of,
)

_ROUNDING = 2.0**-50
"""Of a coordinate: a few units in its last place."""


@standalone
def filter_hits(batch_address: Address) -> None:
    """Keep each of the wavefront's candidates that counts, if none before it was nearer."""
    batch = record(batch_address, RAY_BATCH, 0)
    tlas, wave = record(batch.tlas, TLAS, 0), flat_record(batch.wavefront, WAVEFRONT, 0)
    goal, candidates, first_row, has_tlas = batch.goal, wave.candidates, wave.first_row, tlas.first_child >= 0
    distances, crossings = pointer(batch.distances, np.float64), batch.crossings
    has_rules = (
        tlas.cull_backfaces | tlas.hidden | tlas.section_count | tlas.has_cutouts | batch.ends | (goal == ALL)
    )
    for place in range(wave.candidate_count):
        hit = record(candidates, CANDIDATE, place)
        ray, distance, error_bound = hit.ray, hit.distance, 0.0
        rank, t_max = hit.object_id << 32 | hit.triangle + 1, wave.t_max[ray]
        nearer = (distance < t_max) | ((distance == t_max) & (rank < wave.best[ray]))
        if not (nearer & (distance >= wave.t_min[ray])):
            continue
        if has_rules:
            counts, error_bound = _counts(batch, tlas, wave, hit)
            if not counts:
                continue
        if goal == ALL:
            listed = record(batch.listed, LISTED_HIT, min(batch.found, batch.capacity - 1))
            listed.distance, crossing = distance + 0.0, listed.crossing
            batch.found += 1
        else:
            if goal == DRAWN:
                instance = record(tlas.instances, INSTANCE, hit.object_id)
                if not hit.front and is_single_sided(record(instance.shape, SHAPE, 0), hit.triangle):
                    continue
                if wave.best[ray] != NO_HIT and not beats_best(batch, tlas, wave, hit):
                    continue
                t_max = min(t_max, distance + tie_reach(batch, tlas, instance, distance))
            else:
                t_max = -np.inf if goal == ANY else distance
            wave.t_max[ray], wave.best[ray] = t_max, rank
            update_box_t_max(wave, ray, t_max)
            if has_tlas:
                update_box_t_max(wave, ray | IN_TLAS, t_max)
            distances[first_row + ray] = distance + 0.0  # Adding zero turns -0.0 into 0.0.
            crossing = record(crossings, HIT_RECORD, first_row + ray)
        crossing.object_id, crossing.triangle = hit.object_id, hit.triangle
        crossing.front, crossing.error_bound = hit.front, error_bound
        crossing.weights[0], crossing.weights[1], crossing.weights[2] = hit.u + 0.0, hit.v + 0.0, hit.w + 0.0
    wave.candidate_count = 0


@inlined
def _counts(batch: RayBatch, tlas: Tlas, wave: Wavefront, hit: Candidate) -> tuple[bool, float]:
    """Whether the scene's rules and the ray's ends let a crossing count; and its error bound, if needed."""
    instance = record(tlas.instances, INSTANCE, hit.object_id)
    cutouts = record(instance.shape, SHAPE, 0).cutouts
    if (tlas.cull_backfaces and not hit.front) or is_hidden(tlas, hit.object_id, 3, hit.triangle):
        return False, 0.0
    if tlas.section_count and _is_sectioned(tlas, instance, wave, hit):
        return False, 0.0
    if cutouts and is_cut_out(record(cutouts, CUTOUTS, 0), hit.triangle, (hit.u, hit.v, hit.w)):
        return False, 0.0
    if not (batch.ends or batch.goal == ALL):
        return True, 0.0
    error_bound = _error_bound(instance, wave, hit)
    after_start = not batch.ends or hit.distance > error_bound
    before_end = batch.ends != BETWEEN_SURFACES or hit.distance < wave.length[hit.ray] - error_bound
    return after_start and before_end, error_bound


@inlined
def _is_sectioned(tlas: Tlas, instance: Instance, wave: Wavefront, hit: Candidate) -> bool:
    """What lies in a section's plane, as far as rounding can tell, stays."""
    origin = vec3_of(wave.origin, hit.ray)
    reach = vec3_of(wave.direction, hit.ray) * (hit.distance / wave.length[hit.ray])
    size = magnitude(origin) + magnitude(load(instance.centre, 0, 4)) + 4 * instance.radius
    for section in range(tlas.section_count):
        point, normal = load(tlas.sections, 8 * section, 4), load(tlas.sections, 8 * section + 4, 4)
        if dot((origin - point) + reach, normal) > _ROUNDING * (size + magnitude(point)):
            return True
    return False


@inlined
def _error_bound(instance: Instance, wave: Wavefront, hit: Candidate) -> float:
    """How far along the ray the rounding of coordinates can move this crossing.

    The surface is uncertain along its normal, so a glancing ray has more error bound.
    """
    normal, size = local_normal(instance, (hit.triangle, hit.u, hit.v, hit.w))
    world_size = magnitude(vec3_of(wave.origin, hit.ray)) + magnitude(load(instance.position, 0, 4))
    # A point that was found along another ray carries the rounding of that ray's length too.
    world_size = world_size + abs(hit.distance) + 16 * instance.radius
    inverse = instance.object_from_world
    stretch = absolute(load(inverse, 0, 4)) + absolute(load(inverse, 4, 4)) + absolute(load(inverse, 8, 4))
    error = _ROUNDING * dot(absolute(normal), stretch * world_size + size)
    return error * wave.length[hit.ray] / math.fabs(dot(normal, local_direction(instance, wave, hit.ray)))
