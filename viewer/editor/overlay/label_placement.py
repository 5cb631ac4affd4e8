"""Places labels beside their points, so that none covers another label or a point.

Each label takes the best of a fixed set of candidate positions, in turn: the greedy method of Christensen,
Marks and Shieber 1995, "An Empirical Study of Algorithms for Point-Feature Label Placement". From one frame
to the next it keeps its position while that stays free. A label with no free position is left out.

Lengths are in display units, with y downward. A box is its (left, top, right, bottom).
"""

import math
from collections.abc import Callable, Iterator
from time import perf_counter

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints

_MOST_LABELS = 150
"""More could not be read."""
_LABELS_IN_A_CROWD = 48
"""Of more points than that. Most searches fail there, and are made again at each change."""
_SEARCHES_A_FRAME = 12
"""While the view moves. The other labels that need a position get it later."""
_UNTANGLINGS = 4
_POINT_RADIUS, _LABEL_GAP, _CELL = 8.0, 2.0, 4.0
_LEADER_LENGTHS = (19, 36, 58, 86, 120, 160)
_ANGLES = np.radians([-45, 45, -135, 135, 0, 180, -90, 90, -22, 22, -158, 158, -68, 68, -112, 112])
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_LEADER_LENGTHS), 1))
_LEADERS = _DIRECTIONS * np.repeat(_LEADER_LENGTHS, len(_ANGLES))[:, None]
"""From the point, for each candidate position. The first are preferred."""
_ATTACHMENTS = np.clip(1.5 * _DIRECTIONS, -1, 1)
"""From the leader's end to the label's centre, in half sizes."""
_CONFUSION_COST, _MOVE_COST, _INWARD_COST = 1000, 2 * len(_ANGLES), len(_ANGLES)
"""Beside a candidate's cost of its place in the order."""


class PlacedLabels(Struct, frozen=True):
    rows: Ints
    """Of the points whose labels found room."""
    boxes: Floats
    leader_ends: Floats
    """On the boxes' borders."""


class LabelPlacer:
    """Remembers the last frame's positions, and the search that it had no time to finish."""

    def __init__(self) -> None:
        self._choices: dict[int, int] = {}
        """Each label's candidate, by its key."""
        self._surroundings: list[bytes] = []
        self._rows: Ints = np.empty(0, np.int64)
        self._sizes: Floats = np.empty((0, 2))
        self._was_at_rest = False
        self._steps: Iterator[PlacedLabels] | None = None
        self._placed: PlacedLabels

    @property
    def is_unfinished(self) -> bool:
        """Whether the same call again would go on with the search."""
        return self._steps is not None

    def place(
        self,
        points: Floats,
        keys: Ints,
        size_of: Callable[[int], tuple[float, float]],
        frame: tuple[float, float],
        markers: Floats,
        panels: Floats,
        is_dragging: bool = False,
        seconds: float = math.inf,
    ) -> PlacedLabels:
        """`keys` tell the labels apart from frame to frame, and `size_of` measures the label of a row.

        `markers` (m, 2) and the boxes of `panels` (p, 4) stay clear. After `seconds` it starts no search.
        """
        deadline, earlier = perf_counter() + seconds, self._surroundings
        self._surroundings = [each.tobytes() for each in (points, keys, np.array(frame), markers, panels)]
        at_rest = not earlier or (not is_dragging and self._surroundings[0] == earlier[0])
        if has_changed := self._surroundings != earlier:
            self._rows = self._thinned(points, keys, frame)
        rows = self._rows
        sizes = np.array([size_of(row) for row in rows.tolist()]).reshape(-1, 2)
        if has_changed or not (self._was_at_rest and np.array_equal(sizes, self._sizes)):
            before = np.array([self._choices.get(key, -1) for key in keys[rows].tolist()], np.int64)
            arrangement = _Arrangement(points[rows], sizes, _Obstacles(frame, markers, panels), before)
            self._steps = (self._take(arrangement, rows, keys) for _ in arrangement.improvements(at_rest))
            self._sizes, self._was_at_rest = sizes, at_rest
        for placed in self._steps or ():
            self._placed = placed
            if perf_counter() > deadline:
                break
        else:
            self._steps = None
        return self._placed

    def _take(self, arrangement: "_Arrangement", rows: Ints, keys: Ints) -> PlacedLabels:
        shown = np.flatnonzero(arrangement.choices >= 0)
        candidates = arrangement.choices[shown].tolist()
        self._choices = dict(zip(keys[rows[shown]].tolist(), candidates, strict=True))
        return PlacedLabels(rows[shown], *arrangement.current(shown))

    def _thinned(self, points: Floats, keys: Ints, frame: tuple[float, float]) -> Ints:
        """Of too many points: those with a label already, and then others spread over the picture."""
        if len(points) <= _MOST_LABELS:
            return np.arange(len(points))
        kept = np.isin(keys, list(self._choices))
        cell_size = np.sqrt(frame[0] * frame[1] / _LABELS_IN_A_CROWD / 2)
        cells = (points // cell_size).astype(np.int64) @ (1, 1 << 16)
        firsts = np.unique(cells, return_index=True)[1]
        spread = firsts[~np.isin(cells[firsts], cells[kept])]
        ranks = np.where(kept, 0, 2)
        ranks[spread] = 1
        return np.sort(np.argsort(ranks, kind="stable")[:_LABELS_IN_A_CROWD])


class _Obstacles:
    """A summed-area table (Crow 1984) of the cells that hold a marker or a panel."""

    def __init__(self, frame: tuple[float, float], markers: Floats, panels: Floats) -> None:
        self._frame, self._panels = np.array(frame), panels
        self._last_cell = (self._frame // _CELL).astype(np.int64)
        taken = np.zeros(self._last_cell + 2, np.int32)
        taken[tuple(self._cells(markers).T + 1)] = 1
        self._sums = taken.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)

    def are_clear(self, boxes: Floats) -> Bools:
        low, high = boxes[..., :2], boxes[..., 2:]
        left, top = np.moveaxis(self._cells(low - _POINT_RADIUS), -1, 0)
        right, bottom = np.moveaxis(self._cells(high + _POINT_RADIUS) + 1, -1, 0)
        sums = self._sums
        markers = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top]
        inside = ((low >= 0) & (high <= self._frame)).all(axis=-1)
        return (markers == 0) & inside & ~_overlap(boxes, self._panels).any(axis=-1)

    def _cells(self, points: Floats) -> Ints:
        return (points / _CELL).astype(np.int64).clip(0, self._last_cell)


class _Arrangement:
    """A candidate for each label, or -1."""

    def __init__(self, points: Floats, sizes: Floats, obstacles: _Obstacles, before: Ints) -> None:
        self._points, self._halves, self._obstacles = points, sizes / 2, obstacles
        self._before, self.choices = before, before.copy()
        shown = np.flatnonzero(before >= 0)
        boxes, _ = self.current(shown)
        covers_an_earlier = np.tril(_overlap(boxes, boxes), -1).any(axis=1)
        self.choices[shown[covers_an_earlier | ~obstacles.are_clear(boxes)]] = -1

    def current(self, labels: Ints) -> tuple[Floats, Floats]:
        return self._boxes_and_ends(labels, self.choices[labels])

    def improvements(self, at_rest: bool) -> Iterator[None]:
        """Pauses wherever the choices are fit to show. In motion, a label moves only if it must."""
        unplaced = np.flatnonzero(self.choices < 0)
        wanting = unplaced[np.argsort(self._before[unplaced] < 0, kind="stable")]  # The displaced come first.
        if at_rest:
            wanting = np.concatenate([np.flatnonzero(self.choices > _MOVE_COST), wanting])
        for label in wanting[: None if at_rest else _SEARCHES_A_FRAME].tolist():
            self._search(label)
            yield
        # The first labels were placed with no knowledge of the later ones, so those in a tangle start again.
        shuffler = np.random.default_rng(0)
        for _ in range(_UNTANGLINGS if at_rest else 0):
            tangled, kept = self._tangled(), self.choices.copy()
            if not len(tangled):
                break
            again = shuffler.permutation(tangled)[:_SEARCHES_A_FRAME]
            self.choices[again] = -1
            for label in again.tolist():
                self._search(label)
            if (self.choices[again] < 0).any() or len(self._tangled()) >= len(tangled):
                self.choices = kept
            yield
        yield

    def _tangled(self) -> Ints:
        shown = np.flatnonzero(self.choices >= 0)
        return shown[self._confusions(shown, self.choices[shown]) > 0]

    def _search(self, label: int) -> None:
        self.choices[label] = -1
        candidates = np.arange(len(_LEADERS))
        boxes, _ = self._boxes_and_ends(np.full_like(candidates, label), candidates)
        candidates = candidates[self._obstacles.are_clear(boxes)]
        if len(candidates):
            others, _ = self.current(np.flatnonzero(self.choices >= 0))
            candidates = candidates[~_overlap(boxes[candidates], others).any(axis=1)]
        if len(candidates):
            costs = _CONFUSION_COST * self._confusions(np.full_like(candidates, label), candidates)
            costs += candidates + _MOVE_COST * (candidates != self._before[label])
            costs = costs + _INWARD_COST * _DIRECTIONS[candidates] @ self._toward_neighbours(label)
            self.choices[label] = candidates[costs.argmin()]

    def _toward_neighbours(self, label: int) -> Floats:
        """Of length up to 1. Labels that lean the other way fan out, and leave room for each other."""
        offsets = self._points - self._points[label]
        distances = np.hypot(*offsets.T)
        pull = (np.exp(-distances / _LEADER_LENGTHS[2]) / (distances + 1)) @ offsets
        return pull / max(float(np.hypot(*pull)), 1)

    def _confusions(self, labels: Ints, candidates: Ints) -> Ints:
        """How many other leaders, labels and points each leader runs into, and leaders its label covers."""
        starts, (boxes, ends) = self._points[labels], self._boxes_and_ends(labels, candidates)
        shown = np.flatnonzero(self.choices >= 0)
        other_starts, (other_boxes, other_ends) = self._points[shown], self.current(shown)
        meetings = _straddle(starts, ends, other_starts, other_ends)
        meetings &= _straddle(other_starts, other_ends, starts, ends).T
        meetings |= (
            _pass_through(starts, ends, other_boxes) | _pass_through(other_starts, other_ends, boxes).T
        )
        markers = np.hstack([self._points - _POINT_RADIUS / 2, self._points + _POINT_RADIUS / 2])
        is_apart = ~_overlap(np.hstack([starts, starts]), markers)
        over_points = _pass_through(starts, ends, markers) & is_apart
        return (meetings & (labels[:, None] != shown)).sum(axis=1) + over_points.sum(axis=1)

    def _boxes_and_ends(self, labels: Ints, candidates: Ints) -> tuple[Floats, Floats]:
        ends, halves = self._points[labels] + _LEADERS[candidates], self._halves[labels]
        centres = ends + halves * _ATTACHMENTS[candidates]
        return np.hstack([centres - halves, centres + halves]), ends


def _overlap(boxes: Floats, others: Floats, gap: float = _LABEL_GAP) -> Bools:
    """For each of `boxes` and each of `others`."""
    left, top, right, bottom = boxes.T[..., None]
    across = (left < others[:, 2] + gap) & (right > others[:, 0] - gap)
    return across & (top < others[:, 3] + gap) & (bottom > others[:, 1] - gap)


def _sides(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """For each line and each point, a number whose sign is the point's side of the line."""
    normals = (ends - starts)[:, ::-1] * (1, -1)
    return normals @ points.T - (normals * starts).sum(axis=1, keepdims=True)


def _straddle(starts: Floats, ends: Floats, other_starts: Floats, other_ends: Floats) -> Bools:
    """Whether each other segment has its ends on both sides of each segment's line."""
    return _sides(starts, ends, other_starts) * _sides(starts, ends, other_ends) < -1e-3


def _pass_through(starts: Floats, ends: Floats, boxes: Floats) -> Bools:
    """For each segment and each box, by the separating axis test."""
    spans = np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)])
    centres, halves = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    reaches = np.abs(ends - starts)[:, ::-1] @ halves.T
    return _overlap(spans, boxes, gap=0) & (np.abs(_sides(starts, ends, centres)) < reaches)
