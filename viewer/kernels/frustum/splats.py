"""A pixel's ray against the splats of clouds, by branch and bound through the TLAS and each BLAS.

`scene/visibility/splats.py` defines a splat. It works in the ray's frustum space: x and y from the ray,
across the view, and depth along the view.
"""

import math
from typing import Annotated

import numpy as np

from viewer.kernels.bvh.blas import BLAS, corner_at
from viewer.kernels.bvh.extents import slot_extents
from viewer.kernels.bvh.nodes import Node
from viewer.kernels.bvh.traversal import traversal_with
from viewer.kernels.compiling import inlined, standalone
from viewer.kernels.memory import load, pointer, record, store
from viewer.kernels.records import Address, Int, Numbers, StoredVec3, dtype_of
from viewer.kernels.simd.functions import absolute, make_vector, maximum, minimum, square_root, where
from viewer.kernels.simd.types import Float64x8, Vec3, Vec3x8
from viewer.kernels.simd.vec3 import columns_of, dot, magnitude, matrix_times
from viewer.kernels.tlas.layout import TLAS
from viewer.kernels.tlas.visibility import is_hidden

FRONTMOST, SURROUNDED = range(2)
"""Find the splat that is drawn on a ray, or whether nearer points lie on all sides of a place on it.

A splat covers its neighbours down a slope, but those see past it on their own side. Only what lies behind
the surface has points before it in every quadrant (after Pintus, Gobbetti and Agus 2011, "Real-time
Rendering of Massive Unstructured Raw Point Clouds using Screen-space Operators").
"""
_SURROUNDING_RADII = 3.0
"""A quadrant this wide holds about eleven points, so that it is next to never empty by chance."""
_ALL_QUADRANTS = 15
_ROUNDING = 2.0**-50
_BLAS_BYTES = BLAS.itemsize


class SplatQuery:
    goal: Int
    basis: Annotated[Numbers, np.float64, (3, 4)]  # the camera's right, up and forward
    near: float
    pixel_width: float  # at a depth, it is pixel_width + pixel_growth * depth
    pixel_growth: float
    point_size: float
    cone_slope: float
    lift_pixels: float
    dot_pixels: float
    least_splat_pixels: float
    most_pixels: float
    tlas: Address
    blases: Address  # over the points of each shape
    radii: Address  # float64 for each shape: its splat radius, or -1 if it is no cloud
    spreads: Address  # an address for each shape: of a float32 factor on that radius for each point, or 0
    widest_spreads: Address  # float64 for each shape
    matrices: Address
    shape_ids: Address  # int32
    hittable: Address  # bool
    stack: Address
    blas_stack: Address
    # The ray.
    origin: StoredVec3
    frustum_from_world: Annotated[Numbers, np.float64, (3, 4)]  # the linear part, column by column
    limit: float  # the depth of the best splat so far, at the ray
    # The BVH that is being traversed.
    object_id: Int
    blas: Address
    axes: Annotated[Numbers, np.float64, (3, 4)]
    position: StoredVec3
    centre: StoredVec3
    radius: float  # in the world
    point_spreads: Address
    widest_radius: float
    least_pixels: float
    # What was found.
    best_object: Int
    best_element: Int
    best_place: StoredVec3
    quadrants: Int


SPLAT_QUERY = dtype_of(SplatQuery)


@standalone
def trace_splats(query_address: Address, rays: Address, count: Int, found: Address, places: Address) -> None:
    """A ray is seven float64: its origin, a direction that advances one unit of depth, and its last depth.

    `found` (n, 2) of int32 gets the object and the point, or -1; SURROUNDED gives only some object that is
    not -1. `places` (n, 3) get where it lies from the ray's origin, along the camera's axes.
    """
    query = record(query_address, SPLAT_QUERY, 0)
    tlas = record(query.tlas, TLAS, 0)
    for row in range(count):
        ray, place = pointer(rays + 56 * row, np.float64), pointer(places + 24 * row, np.float64)
        direction = make_vector((ray[3], ray[4], ray[5], 0.0))
        _start_ray(query, make_vector((ray[0], ray[1], ray[2], 0.0)), direction, ray[6])
        _traverse_tlas(query, tlas.nodes, tlas.order, tlas.root, query.stack)
        pair = pointer(found + 8 * row, np.int32)
        pair[0], pair[1] = query.best_object, query.best_element
        x, y, depth = query.best_place[0], query.best_place[1], query.best_place[2]
        place[0] = x + depth * dot(direction, load(query.basis, 0, 4))
        place[1] = y + depth * dot(direction, load(query.basis, 4, 4))
        place[2] = depth


@inlined
def _start_ray(query: SplatQuery, origin: Vec3, direction: Vec3, depth: float) -> None:
    right, up, forward = load(query.basis, 0, 4), load(query.basis, 4, 4), load(query.basis, 8, 4)
    x, y = right - forward * dot(direction, right), up - forward * dot(direction, up)
    for axis in range(3):
        store(query.frustum_from_world, 4 * axis, make_vector((x[axis], y[axis], forward[axis], 0.0)))
    store(query.origin, 0, origin)
    query.limit = depth
    query.best_object = query.best_element = -1
    query.quadrants = 0


@inlined
def _bound_instances(query: SplatQuery, node: Node) -> Float64x8:
    offset = load(record(query.tlas, TLAS, 0).bvh_centre, 0, 4) - load(query.origin, 0, 4)
    return _bounds(
        query, node, query.frustum_from_world, matrix_times(query.frustum_from_world, offset), np.inf, 0.0
    )


@inlined
def _bound_points(query: SplatQuery, node: Node) -> Float64x8:
    return _bounds(query, node, query.axes, load(query.centre, 0, 4), query.widest_radius, query.least_pixels)


@inlined
def _bounds(
    query: SplatQuery, node: Node, axes: Numbers, centre: Vec3, radius: float, least_pixels: float
) -> Float64x8:
    """The least depth at the ray of any splat from each box; NaN where none reaches the ray."""
    middles, halves = _extents(node)
    x, half_x = _along(axes, 0, centre, middles, halves)
    y, half_y = _along(axes, 1, centre, middles, halves)
    depth, half_depth = _along(axes, 2, centre, middles, halves)
    x, y = maximum(absolute(x) - half_x, 0.0), maximum(absolute(y) - half_y, 0.0)
    gap, deepest = square_root(x * x + y * y), depth + half_depth
    pixel = deepest * query.pixel_growth + query.pixel_width
    reach = minimum(maximum(pixel * least_pixels, radius), pixel * query.most_pixels)
    bound = depth - half_depth + gap * query.cone_slope
    if query.goal == SURROUNDED:
        reach = reach * _SURROUNDING_RADII
    else:
        bound = bound - pixel * (query.cone_slope * query.lift_pixels)
    return where((gap <= reach) & (deepest >= query.near), bound, np.nan)


@inlined
def _extents(node: Node) -> tuple[Vec3x8, Vec3x8]:
    (x, half_x), (y, half_y), (z, half_z) = (
        slot_extents(node, 0),
        slot_extents(node, 1),
        slot_extents(node, 2),
    )
    return (x, y, z), (half_x, half_y, half_z)


@inlined
def _along(
    axes: Numbers, axis: Int, centre: Vec3, middles: Vec3x8, halves: Vec3x8
) -> tuple[Float64x8, Float64x8]:
    """The middle and the half size of the transformed boxes along one axis (Arvo 1990)."""
    x, y, z = axes[0, axis], axes[1, axis], axes[2, axis]
    middle = middles[0] * x + middles[1] * y + middles[2] * z + centre[axis]
    return middle, halves[0] * abs(x) + halves[1] * abs(y) + halves[2] * abs(z)


@inlined
def _visit_point(query: SplatQuery, element: Int) -> None:
    local = make_vector((*corner_at(record(query.blas, BLAS, 0), element, 0), 0.0))
    place = matrix_times(query.axes, local) + load(query.position, 0, 4)
    gap, depth = math.sqrt(place[0] * place[0] + place[1] * place[1]), place[2]
    pixel = query.pixel_width + query.pixel_growth * depth
    spread = np.float64(pointer(query.point_spreads, np.float32)[element]) if query.point_spreads else 1.0
    radius = min(max(query.radius * spread, pixel * query.least_pixels), pixel * query.most_pixels)
    on_cone = depth + query.cone_slope * gap
    if query.goal == SURROUNDED:
        reach, on_cone = _SURROUNDING_RADII * radius, on_cone + radius
    else:
        reach, on_cone = radius, on_cone - pixel * (query.cone_slope * query.lift_pixels)
    if not (
        (gap <= reach) & (on_cone <= query.limit) & (depth >= query.near) and _is_shown(query, element, local)
    ):
        return
    if query.goal == SURROUNDED:
        query.quadrants |= 1 << 2 * (place[0] > 0) + (place[1] > 0)
        if query.quadrants == _ALL_QUADRANTS:
            query.limit, query.best_object = -np.inf, query.object_id
    elif (
        on_cone < query.limit
        or query.best_object < 0
        or (query.object_id << 32 | element) < (query.best_object << 32 | query.best_element)
    ):
        query.limit = on_cone
        store(query.best_place, 0, place)
        query.best_object, query.best_element = query.object_id, element


@inlined
def _is_shown(query: SplatQuery, element: Int, local: Vec3) -> bool:
    """Neither hidden nor cut away. A point in a section's plane stays."""
    tlas = record(query.tlas, TLAS, 0)
    for section in range(tlas.section_count):
        x, y, z, position = columns_of(query.matrices, query.object_id)
        offset = x * local[0] + y * local[1] + z * local[2]
        point, normal = load(tlas.sections, 8 * section, 4), load(tlas.sections, 8 * section + 4, 4)
        if dot(offset + (position - point), normal) > _ROUNDING * (
            magnitude(offset) + magnitude(position) + magnitude(point)
        ):
            return False
    return not is_hidden(tlas, query.object_id, 1, element)


_traverse_blas = traversal_with(_bound_points, _visit_point)


@inlined
def _visit_instance(query: SplatQuery, number: Int) -> None:
    slot = np.int64(pointer(query.shape_ids, np.int32)[number])
    if slot < 0 or not pointer(query.hittable, np.uint8)[number]:
        return
    radius = pointer(query.radii, np.float64)[slot]
    if radius < 0 or (radius == 0 and query.goal == SURROUNDED):  # Loose points hide nothing.
        return
    query.object_id, query.blas = number, query.blases + slot * _BLAS_BYTES
    blas, (x, y, z, position) = record(query.blas, BLAS, 0), columns_of(query.matrices, number)
    store(query.axes, 0, matrix_times(query.frustum_from_world, x))
    store(query.axes, 4, matrix_times(query.frustum_from_world, y))
    store(query.axes, 8, matrix_times(query.frustum_from_world, z))
    position = matrix_times(query.frustum_from_world, position - load(query.origin, 0, 4))
    store(query.position, 0, position)
    store(query.centre, 0, matrix_times(query.axes, load(blas.centre, 0, 4)) + position)
    query.radius = radius * query.point_size * math.sqrt(max(dot(x, x), dot(y, y), dot(z, z)))
    query.point_spreads = pointer(query.spreads, np.int64)[slot]
    query.widest_radius = query.radius * pointer(query.widest_spreads, np.float64)[slot]
    query.least_pixels = query.least_splat_pixels if radius else query.dot_pixels
    _traverse_blas(query, blas.nodes, blas.order, blas.root, query.blas_stack)


_traverse_tlas = traversal_with(_bound_instances, _visit_instance)
