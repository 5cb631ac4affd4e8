"""Straight segments, joined into smooth chains that end at corners."""

import math
from functools import cached_property

import numpy as np

from viewer.geometry.arrays import Floats, Ints, unit
from viewer.kernels.connectivity.chains import trace_chains
from viewer.picking.edges.segmenting import EdgeRun, split_polyline
from viewer.picking.features.feature import Feature
from viewer.picking.features.profiles import SMOOTH_DEGREES

_MOST_SEARCHED_CHAINS = 3000
"""For their circles, longest first. A rough scan has creases everywhere."""


class EdgeNetwork:
    def __init__(self, vertices: Ints, ends: Floats, tolerance: float) -> None:
        """`vertices` (k, 2) number the ends of the segments, and `ends` (k, 2, 3) are their places."""
        self._ends, self._tolerance = ends.reshape(-1, 3), tolerance
        order = np.argsort(vertices.ravel(), kind="stable")
        _, firsts, counts = np.unique(vertices.ravel()[order], return_index=True, return_counts=True)
        one, other = order[firsts[counts == 2]], order[firsts[counts == 2] + 1]
        arriving, leaving = (
            unit(self._ends[one] - self._ends[one ^ 1]),
            unit(self._ends[other ^ 1] - self._ends[other]),
        )
        gentle = (arriving * leaving).sum(axis=1) >= math.cos(math.radians(SMOOTH_DEGREES))
        self._links = np.full(vertices.size, -1)
        self._links[one[gentle]], self._links[other[gentle]] = other[gentle], one[gentle]
        self._entries, self._starts = trace_chains(self._links)
        self._places = np.argsort(self._entries)
        self._runs: dict[int, list[EdgeRun]] = {}

    def edge_at(self, segment: int) -> Feature:
        """The line, circle, arc or curve that a segment is part of."""
        chain = self._chain_of(segment)
        place = self._places[segment] - self._starts[chain]
        return next(run.feature for run in self._runs_of(chain) if place in run.segments)

    @cached_property
    def circles(self) -> list[tuple[Feature, int]]:
        """Each circle and arc, with one of its segments."""
        sizes = np.diff(self._starts)
        chains = np.argsort(-sizes, kind="stable")[:_MOST_SEARCHED_CHAINS]
        return [
            (run.feature, int(self._entries[self._starts[chain] + run.segments[0]]) // 2)
            for chain in chains[sizes[chains] >= 3].tolist()
            for run in self._runs_of(chain)
            if run.feature.radius
        ]

    @cached_property
    def centres(self) -> Floats:
        return np.array([circle.point for circle, _ in self.circles]).reshape(-1, 3)

    def _chain_of(self, segment: int) -> int:
        return int(np.searchsorted(self._starts, self._places[segment], side="right")) - 1

    def _runs_of(self, chain: int) -> list[EdgeRun]:
        if chain not in self._runs:
            entries = self._entries[self._starts[chain] : self._starts[chain + 1]]
            points = self._ends[np.append(entries, entries[-1] ^ 1)]
            self._runs[chain] = split_polyline(points, bool(self._links[entries[0]] >= 0), self._tolerance)
        return self._runs[chain]
