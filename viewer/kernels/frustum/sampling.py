"""Samples on triangles, lines and points that lie within a frustum."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined, standalone_on_arrays
from viewer.kernels.frustum.clipping import (
    MIDDLE,
    SAMPLE,
    between_planes,
    blend,
    clip,
    pixel_at,
    share_in_space,
)
from viewer.kernels.frustum.culling import (
    INTERSECTING,
    Frustum,
    encloses,
    is_occluded,
    normal_at,
    rank,
    side_of_outline,
    view_direction,
)
from viewer.kernels.intersect.alpha_test import CUTOUTS, is_cut_out
from viewer.kernels.memory import record
from viewer.kernels.records import Address
from viewer.kernels.tlas.layout import INSTANCE, SHAPE, TLAS

GIVEN, ANY_SAMPLE = -1, 0
_INSET_PIXELS = 0.01
"""A ray at the very edge of a triangle might pass it, or slip by the face that hides it."""
_EDGE_ON = 1e-6
"""A cosine that the rounding of float32 coordinates cannot tell from zero."""


@standalone_on_arrays
def sample_elements(
    frustum: Frustum,
    corners: np.ndarray,
    inside: np.ndarray,
    count: int,
    rows: np.ndarray,
    attempt: int,
    facing_only: bool,
    weights: np.ndarray,
    places: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """A sample within the frustum on each of `corners[rows]`, elements of `count` corners.

    GIVEN checks `weights`, and ANY_SAMPLE finds a sample whenever there is one. Fills `places` (n, 4) with
    pixel, depth and rank; the rank is infinite for no sample, and the depth for one behind the occlusion map.
    """
    for n in range(len(rows)):
        places[n, 3], whole = np.inf, inside[rows[n]]
        _take_element(corners, rows[n], count, scratch)
        if attempt == GIVEN:
            for column in range(6):
                scratch[SAMPLE, column] = 0.0
                for corner in range(count):
                    scratch[SAMPLE, column] += weights[n, corner] * scratch[corner, column]
            if not (whole or between_planes(frustum, scratch)):
                continue
        size = count if whole else clip(frustum, scratch, count)
        if size == 0:
            continue
        _find_middle(scratch, size)
        if attempt == ANY_SAMPLE:
            blend(scratch, SAMPLE, MIDDLE, MIDDLE, 0.0)
        x, y = pixel_at(frustum, scratch, SAMPLE)
        if not (
            whole
            or encloses(frustum, x, y)
            or (attempt == ANY_SAMPLE and _intersect_outline(frustum, scratch, size))
        ):
            continue
        if not (facing_only and count == 3 and _edge_on(frustum, corners, rows[n], scratch)):
            _write_sample(frustum, scratch, count, weights, places, n)


@compiled
def scatter_samples(
    frustum: Frustum,
    corners: np.ndarray,
    inside: np.ndarray,
    count: int,
    rows: np.ndarray,
    attempts: tuple[int, int],
    facing_only: bool,
    found: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Further samples on those elements, one for each of a range of attempts from 1 on.

    Only those within the frustum and before the occlusion map are written, with their rows in `found`.
    Returns how many those are.
    """
    n = 0
    for row in rows:
        _take_element(corners, row, count, scratch)
        size = count if inside[row] else clip(frustum, scratch, count)
        if size == 0:
            continue
        _find_middle(scratch, size)
        for attempt in range(attempts[0], attempts[1]):
            _scatter(scratch, size, attempt)
            x, y = pixel_at(frustum, scratch, SAMPLE)
            if not (inside[row] or encloses(frustum, x, y)):
                continue
            if not (facing_only and count == 3 and _edge_on(frustum, corners, row, scratch)):
                _write_sample(frustum, scratch, count, weights, places, n)
                found[n] = row
                n += places[n, 2] < np.inf
    return n


@inlined
def _take_element(corners: np.ndarray, row: int, count: int, polygon: np.ndarray) -> None:
    for corner in range(count):
        for axis in range(3):
            polygon[corner, axis] = corners[row, corner, axis]
            polygon[corner, 3 + axis] = axis == corner


@inlined
def _find_middle(polygon: np.ndarray, size: int) -> None:
    for column in range(6):
        total = 0.0
        for corner in range(size):
            total += polygon[corner, column]
        polygon[MIDDLE, column] = total / size


@inlined
def _write_sample(
    frustum: Frustum, polygon: np.ndarray, count: int, weights: np.ndarray, places: np.ndarray, n: int
) -> None:
    x, y = pixel_at(frustum, polygon, SAMPLE)
    places[n, 3] = rank(frustum, x, y, polygon[SAMPLE, 2])
    for corner in range(3):
        weights[n, corner] = polygon[SAMPLE, 3 + corner]
    if count == 3:
        middle_x, middle_y = pixel_at(frustum, polygon, MIDDLE)
        share = min(0.5, _INSET_PIXELS / math.sqrt((middle_x - x) ** 2 + (middle_y - y) ** 2))
        blend(polygon, SAMPLE, SAMPLE, MIDDLE, share_in_space(frustum, polygon, SAMPLE, MIDDLE, share))
    (x, y), depth = pixel_at(frustum, polygon, SAMPLE), polygon[SAMPLE, 2]
    places[n, 0], places[n, 1] = x, y
    places[n, 2] = np.inf if is_occluded(frustum, x, y, x, y, depth) else depth


@compiled
def find_cut_out(
    tlas: Address, objects: np.ndarray, triangles: np.ndarray, weights: np.ndarray, cut: np.ndarray
) -> None:
    """Fill `cut` for samples on triangles of the TLAS at an address."""
    for n in range(len(objects)):
        instance = record(record(tlas, TLAS, 0).instances, INSTANCE, objects[n])
        cutouts = record(instance.shape, SHAPE, 0).cutouts if instance.is_hittable else 0
        sample = weights[n, 0], weights[n, 1], weights[n, 2]
        cut[n] = cutouts != 0 and is_cut_out(record(cutouts, CUTOUTS, 0), triangles[n], sample)


@inlined
def _edge_on(frustum: Frustum, corners: np.ndarray, row: int, polygon: np.ndarray) -> bool:
    nx, ny, nz = normal_at(corners, row)
    x, y, z = view_direction(frustum, polygon[SAMPLE, 0], polygon[SAMPLE, 1], polygon[SAMPLE, 2])
    lengths = math.sqrt((nx * nx + ny * ny + nz * nz) * (x * x + y * y + z * z))
    return not abs(nx * x + ny * y + nz * z) > _EDGE_ON * lengths


@inlined
def _scatter(polygon: np.ndarray, size: int, attempt: int) -> None:
    """Near each corner first, then evenly over the polygon, by the R2 sequence (Roberts 2018)."""
    corner = np.int64(np.uint32(attempt) % np.uint32(size))
    along, outward = attempt * 0.7548776662466927, attempt * 0.5698402909980532
    along, inward = along - np.floor(along), 1 - math.sqrt(outward - np.floor(outward))
    if attempt <= size:
        along, inward = 0.0, 0.0
    blend(polygon, SAMPLE, corner, corner + 1 if corner + 1 < size else 0, along)
    blend(polygon, SAMPLE, SAMPLE, MIDDLE, inward)


@inlined
def _intersect_outline(frustum: Frustum, polygon: np.ndarray, size: int) -> bool:
    """Set the sample to where the outline crosses an edge of the polygon.

    No outline fits inside a clipped polygon, as the frustum's sides cut a little off the outline's box.
    """
    left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
    for row in range(size):
        x, y = pixel_at(frustum, polygon, row)
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    if side_of_outline(frustum, left, top, right, bottom) != INTERSECTING:
        return False
    outline = frustum.outline
    for k in range(len(outline)):
        x0, y0, x1, y1 = outline[k - 1, 0], outline[k - 1, 1], outline[k, 0], outline[k, 1]
        if max(x0, x1) < left or min(x0, x1) > right or max(y0, y1) < top or min(y0, y1) > bottom:
            continue
        before = size - 1
        for row in range(size):
            (ax, ay), (bx, by) = pixel_at(frustum, polygon, before), pixel_at(frustum, polygon, row)
            area = (bx - ax) * (y1 - y0) - (by - ay) * (x1 - x0)
            share = ((x0 - ax) * (y1 - y0) - (y0 - ay) * (x1 - x0)) / area
            if 0 <= share <= 1 and 0 <= ((x0 - ax) * (by - ay) - (y0 - ay) * (bx - ax)) / area <= 1:
                blend(polygon, SAMPLE, before, row, share_in_space(frustum, polygon, before, row, share))
                return True
            before = row
    return False
