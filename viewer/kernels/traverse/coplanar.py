"""The winner among surfaces in one place, in the order that `scene/visibility/coplanar.py` states."""

import math

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.compiling import inlined
from viewer.kernels.memory import load, pointer, record
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import make_vector
from viewer.kernels.simd.types import Triple, Vec3
from viewer.kernels.simd.vec3 import cross, dot, magnitude
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, Instance, Tlas
from viewer.kernels.tlas.visibility import material_of
from viewer.kernels.traverse.rays import HIT_RECORD, Ray, RayBatch

_WIDEST_GAP_PIXELS = 0.125
"""Seen from so close that the gap is wider, the two surfaces are told apart."""
_STEEPEST = 64.0
"""A glancing ray runs up to this many gaps between the two."""


@inlined
def tie_reach(batch: RayBatch, tlas: Tlas, instance: Instance, distance: float) -> float:
    """How far behind a crossing another one may lie and still tie with it."""
    return _STEEPEST * min(4 * tlas.coplanar_gap * instance.radius, _widest_gap(batch, distance))


@inlined
def beats_best(
    batch: RayBatch, tlas: Tlas, ray: Ray, distance: float, triangle: Int, weights: Triple, front: bool
) -> bool:
    """Whether a crossing of the ray's current object is drawn over the best one so far."""
    best = record(batch.crossings, HIT_RECORD, ray.row)
    behind = distance - pointer(batch.distances, np.float64)[ray.row]
    instance = record(tlas.instances, INSTANCE, ray.object_id)
    size, best_size = _size(instance), _size(record(tlas.instances, INSTANCE, best.object_id))
    gap = min(tlas.coplanar_gap * max(size, best_size), _widest_gap(batch, distance))
    if abs(behind) > _STEEPEST * gap or abs(behind) * _cosine(instance, ray, triangle, weights) > gap:
        return behind < 0
    if front != (best.front != 0):
        return front
    if ray.object_id != best.object_id:
        own, other = _size_class(size), _size_class(best_size)
        return own < other or (own == other and ray.object_id < best.object_id)
    shape = record(instance.shape, SHAPE, 0)
    material, best_material = material_of(shape, triangle), material_of(shape, np.int64(best.triangle))
    return bool(material > best_material or (material == best_material and triangle < best.triangle))


@inlined
def local_normal(ray: Ray, triangle: Int, weights: Triple) -> tuple[Vec3, float]:
    """At a crossing, of any length; and the size of the coordinates that it comes from."""
    if triangle < 0:
        on_sphere = make_vector((weights[0], weights[1], weights[2], 0.0))
        return on_sphere, magnitude(on_sphere)
    blas = record(ray.blas, BLAS, 0)
    a = make_vector((*corner_at(blas, triangle, 0), 0.0))
    ab = make_vector((*corner_at(blas, triangle, 1), 0.0)) - a
    ac = make_vector((*corner_at(blas, triangle, 2), 0.0)) - a
    return cross(ab, ac), magnitude(a) + magnitude(ab) + magnitude(ac)


@inlined
def _cosine(instance: Instance, ray: Ray, triangle: Int, weights: Triple) -> float:
    """Of the angle in the world between the ray and the normal."""
    normal, inverse = local_normal(ray, triangle, weights)[0], instance.object_from_world
    x, y, z = (
        dot(load(inverse, 0, 4), normal),
        dot(load(inverse, 4, 4), normal),
        dot(load(inverse, 8, 4), normal),
    )
    return abs(dot(normal, load(ray.local_direction, 0, 4))) / (math.sqrt(x * x + y * y + z * z) * ray.length)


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
