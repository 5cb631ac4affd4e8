"""The part of the scene behind a region of the picture, and where a box lies to it.

Kernels here work in frustum space: x to the right of the ray through the region's centre, y below it,
and depth along the view, all in world units. It is an affine image of the world: planes stay planes.
"""

import math
from typing import NamedTuple

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.simd.types import Triple

OUTSIDE, INTERSECTING, INSIDE = 0, 1, 2
STEEPEST = 4.0
"""Samples that lie farther apart in depth than this many times their gap are on different surfaces."""


class Frustum(NamedTuple):
    perspective: bool
    pixel: float
    """The size of a pixel at depth 1."""
    near: float
    far: float
    planes: np.ndarray
    """(n, 4): sides, near, far and sections. Each keeps what gives at most zero, in world units."""
    rounding: float
    """How far from a plane a point still lies in it."""
    outline: np.ndarray
    """(k, 2) pixels from the centre. With no rows, the planes alone bound the region."""
    left: float
    top: float
    """The corner of a grid of cells, each lying between four pixel centres."""
    windings: np.ndarray
    """How often the outline winds around each cell that it does not cross."""
    crossed: np.ndarray
    """Summed-area table of the cells that the outline crosses."""
    occlusion_map: np.ndarray
    """For each cell, the depth beyond which all is hidden. With no rows, nothing is."""
    reach: float
    """How far around its place an element is drawn, in pixels."""


@inlined
def pixel_size(frustum: Frustum, depth: float) -> float:
    return frustum.pixel * depth if frustum.perspective else frustum.pixel


@inlined
def view_direction(frustum: Frustum, x: float, y: float, depth: float) -> Triple:
    """The direction in which a place is seen."""
    return (x, y, depth) if frustum.perspective else (0.0, 0.0, 1.0)


@inlined
def normal_at(corners: np.ndarray, row: int) -> Triple:
    x, y, z = corners[row, 0, 0], corners[row, 0, 1], corners[row, 0, 2]
    ax, ay, az = corners[row, 1, 0] - x, corners[row, 1, 1] - y, corners[row, 1, 2] - z
    bx, by, bz = corners[row, 2, 0] - x, corners[row, 2, 1] - y, corners[row, 2, 2] - z
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@inlined
def rank(frustum: Frustum, x: float, y: float, depth: float) -> float:
    """Orders samples for a click at the centre: those drawn over it by depth, then the rest by their gap."""
    gap = math.sqrt(x * x + y * y)
    if gap > frustum.reach:
        return gap
    # On a sloping surface the sample nearest to the click wins, and not the one farthest up the slope.
    last = frustum.far + STEEPEST * frustum.reach * pixel_size(frustum, frustum.far)
    return depth + STEEPEST * gap * pixel_size(frustum, depth) - last


@inlined
def cell_range(low: float, high: float, count: int) -> tuple[int, int]:
    return int(min(max(low, 0.0), count - 1.0)), int(min(max(high, 0.0), count - 1.0)) + 1


@inlined
def side_of_outline(frustum: Frustum, x0: float, y0: float, x1: float, y1: float) -> int:
    """Where a rectangle of pixels lies to the outline."""
    if len(frustum.outline) == 0:
        return INSIDE
    rows, columns = frustum.windings.shape
    i0, i1 = cell_range(x0 - frustum.left, x1 - frustum.left, columns)
    j0, j1 = cell_range(y0 - frustum.top, y1 - frustum.top, rows)
    crossed = frustum.crossed
    if crossed[j1, i1] - crossed[j0, i1] - crossed[j1, i0] + crossed[j0, i0] > 0:
        return INTERSECTING
    return INSIDE if frustum.windings[j0, i0] != 0 else OUTSIDE


@inlined
def place_box(frustum: Frustum, centre: Triple, half: Triple) -> tuple[int, float]:
    """Where a box lies to the frustum, and the least rank in it. What is hidden counts as outside."""
    (x, y, z), (dx, dy, dz), planes, within = centre, half, frustum.planes, True
    for p in range(len(planes)):
        spread = abs(planes[p, 0]) * dx + abs(planes[p, 1]) * dy + abs(planes[p, 2]) * dz
        middle = planes[p, 0] * x + planes[p, 1] * y + planes[p, 2] * z + planes[p, 3]
        if not middle - spread <= 2 * frustum.rounding:
            return OUTSIDE, np.inf
        within &= middle + spread <= 0
    nearest = max(z - dz, frustum.near)
    a, b = 1 / pixel_size(frustum, nearest), 1 / pixel_size(frustum, max(z + dz, nearest))
    x0, x1 = min((x - dx) * a, (x - dx) * b), max((x + dx) * a, (x + dx) * b)
    y0, y1 = min((y - dy) * a, (y - dy) * b), max((y + dy) * a, (y + dy) * b)
    if is_occluded(frustum, x0, y0, x1, y1, nearest):
        return OUTSIDE, np.inf
    side = min(side_of_outline(frustum, x0, y0, x1, y1), INSIDE if within else INTERSECTING)
    return side, rank(frustum, max(x0, -x1, 0.0), max(y0, -y1, 0.0), nearest)


@inlined
def is_occluded(frustum: Frustum, x0: float, y0: float, x1: float, y1: float, depth: float) -> bool:
    """Whether a depth lies behind the occlusion map all over a rectangle of pixels."""
    rows, columns = frustum.occlusion_map.shape
    if rows == 0:
        return False
    i0, i1 = cell_range(x0 - frustum.left, x1 - frustum.left, columns)
    j0, j1 = cell_range(y0 - frustum.top, y1 - frustum.top, rows)
    for j in range(j0, j1):
        for i in range(i0, i1):
            if depth <= frustum.occlusion_map[j, i]:
                return False
    return True


@inlined
def winding_at(outline: np.ndarray, x: float, y: float) -> int:
    winding = 0
    for k in range(len(outline)):
        x0, y0, x1, y1 = outline[k - 1, 0], outline[k - 1, 1], outline[k, 0], outline[k, 1]
        if (y0 <= y) != (y1 <= y) and x0 + (y - y0) / (y1 - y0) * (x1 - x0) <= x:
            winding += 1 if y0 <= y else -1
    return winding


@inlined
def encloses(frustum: Frustum, x: float, y: float) -> bool:
    side = side_of_outline(frustum, x, y, x, y)
    return side == INSIDE or (side == INTERSECTING and winding_at(frustum.outline, x, y) != 0)
