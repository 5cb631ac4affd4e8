"""Spots on triangles, lines and points that lie within a frustum.

An element is clipped as a polygon whose rows are x, y, depth and the weights of its three corners.
"""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.cutouts import CUTOUTS, is_cut_out
from viewer.kernels.frustum import (
    CROSSING,
    Frustum,
    encloses,
    normal_at,
    pixel_size,
    rank,
    side_of_outline,
    sight_to,
)
from viewer.kernels.memory import record
from viewer.kernels.records import OBJECT, SHAPE, WORLD

GIVEN, ANY = -1, 0
SCRATCH_SHAPE = (66, 6)
_HALF, _MIDDLE, _SPOT = 32, 64, 65
_INSET_PIXELS = 0.01
"""A ray at the very edge of a triangle might pass it, or slip by the face that hides it."""
_EDGE_ON = 1e-6
"""A cosine that the rounding of float32 coordinates cannot tell from zero."""


@compiled
def find_spots(
    frustum: Frustum,
    corners: np.ndarray,
    count: int,
    rows: np.ndarray,
    attempt: int,
    facing_only: bool,
    weights: np.ndarray,
    places: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """A spot within the frustum on each of `corners[rows]`, elements of `count` corners.

    GIVEN checks `weights`, ANY finds a spot whenever there is one, and each higher `attempt` tries
    another. Fills `places` (n, 4) with pixel, depth and rank; the rank is infinite for no spot.
    """
    for n in range(len(rows)):
        places[n, 3] = np.inf
        for corner in range(count):
            for axis in range(3):
                scratch[corner, axis] = corners[rows[n], corner, axis]
                scratch[corner, 3 + axis] = axis == corner
        if attempt == GIVEN:
            for column in range(6):
                scratch[_SPOT, column] = 0.0
                for corner in range(count):
                    scratch[_SPOT, column] += weights[n, corner] * scratch[corner, column]
            if not _between_planes(frustum, scratch):
                continue
        size = _clip(frustum, scratch, count)
        if size == 0:
            continue
        for column in range(6):
            total = 0.0
            for corner in range(size):
                total += scratch[corner, column]
            scratch[_MIDDLE, column] = total / size
        if attempt == ANY:
            _blend(scratch, _SPOT, _MIDDLE, _MIDDLE, 0.0)
        elif attempt > ANY:
            _scatter(scratch, size, attempt)
        x, y = _pixel(frustum, scratch, _SPOT)
        if not (encloses(frustum, x, y) or (attempt == ANY and _meet_outline(frustum, scratch, size))):
            continue
        if facing_only and count == 3 and _edge_on(frustum, corners, rows[n], scratch):
            continue
        x, y = _pixel(frustum, scratch, _SPOT)
        places[n, 3] = rank(frustum, x, y, scratch[_SPOT, 2])
        for corner in range(3):
            weights[n, corner] = scratch[_SPOT, 3 + corner]
        if count == 3:
            middle_x, middle_y = _pixel(frustum, scratch, _MIDDLE)
            share = min(0.5, _INSET_PIXELS / math.sqrt((middle_x - x) ** 2 + (middle_y - y) ** 2))
            _blend(scratch, _SPOT, _SPOT, _MIDDLE, _in_depth(frustum, scratch, _SPOT, _MIDDLE, share))
        places[n, 0], places[n, 1] = _pixel(frustum, scratch, _SPOT)
        places[n, 2] = scratch[_SPOT, 2]


@compiled
def find_cut_out(
    world: int, objects: np.ndarray, triangles: np.ndarray, weights: np.ndarray, cut: np.ndarray
) -> None:
    """Fill `cut` for spots on triangles of the WORLD at an address."""
    for n in range(len(objects)):
        placed = record(record(world, WORLD, 0).objects, OBJECT, objects[n])
        cutouts = record(placed.shape, SHAPE, 0).cutouts if placed.shape else 0
        spot = weights[n, 0], weights[n, 1], weights[n, 2]
        cut[n] = cutouts != 0 and is_cut_out(record(cutouts, CUTOUTS, 0), placed.alpha, triangles[n], spot)


@inlined
def _pixel(frustum: Frustum, polygon: np.ndarray, row: int) -> tuple[float, float]:
    scale = 1 / pixel_size(frustum, polygon[row, 2])
    return polygon[row, 0] * scale, polygon[row, 1] * scale


@inlined
def _edge_on(frustum: Frustum, corners: np.ndarray, row: int, polygon: np.ndarray) -> bool:
    nx, ny, nz = normal_at(corners, row)
    x, y, z = sight_to(frustum, polygon[_SPOT, 0], polygon[_SPOT, 1], polygon[_SPOT, 2])
    lengths = math.sqrt((nx * nx + ny * ny + nz * nz) * (x * x + y * y + z * z))
    return not abs(nx * x + ny * y + nz * z) > _EDGE_ON * lengths


@inlined
def _in_depth(frustum: Frustum, polygon: np.ndarray, start: int, end: int, share: float) -> float:
    """A share of the way between two rows in the picture, as a share of the way in space."""
    first = share * pixel_size(frustum, polygon[start, 2])
    return first / (first + (1 - share) * pixel_size(frustum, polygon[end, 2]))


@inlined
def _blend(polygon: np.ndarray, row: int, start: int, end: int, share: float) -> None:
    for column in range(6):
        polygon[row, column] = polygon[start, column] + share * (
            polygon[end, column] - polygon[start, column]
        )


@inlined
def _height(frustum: Frustum, plane: int, polygon: np.ndarray, row: int) -> float:
    height = frustum.planes[plane, 3]
    for axis in range(3):
        height += frustum.planes[plane, axis] * polygon[row, axis]
    return height if abs(height) > frustum.rounding else 0.0


@inlined
def _between_planes(frustum: Frustum, polygon: np.ndarray) -> bool:
    highest = 0.0
    for plane in range(len(frustum.planes)):
        highest = max(highest, _height(frustum, plane, polygon, _SPOT))
    return highest <= 0


@inlined
def _clip(frustum: Frustum, polygon: np.ndarray, size: int) -> int:
    """Cut a polygon by every plane, and return its size. What only touches the kept side is gone."""
    for plane in range(len(frustum.planes)):
        lowest, highest = np.inf, -np.inf
        for row in range(size):
            height = _height(frustum, plane, polygon, row)
            lowest, highest = min(lowest, height), max(highest, height)
        if highest <= 0:
            continue
        if lowest >= 0:
            return 0
        kept, before = 0, size - 1
        for row in range(size):
            start, end = _height(frustum, plane, polygon, before), _height(frustum, plane, polygon, row)
            if min(start, end) < 0 < max(start, end) and kept < _HALF:
                _blend(polygon, _HALF + kept, before, row, start / (start - end))
                kept += 1
            if end <= 0 and kept < _HALF:
                _blend(polygon, _HALF + kept, row, row, 0.0)
                kept += 1
            before = row
        size = kept
        for row in range(size):
            _blend(polygon, row, _HALF + row, _HALF + row, 0.0)
    return size


@inlined
def _scatter(polygon: np.ndarray, size: int, attempt: int) -> None:
    """Near each corner first, then evenly over the polygon."""
    corner = attempt % size
    along, inward = (attempt * 0.7548776662466927) % 1, 1 - math.sqrt((attempt * 0.5698402909980532) % 1)
    if attempt <= size:
        along, inward = 0.0, 0.0
    _blend(polygon, _SPOT, corner, (corner + 1) % size, along)
    _blend(polygon, _SPOT, _SPOT, _MIDDLE, inward)


@inlined
def _meet_outline(frustum: Frustum, polygon: np.ndarray, size: int) -> bool:
    """Set the spot to where the outline crosses an edge of the polygon.

    No outline fits inside a clipped polygon, as the frustum's sides cut a little off the outline's box.
    """
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for row in range(size):
        x, y = _pixel(frustum, polygon, row)
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    if side_of_outline(frustum, left, top, right, bottom) != CROSSING:
        return False
    outline = frustum.outline
    for k in range(len(outline)):
        x0, y0, x1, y1 = outline[k - 1, 0], outline[k - 1, 1], outline[k, 0], outline[k, 1]
        if max(x0, x1) < left or min(x0, x1) > right or max(y0, y1) < top or min(y0, y1) > bottom:
            continue
        before = size - 1
        for row in range(size):
            (ax, ay), (bx, by) = _pixel(frustum, polygon, before), _pixel(frustum, polygon, row)
            area = (bx - ax) * (y1 - y0) - (by - ay) * (x1 - x0)
            share = ((x0 - ax) * (y1 - y0) - (y0 - ay) * (x1 - x0)) / area
            if 0 <= share <= 1 and 0 <= ((x0 - ax) * (by - ay) - (y0 - ay) * (bx - ax)) / area <= 1:
                _blend(polygon, _SPOT, before, row, _in_depth(frustum, polygon, before, row, share))
                return True
            before = row
    return False
