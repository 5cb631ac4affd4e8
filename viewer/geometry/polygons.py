"""Polygons into triangles, for every format."""

from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.ear_clipping import clip_ears
from viewer.geometry.runs import ranges, starts_of
from viewer.progress import report

_BLOCK_CORNERS = 32_768
# Up to this size, trying every corner as the hub of a fan beats clipping the polygons one by one.
_MOST_HUBS = 10
# Of a polygon's extent squared: a turn this slight is a straight corner with rounding.
_STRAIGHT = 1e-12


def triangulate(vertices: Floats, corners: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Split polygons, given as their vertex rows end to end and the size of each.

    Returns the triangles (m, 3) as positions in `corners`, and each one's polygon (m,).
    A polygon gives size - 2 triangles that keep its winding: a fan from its first corner if it is convex,
    else its ears. If a corner is not finite, all of them hold that corner, so all are skipped.
    """
    sizes = np.asarray(sizes, np.int64)
    counts = np.maximum(sizes - 2, 0)
    first_corners, first_rows = starts_of(sizes), starts_of(counts)
    triangles: Ints = np.empty((counts.sum(), 3), np.int32 if len(corners) < 2**31 else np.int64)
    triangles[:, 0] = np.repeat(first_corners, counts)
    triangles[:, 1] = ranges(first_corners + 1, counts)
    triangles[:, 2] = triangles[:, 1] + 1
    for size, polygons in _by_size(sizes):
        rows = corners.take(first_corners[polygons] + np.arange(size)[:, None])
        with np.errstate(all="ignore"):
            chosen, pieces = _other_than_fans(vertices.take(rows, axis=0).transpose(2, 0, 1))
        polygons = polygons[chosen, None]
        triangles[first_rows[polygons] + np.arange(size - 2)] = pieces + first_corners[polygons, None]
    return triangles, np.repeat(np.arange(len(sizes), dtype=triangles.dtype), counts)


def segments_of(sizes: Ints) -> tuple[Ints, Ints]:
    """Split polylines likewise: the segments (l, 2) as positions, and each one's polyline (l,)."""
    counts = np.maximum(sizes - 1, 0)
    return np.add.outer(ranges(starts_of(sizes), counts), [0, 1]), np.repeat(np.arange(len(sizes)), counts)


def strip_triangles(sizes: Ints) -> tuple[Ints, Ints]:
    """Split triangle strips likewise. Every second triangle is turned over, to face as the rest do."""
    starts, counts = starts_of(sizes), np.maximum(sizes - 2, 0)
    firsts = ranges(starts, counts)
    odd = (firsts - np.repeat(starts, counts)) & 1
    triangles = np.stack([firsts + odd, firsts + 1 - odd, firsts + 2], axis=1)
    return triangles, np.repeat(np.arange(len(sizes)), counts)


def _by_size(sizes: Ints) -> Iterator[tuple[int, Ints]]:
    """The polygons with more than three corners, in blocks of one size."""
    order = np.flatnonzero(sizes > 3)
    order = order[np.argsort(sizes[order], kind="stable")]
    done = 0
    for group in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1) if len(order) else ():
        size = int(sizes[group[0]])
        step = max(_BLOCK_CORNERS // size, 1)
        for start in range(0, len(group), step):
            if done + start:
                report("Splitting polygons", (done + start) / len(order))
            yield size, group[start : start + step]
        done += len(group)


def _other_than_fans(points: Floats) -> tuple[Ints, Ints]:
    """Of polygons (3, size, n): those that their first fan may not fit, and their triangles."""
    size = points.shape[1]
    points = np.array(points, np.float64, order="C")
    spokes = points - points[:, :1]
    spokes /= np.abs(spokes).max(axis=(0, 1))  # No product overflows, at any scale.
    blades = _cross(spokes[:, 1:-1], spokes[:, 2:])
    normals = blades.sum(axis=1)
    # A fan whose triangles all face the polygon's way covers it exactly, convex or not.
    chosen = np.flatnonzero(~((blades * normals[:, None]).sum(axis=0) > 0).all(axis=0))
    if len(chosen) == 0:
        return chosen, np.empty((0, size - 2, 3), np.int64)
    flat = _flattened(spokes.take(chosen, axis=2), normals.take(chosen, axis=1))
    hubs = np.isfinite(points.take(chosen, axis=2)).all(axis=0).argmin(axis=0)
    concave = np.flatnonzero(_is_concave(flat))
    for hub in range(1, size if size <= _MOST_HUBS else 0):
        if len(concave):
            fits = _fan_fits(flat.take(concave, axis=2), hub)
            hubs[concave[fits]] = hub
            concave = concave[~fits]
    fan = np.arange(1, size - 1)[:, None] * [0, 1, 1] + [0, 0, 1]
    pieces = (fan + hubs[:, None, None]) % size
    if len(concave):
        pieces[concave] = clip_ears(flat.take(concave, axis=2).T)
    return chosen, pieces


def _flattened(points: Floats, normals: Floats) -> Floats:
    """Polygons (2, size, n) as seen against their normals, so anticlockwise. NaN where there is no normal."""
    normals = normals / np.abs(normals).max(axis=0)
    across = _cross(normals, np.eye(3)[:, np.abs(normals).argmin(axis=0)])
    return np.array([(points * axis[:, None]).sum(axis=0) for axis in (across, _cross(normals, across))])


def _is_concave(flat: Floats) -> Bools:
    x, y = np.roll(flat, -1, axis=1) - flat
    # A repeated corner would hide the turn that it stands on.
    hidden = ((x == 0) & (y == 0)).any(axis=0) & (_blades(flat, 0) < -_STRAIGHT).any(axis=0)
    turns = x * np.roll(y, -1, axis=0) - y * np.roll(x, -1, axis=0)
    return (turns < -_STRAIGHT).any(axis=0) | hidden


def _fan_fits(flat: Floats, hub: int) -> Bools:
    return _blades(flat, hub).min(axis=0) > _STRAIGHT


def _blades(flat: Floats, hub: int) -> Floats:
    """Twice the signed area of each triangle of the fan from a corner."""
    x, y = np.roll(flat, -hub, axis=1)[:, 1:] - flat[:, hub, None]
    return x[:-1] * y[1:] - y[:-1] * x[1:]


def _cross(a: Floats, b: Floats) -> Floats:
    """Along the first axis, where it is several times faster than numpy's."""
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
