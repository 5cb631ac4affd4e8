"""The broad phase: a ray against the objects' bounding spheres, under a tree, nearest first."""

import math
from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.lane_functions import absolute, bits
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.narrow_phase import test_sphere
from viewer.kernels.ray_box import aim_at_boxes
from viewer.kernels.ray_sphere import bounding_span
from viewer.kernels.ray_triangle import aim_at_triangles
from viewer.kernels.records import BETWEEN_SURFACES, CROSSING, FLAT_LEAF, OBJECT, SHAPE, WORLD
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import leaf_range
from viewer.kernels.vectors import dot, magnitude, vector_at
from viewer.kernels.walking import begin_tree, drop_farther

NO_HIT = 2**63 - 1
_EASY_STEPS = 14
"""A flat world spares a ray little that takes no more than this."""


@inlined
def start_ray(batch: Any, ray: Any, row: int) -> bool:
    """Read one ray and note it as a miss, or as NaN if it is no ray. Returns whether to go on."""
    origin = vector_at(batch.origins + row * batch.origin_step, batch.origin_axis_step)
    direction = vector_at(batch.directions + row * batch.direction_step, batch.direction_axis_step)
    ray.min_distance = pointer(batch.min_distances + row * batch.min_step, np.float64)[0]
    ray.limit = pointer(batch.max_distances + row * batch.max_step, np.float64)[0]
    pointer(batch.distances, np.float64)[row] = np.inf
    record(batch.crossings, CROSSING, row).object_id = -1
    prefetch(batch.origins + (row + 16) * batch.origin_step)
    prefetch(batch.directions + (row + 16) * batch.direction_step)
    size = magnitude(direction)
    finite = bits((absolute(origin) < np.inf) & (absolute(direction) < np.inf)) == 15
    if not (finite & (size > 0) & (ray.min_distance <= ray.limit)):
        is_range = not (math.isnan(ray.min_distance) or math.isnan(ray.limit))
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
        ray.limit = ray.length
    store(ray.origin, 0, origin)
    store(ray.direction, 0, direction)
    ray.row, ray.best, ray.top = row, NO_HIT, 0

    world = record(batch.world, WORLD, 0)
    begin_tree(ray, world.nodes, world.order, world.first_child, False)
    if world.first_child < 0:  # One object, or none, needs no tree.
        return True
    start = _entry(ray, load(world.centre, 0, 4), world.radius)
    aim_at_boxes(ray, origin, direction, load(world.tree_centre, 0, 4), start)
    ray.world_aim = ray.aim
    return not math.isnan(start)


@inlined
def _entry(ray: Any, centre: Any, radius: float) -> float:
    """The distance from which the ray can hit what lies in a sphere; NaN if it cannot."""
    enter, leave = bounding_span(
        load(ray.origin, 0, 4), load(ray.direction, 0, 4), ray.length, centre, radius
    )
    return max(enter, ray.min_distance) if (enter <= ray.limit) & (leave >= ray.min_distance) else np.nan


@inlined
def enter_object(batch: Any, ray: Any) -> None:
    """If the ray meets the bounding sphere before its limit, hand it to the narrow phase."""
    ray.object_id = pointer(ray.order, np.int32)[leaf_range(ray.child)[0]]
    placed = record(record(batch.world, WORLD, 0).objects, OBJECT, ray.object_id)
    if not placed.is_hittable:
        return
    batch.spheres_tested += 1
    start = _entry(ray, load(placed.centre, 0, 4), placed.radius)
    if math.isnan(start):
        return
    origin, direction = _carry_into(placed, ray)
    shape = record(placed.shape, SHAPE, 0)
    if shape.is_sphere:
        test_sphere(batch, ray, shape.radius)
        drop_farther(ray)
    elif magnitude(origin) + magnitude(direction) < np.inf and magnitude(direction) > 0:
        ray.source, source = shape.source, record(shape.source, SOURCE, 0)
        begin_tree(ray, source.nodes, source.order, source.root, True)
        aim_at_boxes(ray, origin, direction, load(source.centre, 0, 4), start)
        aim_at_triangles(ray, direction)


@inlined
def enter_owner(world: Any, ray: Any) -> None:
    """In a flat world, carry the ray into the object of the leaf that it has come to."""
    if changes_owner(world, ray):
        aim_at_triangles(ray, _carry_into(record(world.objects, OBJECT, ray.object_id), ray)[1])


@inlined
def changes_owner(world: Any, ray: Any) -> bool:
    """Give the ray the object and mesh of its leaf in a flat world. Returns whether they are new to it."""
    owner = record(ray.order + 4 * leaf_range(ray.child)[0], FLAT_LEAF, 0).object_id
    if owner == ray.object_id:
        return False
    ray.object_id, ray.source = owner, record(record(world.objects, OBJECT, owner).shape, SHAPE, 0).source
    return True


@inlined
def note_excess(batch: Any, rays: int) -> None:
    """Threads may lose each other's sums, which only a choice between two equal answers rests on."""
    excess = 3 * batch.spheres_tested + batch.triangles_tested // 3 - _EASY_STEPS * rays
    if excess > 0:
        record(batch.world, WORLD, 0).excess += excess


@inlined
def _carry_into(placed: Any, ray: Any) -> tuple[Any, Any]:
    """The direction is not normalised again, so distances stay those of the world."""
    origin = _into_object(placed, load(ray.origin, 0, 4) - load(placed.position, 0, 4))
    direction = _into_object(placed, load(ray.direction, 0, 4))
    store(ray.local_origin, 0, origin)
    store(ray.local_direction, 0, direction)
    return origin, direction


@inlined
def _into_object(placed: Any, vector: Any) -> Any:
    columns = placed.object_from_world
    return load(columns, 0, 4) * vector[0] + load(columns, 4, 4) * vector[1] + load(columns, 8, 4) * vector[2]


@inlined
def leave_tree(batch: Any, ray: Any) -> bool:
    """Go on among the objects after a mesh. Returns whether any is left to try."""
    if ray.top <= 1:
        return False
    world = record(batch.world, WORLD, 0)
    ray.nodes, ray.order, ray.in_mesh, ray.floor = world.nodes, world.order, False, 1
    ray.aim = ray.world_aim
    drop_farther(ray)
    return ray.top > 1
