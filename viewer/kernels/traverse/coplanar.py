"""The winner among surfaces in one place, in the order that `scene/visibility/coplanar.py` states."""

import math
from typing import TypeAlias

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Vec3
from viewer.kernels.simd.vec3 import cross, dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, Instance, Tlas
from viewer.kernels.tlas.visibility import is_translucent, material_of
from viewer.kernels.traverse.object_space import into_object
from viewer.kernels.traverse.rays import HIT_RECORD, RayBatch
from viewer.kernels.traverse.wavefront import Candidate, Wavefront, one_ray, vectors_of

Place: TypeAlias = tuple[Int, float, float, float]
"""A crossing's triangle and weights."""

_WIDEST_GAP_PIXELS = 0.125
"""Seen from so close that the gap is wider, the two surfaces are told apart."""
_STEEPEST = 64.0
"""A glancing ray runs up to this many gaps between the two."""


@inlined
def tie_reach(batch: RayBatch, tlas: Tlas, instance: Instance, distance: float) -> float:
    """How far behind a crossing another one may lie and still tie with it."""
    return _STEEPEST * min(4 * tlas.coplanar_gap * instance.radius, _widest_gap(batch, distance))


@inlined
def beats_best(batch: RayBatch, tlas: Tlas, wave: Wavefront, hit: Candidate) -> bool:
    """Whether a crossing is drawn over its ray's best one so far."""
    row, distance, triangle = wave.first_row + hit.ray, hit.distance, hit.triangle
    best = record(batch.crossings, HIT_RECORD, row)
    behind = distance - pointer(batch.distances, np.float64)[row]
    instance = record(tlas.instances, INSTANCE, hit.object_id)
    size, best_size = _size(instance), _size(record(tlas.instances, INSTANCE, best.object_id))
    gap = min(tlas.coplanar_gap * max(size, best_size), _widest_gap(batch, distance))
    if abs(behind) > _STEEPEST * gap:
        return behind < 0
    # The gap is measured from the farther surface, so it does not matter which of the two was met first.
    farther, place = instance, (triangle, hit.u, hit.v, hit.w)
    if behind < 0:
        farther = record(tlas.instances, INSTANCE, best.object_id)
        place = np.int64(best.triangle), best.weights[0], best.weights[1], best.weights[2]
    if abs(behind) * _cosine(farther, wave, hit.ray, place) > gap:
        return behind < 0
    translucent = is_translucent(tlas, np.int64(hit.object_id), np.int64(triangle))
    if translucent != is_translucent(tlas, np.int64(best.object_id), np.int64(best.triangle)):
        return translucent
    if hit.front != best.front:
        return hit.front != 0
    if hit.object_id != best.object_id:
        own, other = _size_class(size), _size_class(best_size)
        return own < other or (own == other and hit.object_id < best.object_id)
    shape = record(instance.shape, SHAPE, 0)
    material, best_material = material_of(shape, triangle), material_of(shape, np.int64(best.triangle))
    return bool(material > best_material or (material == best_material and triangle < best.triangle))


@inlined
def local_normal(instance: Instance, place: Place) -> tuple[Vec3, float]:
    """At a crossing, of any length; and the size of the coordinates that it comes from."""
    triangle, u, v, w = place
    if triangle < 0:
        on_sphere = make_vector((u, v, w, 0.0))
        return on_sphere, magnitude(on_sphere)
    blas = record(record(instance.shape, SHAPE, 0).blas, BLAS, 0)
    a = make_vector((*corner_at(blas, triangle, 0), 0.0))
    ab = make_vector((*corner_at(blas, triangle, 1), 0.0)) - a
    ac = make_vector((*corner_at(blas, triangle, 2), 0.0)) - a
    return cross(ab, ac), magnitude(a) + magnitude(ab) + magnitude(ac)


@inlined
def local_direction(instance: Instance, wave: Wavefront, ray: Int) -> Vec3:
    x, y, z = into_object(instance, vectors_of(wave.direction, ray, one_ray()))
    return make_vector((x[0], y[0], z[0], 0.0))


@inlined
def _cosine(instance: Instance, wave: Wavefront, ray: Int, place: Place) -> float:
    """Of the angle in the world between the ray and the normal."""
    normal, inverse = local_normal(instance, place)[0], instance.object_from_world
    x, y, z = (
        dot(load(inverse, 0, 4), normal),
        dot(load(inverse, 4, 4), normal),
        dot(load(inverse, 8, 4), normal),
    )
    along = dot(normal, local_direction(instance, wave, ray))
    return abs(along) / (math.sqrt(x * x + y * y + z * z) * wave.length[ray])


@inlined
def _widest_gap(batch: RayBatch, distance: float) -> float:
    return _WIDEST_GAP_PIXELS * (batch.pixel_width + batch.pixel_growth * abs(distance))


@inlined
def _size(instance: Instance) -> float:
    """The diagonal of the shape's box, at the object's scale."""
    shape = record(instance.shape, SHAPE, 0)
    half_size = load(shape.half_size, 0, 4)
    return 2 * math.sqrt(dot(half_size, half_size)) * instance.radius / shape.radius


@inlined
def _size_class(size: float) -> int:
    return math.floor(4 * math.log2(size) + 0.5)
