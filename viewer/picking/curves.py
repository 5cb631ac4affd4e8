"""Curves along the surface through picked points, and their evenly spaced semilandmarks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from threading import Lock
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats
from viewer.geometry.polylines import evenly_spaced
from viewer.picking.anchors import anchor_of, attach, hit_of
from viewer.picking.hits.hit import Hit
from viewer.picking.paths.ends import check_ends
from viewer.progress import report
from viewer.scene.annotations.types import Anchor, Landmark, Measurement
from viewer.scene.curves.plans import USUAL_SEMILANDMARKS, CurvePlan, fewest_points
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_Legs = dict[tuple[Anchor, Anchor], Floats]
_MOST_LEGS_KEPT = 2048
_known_legs: "WeakKeyDictionary[Picker, tuple[int, _Legs]]" = WeakKeyDictionary()
_finding = Lock()
"""A job that wants a leg which another is finding waits for it."""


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
    return joined(curve_legs(picker, anchors, closed))


def curve_legs(picker: "Picker", anchors: Sequence[Anchor], closed: bool) -> list[Floats]:
    """Each of those paths by itself. Raises ValueError."""
    _check_count(anchors, closed)
    with _finding:
        return [_leg(picker, *pair) for pair in pairwise([*anchors, anchors[0]] if closed else anchors)]


def joined(legs: Sequence[Floats]) -> Floats:
    return np.concatenate([legs[0][:1], *(leg[1:] for leg in legs)])


def leg_ends(scene: Scene, start: Anchor, end: Anchor) -> tuple[Hit, Hit]:
    """Raises ValueError where it is plain, without a search, that no path joins them."""
    first, last = hit_of(scene, start), hit_of(scene, end)
    if first is None or last is None:
        raise ValueError("A point of the curve is not on the model")
    check_ends(first, last)
    return first, last


def semilandmarks(picker: "Picker", curve: Measurement) -> tuple[Landmark, ...]:
    """Equally far apart along the curve, from its first point to its last. Raises ValueError."""
    plan = CurvePlan.of(curve)
    if plan is None:
        raise ValueError(f"a measurement of the kind {curve.kind!r} is no curve")
    points = evenly_spaced(curve_points(picker, curve.anchors, plan.closed), plan.semilandmarks, plan.closed)
    if curve.anchors[0].kind == "point":  # Moved to the cloud's own points, they would not be evenly spaced.
        anchors: list[Anchor | None] = [attach(picker, point) for point in points]
    else:
        anchors = [anchor_of(hit) if hit else None for hit in map(picker.closest, points)]
    return tuple(Landmark(*each) for each in zip(plan.names, anchors, strict=True))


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

        report("Following the curve")
        legs[start, end] = path_between(picker.scene, *leg_ends(picker.scene, start, end)).points
    return legs[start, end]
