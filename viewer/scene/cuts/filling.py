"""Closed outlines into triangles, by the non-zero winding rule."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import ranges
from viewer.kernels.sections.trapezoids import CLIP_WINDING, merge_levels, sweep
from viewer.scene.cuts.outlines import PlaneSegments, distinct_points


class Filling(NamedTuple):
    points: Floats
    triangles: Ints
    """Anticlockwise, and with no T-junctions, so that no ray slips between them."""
    regions: Ints
    """Of each triangle."""
    border: PlaneSegments
    """Around the union: what is buried where outlines overlap is gone."""


def filled(outlines: PlaneSegments, tolerances: Floats, half_planes: Floats) -> Filling:
    """Fill each region apart from the others, where a x + b y + c <= 0 for each row of `half_planes`."""
    ends, regions = outlines
    windings = np.ones(len(ends), np.int64)
    clipped = len(half_planes) > 0 and len(ends) > 0
    if clipped:
        sides, present = _clip_polygon(ends.reshape(-1, 2), half_planes), np.unique(regions)
        ends = np.concatenate([ends, np.tile(sides, (len(present), 1, 1))])
        regions = np.concatenate([regions, present.repeat(len(sides))])
        windings = np.concatenate([windings, np.full(len(present) * len(sides), CLIP_WINDING)])
    corners, owners = sweep(*_rising_edges(ends, regions, windings, tolerances), tolerances, clipped)
    return _triangulated(corners, owners)


def _clip_polygon(points: Floats, half_planes: Floats) -> Floats:
    """The sides (k, 2, 2) of what the half-planes leave of a box around the points (Sutherland-Hodgman)."""
    low, high = points.min(axis=0), points.max(axis=0)
    (left, bottom), (right, top) = low - (high - low).max(), high + (high - low).max()
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    for half_plane in half_planes:
        heights, kept = corners @ half_plane[:2] + half_plane[2], []
        for here in range(len(corners)):
            if (heights[here - 1] > 0) != (heights[here] > 0):
                share = heights[here] / (heights[here] - heights[here - 1])
                kept.append(corners[here] + share * (corners[here - 1] - corners[here]))
            if heights[here] <= 0:
                kept.append(corners[here])
        corners = np.reshape(kept, (-1, 2))
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def _rising_edges(
    ends: Floats, regions: Ints, windings: Ints, tolerances: Floats
) -> tuple[Floats, Ints, Ints]:
    """As `sweep` takes them. Level edges bound no span, and are left out."""
    heights, owners = ends[:, :, 1].flatten(), regions.repeat(2)
    order = np.lexsort((heights, owners))
    levels = heights[order]
    merge_levels(levels, owners[order], tolerances)
    heights[order] = levels
    ends = np.stack([ends[:, :, 0], heights.reshape(-1, 2)], axis=2)
    falls = heights[::2] > heights[1::2]
    ends[falls] = ends[falls, ::-1]
    lower_ends = order[heights[order] < heights[order ^ 1]]
    rows = lower_ends // 2
    starts = np.searchsorted(regions[rows], np.arange(len(tolerances) + 1))
    return ends[rows].reshape(-1, 4), np.where(falls, windings, -windings)[rows], starts


def _triangulated(trapezoids: Floats, owners: Ints) -> Filling:
    """The points along a level are numbered in a row, so each trapezoid is two fans over runs of them."""
    points, regions, rows = distinct_points(trapezoids.reshape(-1, 2), owners.repeat(4))
    bottom_left, bottom_right, top_left, top_right = rows.reshape(-1, 4).T
    below, above = bottom_right - bottom_left, top_right - top_left
    bottoms, tops = ranges(bottom_left, below), ranges(top_left, above)
    triangles = np.concatenate(
        [
            np.column_stack([bottoms, bottoms + 1, top_left.repeat(below)]),
            np.column_stack([tops + 1, tops, bottom_right.repeat(above)]),
        ]
    )
    triangles = triangles[np.argsort(regions[triangles[:, 0]], kind="stable")]

    # A step from one point of a level to the next is on the border if only one side of it is covered.
    cover = np.bincount(bottoms, minlength=len(points)) - np.bincount(tops, minlength=len(points))
    floors, roofs = np.flatnonzero(cover > 0), np.flatnonzero(cover < 0)
    floors, roofs = floors.repeat(cover[floors]), roofs.repeat(-cover[roofs])
    starts = np.concatenate([top_left, bottom_right, floors, roofs + 1])
    ends = np.concatenate([bottom_left, top_right, floors + 1, roofs])
    border = PlaneSegments(points[np.column_stack([starts, ends])], regions[starts])
    return Filling(points, triangles, regions[triangles[:, 0]], border)
