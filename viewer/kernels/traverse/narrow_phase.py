"""The narrow phase: a ray against one object's surface, in that object's coordinates."""

from typing import TypeVar

import numpy as np

from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.nodes import LEAF_SIZE, leaf_range
from viewer.kernels.compiling import inlined
from viewer.kernels.intersect.ray_sphere import intersect_sphere
from viewer.kernels.intersect.ray_triangle import intersect_plane, intersect_triangles
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import broadcast, convert, lowest_bit, make_vector
from viewer.kernels.simd.types import Float64x4, Simd, Triple, Vec3x4
from viewer.kernels.traverse.hit_filter import filter_hit
from viewer.kernels.traverse.rays import Ray, RayBatch

AnySimd = TypeVar("AnySimd", bound=Simd)


@inlined
def find_triangles(ray: Ray) -> None:
    """Read the numbers of a leaf's triangles. A short leaf repeats its last."""
    start, end = leaf_range(ray.child)
    order, elements = pointer(ray.order, np.int32), record(ray.blas, BLAS, 0).elements
    for lane in range(LEAF_SIZE):
        ray.triangles[lane] = triangle = order[min(start + lane, end - 1)]
        prefetch(elements + 12 * triangle)


@inlined
def find_corners(ray: Ray) -> None:
    blas = record(ray.blas, BLAS, 0)
    elements, vertices, vertex_bytes = (
        pointer(blas.elements, np.int32),
        blas.vertices,
        blas.vertex_bytes,
    )
    for lane in range(LEAF_SIZE):
        first = 3 * ray.triangles[lane]
        for corner in range(3):
            ray.corners[corner, lane] = address = vertices + vertex_bytes * elements[first + corner]
            prefetch(address)


@inlined
def test_triangles(ray: Ray) -> int:
    """Note which of a leaf's triangles the ray's line crosses. Returns how many were tested."""
    start, end = leaf_range(ray.child)
    a, b, c = read_corners(ray)
    origin = (
        ray.local_origin[np.uint32(ray.axes[0])],
        ray.local_origin[np.uint32(ray.axes[1])],
        ray.local_origin[np.uint32(ray.axes[2])],
    )
    a, b, c = relative_to(origin, a), relative_to(origin, b), relative_to(origin, c)
    store(ray.depths, 0, a[2])
    store(ray.depths, 4, b[2])
    store(ray.depths, 8, c[2])
    crossed, (u, v, w) = intersect_triangles(a, b, c, ray.shear_x, ray.shear_y)
    store(ray.barycentrics, 0, u)
    store(ray.barycentrics, 4, v)
    store(ray.barycentrics, 8, w)
    ray.crossed = crossed & (1 << end - start) - 1
    return end - start


@inlined
def filter_triangle_hits(batch: RayBatch, ray: Ray) -> None:
    crossed, weights, z = ray.crossed, ray.barycentrics, ray.depths
    while crossed:
        lane = np.uint64(lowest_bit(crossed))
        crossed &= crossed - 1
        barycentrics = weights[0, lane], weights[1, lane], weights[2, lane]
        distance, sample, front = intersect_plane(
            barycentrics, (z[0, lane], z[1, lane], z[2, lane]), ray.distance_per_z
        )
        filter_hit(batch, ray, distance, np.int64(ray.triangles[lane]), sample, front)


@inlined
def read_corners(ray: Ray) -> tuple[Vec3x4, Vec3x4, Vec3x4]:
    """The three corners of a leaf's triangles, each as (x, y, z) along the ray's axes."""
    return _corner(ray, 0), _corner(ray, 1), _corner(ray, 2)


@inlined
def relative_to(origin: Triple, point: tuple[AnySimd, AnySimd, AnySimd]) -> tuple[AnySimd, AnySimd, AnySimd]:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]


@inlined
def _corner(ray: Ray, corner: Int) -> Vec3x4:
    x, y, z = np.uint32(ray.axes[0]), np.uint32(ray.axes[1]), np.uint32(ray.axes[2])
    return _coordinates(ray, corner, x), _coordinates(ray, corner, y), _coordinates(ray, corner, z)


@inlined
def _coordinates(ray: Ray, corner: Int, axis: Int) -> Float64x4:
    """One coordinate of one corner of the four triangles."""
    at = ray.corners[corner, 0], ray.corners[corner, 1], ray.corners[corner, 2], ray.corners[corner, 3]
    if record(ray.blas, BLAS, 0).vertex_bytes == 12:
        narrow = (
            pointer(at[0], np.float32)[axis],
            pointer(at[1], np.float32)[axis],
            pointer(at[2], np.float32)[axis],
            pointer(at[3], np.float32)[axis],
        )
        return convert(make_vector(narrow), np.float64)
    wide = (
        pointer(at[0], np.float64)[axis],
        pointer(at[1], np.float64)[axis],
        pointer(at[2], np.float64)[axis],
        pointer(at[3], np.float64)[axis],
    )
    return make_vector(wide)


@inlined
def test_sphere(batch: RayBatch, ray: Ray, radius: float) -> None:
    direction = load(ray.local_direction, 0, 4)
    middle, half, closest = intersect_sphere(
        load(ray.local_origin, 0, 4), direction, broadcast(0.0, 4), radius
    )
    for side in range(2 if half > 0 else 1 if half == 0 else 0):
        along = half if side else -half
        point = closest + direction * along
        filter_hit(batch, ray, (middle + along) * ray.length, -1, (point[0], point[1], point[2]), side == 0)
