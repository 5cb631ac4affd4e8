"""Outlines in a plane: segments that belong to numbered regions, and the polylines that they form."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.sections.chaining import chain_segments


class PlaneSegments(NamedTuple):
    ends: Floats
    """(s, 2, 2)."""
    regions: Ints

    @classmethod
    def joined(cls, parts: "list[PlaneSegments]") -> "PlaneSegments":
        return cls(*map(np.concatenate, zip(NO_SEGMENTS, *parts, strict=True)))

    def clipped(self, half_planes: Floats) -> "PlaneSegments":
        """The parts where a x + b y + c <= 0 for each row (a, b, c)."""
        ends, regions = self
        for half_plane in half_planes:
            heights = ends @ half_plane[:2] + half_plane[2]
            kept = (heights.min(axis=1) < 0) | (heights.max(axis=1) <= 0)
            ends, regions, heights = ends[kept], regions[kept], heights[kept]
            rows, outer = np.nonzero(heights > 0)
            shares = heights[rows, outer] / (heights[rows, outer] - heights[rows, 1 - outer])
            ends[rows, outer] += shares[:, None] * (ends[rows, 1 - outer] - ends[rows, outer])
        return PlaneSegments(ends, regions)


NO_SEGMENTS = PlaneSegments(np.empty((0, 2, 2)), np.empty(0, np.int64))


class Polylines(NamedTuple):
    points: Floats
    """(n, 2), one polyline after another. A closed one ends with its first point again."""
    sizes: Ints
    regions: Ints

    def segments(self) -> PlaneSegments:
        starts = np.delete(np.arange(len(self.points)), np.cumsum(self.sizes) - 1)
        return PlaneSegments(self.points[starts[:, None] + (0, 1)], self.regions.repeat(self.sizes - 1))


def distinct_points(points: Floats, regions: Ints) -> tuple[Floats, Ints, Ints]:
    """The distinct points, sorted by region, y and x; their regions; and the row of each given point."""
    order = np.lexsort((points[:, 0], points[:, 1], regions))
    points, regions = points[order], regions[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (points[1:, 0] != points[:-1, 0]) | (points[1:, 1] != points[:-1, 1])
    is_new[1:] |= regions[1:] != regions[:-1]
    rows = np.empty(len(order), np.int64)
    rows[order] = np.cumsum(is_new) - 1
    return points[is_new], regions[is_new], rows


def polylines_of(segments: PlaneSegments, tolerances: Floats) -> Polylines:
    """Join segments at equal ends, and merge those that are in line to within their region's tolerance."""
    points, regions, ends = distinct_points(segments.ends.reshape(-1, 2), segments.regions.repeat(2))
    ends = ends.reshape(-1, 2)[ends[::2] != ends[1::2]].ravel()
    order = np.argsort(ends, kind="stable")
    at = ends[order]
    is_second = (np.arange(len(at)) - np.searchsorted(at, at)) % 2 == 1
    second, first = order[is_second], order[np.flatnonzero(is_second) - 1]
    partners = np.full(len(ends), -1)
    partners[first], partners[second] = second, first
    seeds = np.concatenate([np.flatnonzero(partners < 0), order[order % 2 == 0]])
    rows, sizes = chain_segments(points, ends, partners, seeds, tolerances[regions])
    return Polylines(points[rows], sizes, regions[rows[np.cumsum(sizes) - 1]])
