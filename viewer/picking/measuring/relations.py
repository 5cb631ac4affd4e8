"""The distance and the angle between two things: points, axes, planes or parts."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.picking.features.feature import Feature
from viewer.picking.hits.hit import Hit
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor, Landmark
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene

Thing: TypeAlias = Feature | Hit | Landmark | Anchor | SceneObject | ArrayLike

PARALLEL_DEGREES = 1.0
"""Up to this angle, planes and axes are measured where they are, and not where they would meet far away."""


@dataclass(frozen=True)
class Relation:
    distance: float
    """0 for planes and axes that meet."""
    degrees: float | None
    """From 0 for parallel to 90 for square. None if either has no direction."""
    points: tuple[Triple, Triple]
    """The ends of the distance or, where the two meet, their own points."""
    gap: float | None = None
    """Between the surfaces, where either is a cylinder, a sphere or a circle."""


class _Datum(NamedTuple):
    form: Literal["point", "axis", "plane"]
    point: Floats
    direction: Floats | None = None
    """A circle is a point, but has one for angles."""
    radius: float = 0.0
    weight: float = 1.0
    """How well its direction is known."""


def between(first: Thing, second: Thing, scene: Scene | None = None) -> Relation:
    """For features, hits, landmarks, points, or objects, between which it is the least gap.

    A landmark is taken where it was placed or, given the `scene`, where it is now.
    """
    if isinstance(first, SceneObject) or isinstance(second, SceneObject):
        return _to_a_part(first, second, scene)
    a, b = _datum(first, scene), _datum(second, scene)
    degrees = _degrees(a, b)
    is_swapped = _ORDER.index(a.form) > _ORDER.index(b.form)
    ends = _ends(*((b, a) if is_swapped else (a, b)), is_parallel=(degrees or 0) <= PARALLEL_DEGREES)
    if ends is None:
        return Relation(0.0, degrees, (as_triple(a.point, "point"), as_triple(b.point, "point")))
    start, end = ends[::-1] if is_swapped else ends
    points = as_triple(start, "point"), as_triple(end, "point")
    return Relation(math.dist(start, end), degrees, points, _gap(a, b, end - start))


_ORDER = ("point", "axis", "plane")


def _datum(thing: Thing, scene: Scene | None) -> _Datum:
    if isinstance(thing, Landmark):
        if thing.anchor is None:
            raise ValueError(f"the landmark {thing.name!r} is not placed")
        thing = thing.anchor
    if isinstance(thing, Anchor):
        return _Datum("point", np.array(thing.position if scene is None else position_of(scene, thing)))
    if isinstance(thing, Hit):
        return _Datum("point", np.array(thing.point))
    if not isinstance(thing, Feature):
        return _Datum("point", np.array(as_triple(thing, "each of the two")))  # type: ignore[arg-type]
    point, axis = np.array(thing.point), None if thing.axis is None else np.array(thing.axis)
    radius = thing.radius if thing.kind in ("cylinder", "sphere", "circle", "arc") else None
    weight = (thing.length or (thing.extent or (1.0,))[-1]) ** 2 or 1.0
    if thing.kind == "plane":
        return _Datum("plane", point, axis, weight=weight)
    if thing.kind == "cone" and thing.centroid and axis is not None:
        point = point + ((thing.centroid - point) @ axis) * axis  # Its apex may be far from its face.
    return _Datum(
        "axis" if thing.kind in ("cylinder", "cone", "line") else "point", point, axis, radius or 0.0, weight
    )


def _degrees(a: _Datum, b: _Datum) -> float | None:
    if a.direction is None or b.direction is None:
        return None
    across, along = math.hypot(*np.cross(a.direction, b.direction)), abs(a.direction @ b.direction)
    # An axis that runs along a plane's normal is square to the plane.
    is_axis_and_plane = {a.form, b.form} == {"axis", "plane"}
    return math.degrees(math.atan2(along, across) if is_axis_and_plane else math.atan2(across, along))


def _ends(a: _Datum, b: _Datum, is_parallel: bool) -> tuple[Floats, Floats] | None:
    """Of the shortest line, with `a` no later than `b` in the order of forms. None if a plane is met."""
    span = b.point - a.point
    if b.form == "point":
        return a.point, b.point
    assert b.direction is not None
    direction = b.direction
    if a.form != "point" and not is_parallel:
        if b.form == "plane":
            return None
        assert a.direction is not None
        normal = np.cross(a.direction, b.direction)
        start = a.point + np.cross(span, b.direction) @ normal / (normal @ normal) * a.direction
        return start, start + (span @ normal) / (normal @ normal) * normal
    if a.form == b.form and a.direction is not None:
        mean = a.weight * a.direction * math.copysign(1, a.direction @ direction) + b.weight * direction
        direction = mean / math.hypot(*mean)
    along = (span @ direction) * direction
    return a.point, a.point + (along if b.form == "plane" else span - along)


def _gap(a: _Datum, b: _Datum, span: Floats) -> float | None:
    distance = math.hypot(*span)
    for each in (a, b):  # A circle's rim faces the other only within its own plane.
        rise = 0.0 if each.form != "point" or each.direction is None else abs(span @ each.direction)
        if each.radius and rise > math.radians(PARALLEL_DEGREES) * distance:
            return None
    if not (a.radius or b.radius):
        return None
    if "plane" in (a.form, b.form):
        return max(distance - a.radius - b.radius, 0.0)
    return max(distance - a.radius - b.radius, abs(a.radius - b.radius) - distance, 0.0)


def _to_a_part(first: Thing, second: Thing, scene: Scene | None) -> Relation:
    from viewer.picking.picker import Picker
    from viewer.picking.solids.apart import picker_of_one
    from viewer.picking.solids.gap import least_gap
    from viewer.picking.solids.properties import parts_of

    if isinstance(first, SceneObject) and isinstance(second, SceneObject):
        if first.scene is not second.scene:
            raise ValueError("the two parts must be in one scene")
        start, end = (hit.point for hit in least_gap(Picker(first.scene), first.id, second.id))
        return Relation(math.dist(start, end), None, (start, end))
    part, other = (first, second) if isinstance(first, SceneObject) else (second, first)
    assert isinstance(part, SceneObject)
    datum = _datum(other, scene or part.scene)
    if datum.form != "point":
        raise ValueError("a part is measured to another part, a point or a centre")
    hits = [
        picker_of_one(part.scene, int(each)).closest(datum.point) for each in parts_of(part.scene, [part.id])
    ]
    nearest = min(filter(None, hits), key=lambda hit: hit.distance, default=None)
    if nearest is None:
        raise ValueError("the part has no geometry")
    points = nearest.point, as_triple(datum.point, "point")
    return Relation(nearest.distance, None, points if part is first else (points[1], points[0]))
