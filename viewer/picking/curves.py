"""Curves along the surface through picked points, and their evenly spaced semilandmarks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.picking.anchors import anchor_of, hit_of
from viewer.picking.hits.hit import Hit
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.curves.plans import USUAL_SEMILANDMARKS, CurvePlan, fewest_points

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_Legs = dict[tuple[Anchor, Anchor], Floats]
_MOST_LEGS_KEPT = 2048
_known_legs: "WeakKeyDictionary[Picker, tuple[int, _Legs]]" = WeakKeyDictionary()


def curve(
    name: str,
    points: Iterable[Hit | Anchor],
    closed: bool = False,
    semilandmarks: int = USUAL_SEMILANDMARKS,
) -> Measurement:
    """A curve through hits or anchors, ready to be added to `scene.measurements`. Raises ValueError."""
    anchors = tuple(anchor_of(each) if isinstance(each, Hit) else each for each in points)
    if not all(isinstance(each, Anchor) for each in anchors):
        raise TypeError("a curve runs through hits or anchors")
    _check_count(anchors, closed)
    return CurvePlan(str(name), closed, semilandmarks).through(anchors)


def curve_points(picker: "Picker", anchors: Sequence[Anchor], closed: bool) -> Floats:
    """The polyline (n, 3) of the shortest paths from each point to the next. Raises ValueError."""
    _check_count(anchors, closed)
    legs = [_leg(picker, *pair) for pair in pairwise([*anchors, anchors[0]] if closed else anchors)]
    return np.concatenate([legs[0][:1], *(leg[1:] for leg in legs)])


def semilandmarks(picker: "Picker", curve: Measurement) -> tuple[Landmark, ...]:
    """Equally far apart along the curve, from its first point to its last. Raises ValueError."""
    plan = CurvePlan.of(curve)
    if plan is None:
        raise ValueError(f"a measurement of the kind {curve.kind!r} is no curve")
    points = evenly_spaced(curve_points(picker, curve.anchors, plan.closed), plan.semilandmarks, plan.closed)
    hits = map(picker.closest, points)
    return tuple(
        Landmark(name, anchor_of(hit) if hit else None) for name, hit in zip(plan.names, hits, strict=True)
    )


def evenly_spaced(polyline: Floats, count: int, closed: bool) -> Floats:
    """By arc length. A closed polyline ends where it began, and that point is given once."""
    lengths = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(polyline, axis=0), axis=1))])
    wanted = np.linspace(0, lengths[-1], count, endpoint=not closed)
    return np.column_stack([np.interp(wanted, lengths, axis) for axis in polyline.T])


def _check_count(anchors: Sequence[Anchor], closed: bool) -> None:
    if len(anchors) < fewest_points(closed):
        raise ValueError(
            f"{'A closed' if closed else 'A'} curve needs {fewest_points(closed)} points or more"
        )


def _leg(picker: "Picker", start: Anchor, end: Anchor) -> Floats:
    """Kept while the scene stands still, so that dragging a point finds only its own two legs anew."""
    revision, legs = _known_legs.get(picker, (-1, {}))
    if revision != picker.scene.journal.revision or len(legs) > _MOST_LEGS_KEPT:
        _, legs = _known_legs[picker] = picker.scene.journal.revision, {}
    if (start, end) not in legs:
        from viewer.picking.paths.surface_path import path_between  # Only now, as it loads its kernels.

        first, last = hit_of(picker.scene, start), hit_of(picker.scene, end)
        if first is None or last is None:
            raise ValueError("A point of the curve is not on the model")
        legs[start, end] = path_between(picker.scene, first, last).points
    return legs[start, end]
