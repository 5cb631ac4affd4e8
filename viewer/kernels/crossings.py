"""Which crossings of a surface count, and which of them is kept."""

import math
from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.cutouts import CUTOUTS, is_cut_out
from viewer.kernels.lane_functions import absolute, lanes
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.records import ALL, ANY, BETWEEN_SURFACES, CROSSING, LISTED, OBJECT, SHAPE, WORLD
from viewer.kernels.sources import SOURCE, corner_at
from viewer.kernels.vectors import cross, dot, magnitude

_ROUNDING = 2.0**-50
"""Of a coordinate: a few units in its last place."""


@inlined
def offer(batch: Any, ray: Any, distance: float, triangle: int, weights: Any, front: bool) -> None:
    """Keep a crossing of the ray's current object, if it counts and none before it was nearer."""
    rank = ray.object_id << 32 | triangle + 1
    nearer = (distance < ray.limit) | ((distance == ray.limit) & (rank < ray.best))
    if not (nearer & (distance >= ray.min_distance)):
        return
    world = record(batch.world, WORLD, 0)
    placed = record(world.objects, OBJECT, ray.object_id)
    cutouts = record(placed.shape, SHAPE, 0).cutouts
    if world.cull_backfaces and not front:
        return
    if world.section_count and _is_sectioned(world, placed, ray, distance):
        return
    if cutouts and is_cut_out(record(cutouts, CUTOUTS, 0), triangle, weights):
        return
    slack = _slack(placed, ray, distance, triangle, weights) if batch.ends or batch.goal == ALL else 0.0
    if batch.ends and not distance > slack:
        return
    if batch.ends == BETWEEN_SURFACES and not distance < ray.length - slack:
        return

    if batch.goal == ALL:
        listed = record(batch.listed, LISTED, min(batch.found, batch.capacity - 1))
        listed.distance, crossing = distance + 0.0, listed.crossing
        batch.found += 1
    else:
        ray.limit, ray.best = -np.inf if batch.goal == ANY else distance, rank
        pointer(batch.distances, np.float64)[ray.row] = distance + 0.0
        crossing = record(batch.crossings, CROSSING, ray.row)
    crossing.object_id, crossing.triangle = ray.object_id, triangle
    crossing.front, crossing.slack = front, slack
    for corner in range(3):
        crossing.weights[corner] = weights[corner] + 0.0  # Adding zero turns -0.0 into 0.0.


@inlined
def _is_sectioned(world: Any, placed: Any, ray: Any, distance: float) -> bool:
    """What lies in a section's plane, as far as rounding can tell, stays."""
    origin = load(ray.origin, 0, 4)
    reach = load(ray.direction, 0, 4) * (distance / ray.length)
    size = magnitude(origin) + magnitude(load(placed.centre, 0, 4)) + 4 * placed.radius
    for section in range(world.section_count):
        point, normal = load(world.sections, 8 * section, 4), load(world.sections, 8 * section + 4, 4)
        if dot((origin - point) + reach, normal) > _ROUNDING * (size + magnitude(point)):
            return True
    return False


@inlined
def _slack(placed: Any, ray: Any, distance: float, triangle: int, weights: Any) -> float:
    """How far along the ray the rounding of coordinates can move this crossing.

    The surface is uncertain along its normal, so a glancing ray has more slack.
    """
    normal = lanes((weights[0], weights[1], weights[2], 0.0))
    size = magnitude(normal)
    if triangle >= 0:
        source = record(ray.source, SOURCE, 0)
        a = lanes((*corner_at(source, triangle, 0), 0.0))
        ab = lanes((*corner_at(source, triangle, 1), 0.0)) - a
        ac = lanes((*corner_at(source, triangle, 2), 0.0)) - a
        normal, size = cross(ab, ac), magnitude(a) + magnitude(ab) + magnitude(ac)
    world_size = magnitude(load(ray.origin, 0, 4)) + magnitude(load(placed.position, 0, 4)) + abs(distance)
    # A point that was found along another ray carries the rounding of that ray's length too.
    world_size += 16 * placed.radius
    inverse = placed.object_from_world
    stretch = absolute(load(inverse, 0, 4)) + absolute(load(inverse, 4, 4)) + absolute(load(inverse, 8, 4))
    error = _ROUNDING * dot(absolute(normal), stretch * world_size + size)
    return error * ray.length / math.fabs(dot(normal, load(ray.local_direction, 0, 4)))
