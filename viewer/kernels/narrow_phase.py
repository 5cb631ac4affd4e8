"""The narrow phase: a ray against one object's surface, in that object's coordinates."""

from typing import Any

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.crossings import offer
from viewer.kernels.lane_functions import bits, convert, lanes, lowest_bit, repeated
from viewer.kernels.memory import load, pointer, prefetch, record
from viewer.kernels.ray_sphere import meet_sphere
from viewer.kernels.ray_triangle import meet_triangles
from viewer.kernels.sources import SOURCE
from viewer.kernels.tree import LEAF_SIZE, leaf_range
from viewer.kernels.walking import drop_farther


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
def test_triangles(batch: Any, ray: Any) -> None:
    start, end = leaf_range(ray.child)
    batch.triangles_tested += end - start
    a, b, c = _corner(ray, np.int64(0)), _corner(ray, np.int64(1)), _corner(ray, np.int64(2))
    crossed, distances, (u, v, w), front = meet_triangles(ray, a, b, c)
    crossed &= (1 << end - start) - 1
    if crossed:
        while crossed:
            lane = lowest_bit(crossed)
            crossed &= crossed - 1
            triangle, is_front = np.int64(ray.triangles[lane]), bits(front) >> lane & 1 != 0
            offer(batch, ray, distances[lane], triangle, (u[lane], v[lane], w[lane]), is_front)
        drop_farther(ray)


@inlined
def _corner(ray: Any, corner: int) -> tuple[Any, Any, Any]:
    x, y, z = np.uint32(ray.axes[0]), np.uint32(ray.axes[1]), np.uint32(ray.axes[2])
    return _coordinates(ray, corner, x), _coordinates(ray, corner, y), _coordinates(ray, corner, z)


@inlined
def _coordinates(ray: Any, corner: int, axis: int) -> Any:
    """One coordinate of one corner of the four triangles, from the ray's origin."""
    at = ray.corners[corner, 0], ray.corners[corner, 1], ray.corners[corner, 2], ray.corners[corner, 3]
    if record(ray.source, SOURCE, 0).vertex_bytes == 12:
        narrow = (
            pointer(at[0], np.float32)[axis],
            pointer(at[1], np.float32)[axis],
            pointer(at[2], np.float32)[axis],
            pointer(at[3], np.float32)[axis],
        )
        return convert(lanes(narrow), np.float64) - ray.local_origin[axis]
    wide = (
        pointer(at[0], np.float64)[axis],
        pointer(at[1], np.float64)[axis],
        pointer(at[2], np.float64)[axis],
        pointer(at[3], np.float64)[axis],
    )
    return lanes(wide) - ray.local_origin[axis]


@inlined
def test_sphere(batch: Any, ray: Any, radius: float) -> None:
    direction = load(ray.local_direction, 0, 4)
    middle, half, closest = meet_sphere(load(ray.local_origin, 0, 4), direction, repeated(0.0, 4), radius)
    for side in range(2 if half > 0 else 1 if half == 0 else 0):
        along = half if side else -half
        point = closest + direction * along
        offer(
            batch, ray, (middle + along) * ray.length, np.int64(-1), (point[0], point[1], point[2]), side == 0
        )
    drop_farther(ray)
