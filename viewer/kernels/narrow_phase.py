"""The narrow phase: a ray against one object's surface, in that object's coordinates."""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.crossings import offer
from viewer.kernels.lane_functions import convert, lanes, lowest_bit, repeated
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.ray_sphere import meet_sphere
from viewer.kernels.ray_triangle import meet_plane, meet_triangles
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import LEAF_SIZE, leaf_range


@inlined
def find_triangles(ray: Any) -> None:
    """Read the numbers of a leaf's triangles. A short leaf repeats its last."""
    start, end = leaf_range(ray.child)
    order, elements = pointer(ray.order, np.int32), record(ray.source, SOURCE, 0).elements
    for lane in range(LEAF_SIZE):
        ray.triangles[lane] = triangle = order[min(start + lane, end - 1)]
        prefetch(elements + 12 * triangle)


@inlined
def find_corners(ray: Any) -> None:
    source = record(ray.source, SOURCE, 0)
    elements, vertices, vertex_bytes = (
        pointer(source.elements, np.int32),
        source.vertices,
        source.vertex_bytes,
    )
    for lane in range(LEAF_SIZE):
        first = 3 * ray.triangles[lane]
        for corner in range(3):
            ray.corners[corner, lane] = address = vertices + vertex_bytes * elements[first + corner]
            prefetch(address)


@inlined
def test_triangles(ray: Any) -> int:
    """Note which of a leaf's triangles the ray's line crosses. Returns how many were tested."""
    start, end = leaf_range(ray.child)
    a, b, c = read_corners(ray)
    origin = (
        ray.local_origin[np.uint32(ray.axes[0])],
        ray.local_origin[np.uint32(ray.axes[1])],
        ray.local_origin[np.uint32(ray.axes[2])],
    )
    a, b, c = seen_from(origin, a), seen_from(origin, b), seen_from(origin, c)
    store(ray.depths, 0, a[2])
    store(ray.depths, 4, b[2])
    store(ray.depths, 8, c[2])
    crossed, (u, v, w) = meet_triangles(a, b, c, ray.shear_x, ray.shear_y)
    store(ray.barycentrics, 0, u)
    store(ray.barycentrics, 4, v)
    store(ray.barycentrics, 8, w)
    ray.crossed = crossed & (1 << end - start) - 1
    return end - start


@inlined
def offer_triangles(batch: Any, ray: Any) -> None:
    crossed, weights, z = ray.crossed, ray.barycentrics, ray.depths
    while crossed:
        lane = np.uint64(lowest_bit(crossed))
        crossed &= crossed - 1
        barycentrics = weights[0, lane], weights[1, lane], weights[2, lane]
        distance, spot, front = meet_plane(
            barycentrics, (z[0, lane], z[1, lane], z[2, lane]), ray.distance_per_z
        )
        offer(batch, ray, distance, np.int64(ray.triangles[lane]), spot, front)


@inlined
def read_corners(ray: Any) -> tuple[Any, Any, Any]:
    """The three corners of a leaf's triangles, each as (x, y, z) along the ray's axes."""
    return _corner(ray, 0), _corner(ray, 1), _corner(ray, 2)


@inlined
def seen_from(origin: Any, point: Any) -> tuple[Any, Any, Any]:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]


@inlined
def _corner(ray: Any, corner: int) -> tuple[Any, Any, Any]:
    x, y, z = np.uint32(ray.axes[0]), np.uint32(ray.axes[1]), np.uint32(ray.axes[2])
    return _coordinates(ray, corner, x), _coordinates(ray, corner, y), _coordinates(ray, corner, z)


@inlined
def _coordinates(ray: Any, corner: int, axis: int) -> Any:
    """One coordinate of one corner of the four triangles."""
    at = ray.corners[corner, 0], ray.corners[corner, 1], ray.corners[corner, 2], ray.corners[corner, 3]
    if record(ray.source, SOURCE, 0).vertex_bytes == 12:
        narrow = (
            pointer(at[0], np.float32)[axis],
            pointer(at[1], np.float32)[axis],
            pointer(at[2], np.float32)[axis],
            pointer(at[3], np.float32)[axis],
        )
        return convert(lanes(narrow), np.float64)
    wide = (
        pointer(at[0], np.float64)[axis],
        pointer(at[1], np.float64)[axis],
        pointer(at[2], np.float64)[axis],
        pointer(at[3], np.float64)[axis],
    )
    return lanes(wide)


@inlined
def test_sphere(batch: Any, ray: Any, radius: float) -> None:
    direction = load(ray.local_direction, 0, 4)
    middle, half, closest = meet_sphere(load(ray.local_origin, 0, 4), direction, repeated(0.0, 4), radius)
    for side in range(2 if half > 0 else 1 if half == 0 else 0):
        along = half if side else -half
        point = closest + direction * along
        offer(batch, ray, (middle + along) * ray.length, -1, (point[0], point[1], point[2]), side == 0)
