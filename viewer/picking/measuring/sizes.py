"""The readings of the one measuring tool: the size of one thing, and the distance and angle between two."""

import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.picking.features.describing import feature_name, is_round
from viewer.picking.features.feature import Feature
from viewer.picking.features.profiles import axial_frame
from viewer.picking.measuring.operands import Subject
from viewer.picking.measuring.reading import Reading, Unmeasurable, by_axis, middle_of
from viewer.picking.measuring.relations import PARALLEL_DEGREES, between
from viewer.scene.objects.scene_object import SceneObject
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

if TYPE_CHECKING:
    from viewer.picking.solids.properties import Properties

_AROUND = np.linspace(0, math.tau, 65)


def size_of(subject: Subject, clicked: Triple) -> Reading:
    if isinstance(subject, SceneObject):
        return _size_of_part(subject)
    if not isinstance(subject, Feature):
        return Reading(dict(by_axis("", subject)), [], subject, subject="Point", marks=[subject])
    label_at = clicked if subject.radius else subject.point
    strokes, name = outline_of(subject), feature_name(subject)
    return Reading(
        feature_values(subject), strokes, label_at, subject=name, feature=subject, marks=[label_at]
    )


def feature_values(feature: Feature) -> dict[str, float | bool]:
    """The main value first."""
    values: dict[str, float | None] = {}
    if feature.kind == "torus":
        values = {"radius": feature.minor_radius, "ring_diameter": feature.diameter}
    elif feature.radius:
        values = {"diameter": feature.diameter} if is_round(feature) else {}
        values |= {"radius": feature.radius, "diameter": feature.diameter}
    if feature.kind == "cone":
        values |= {"narrow_diameter": 2 * (feature.minor_radius or 0.0), "cone_degrees": feature.cone_degrees}
    area = feature.cad_area or feature.area
    values |= {"length": feature.length, "area": area}
    if feature.extent and not feature.radius:
        values |= zip(("length", "width", "height"), feature.extent, strict=False)
        values = {"area": area} | values
    if feature.sweep_degrees != 360:
        values["sweep_degrees"] = feature.sweep_degrees
    values["rms"] = None if feature.exact else feature.rms
    place = "apex_" if feature.kind == "cone" else "centre_" if feature.radius else "centroid_"
    values |= by_axis(place, feature.point)
    if feature.axis:
        values |= by_axis("normal_" if feature.kind == "plane" else "axis_", feature.axis)
    return {key: value for key, value in values.items() if value is not None}


def relation_of(first: Subject, second: Subject) -> Reading:
    try:
        relation = between(first, second)
    except ValueError as error:
        raise Unmeasurable(str(error).capitalize()) from None
    ends, degrees = np.array(relation.points), relation.degrees
    values: dict[str, float | None] = {"distance": relation.distance, "gap": relation.gap, "degrees": degrees}
    sizes = [
        max(each.extent or (each.length or 0.0,)) for each in (first, second) if isinstance(each, Feature)
    ]
    if degrees is not None and degrees > PARALLEL_DEGREES:
        values["supplement_degrees"] = 180 - degrees
        if relation.distance <= 1e-3 * max(sizes):  # They meet, so the angle is what was asked for.
            values = {"degrees": degrees, "supplement_degrees": 180 - degrees} | values
    elif relation.gap and relation.distance <= 1e-3 * relation.gap:  # One lies within the other.
        values = {"gap": relation.gap} | values
    if relation.distance:
        values |= by_axis("d", ends[1] - ends[0])
    strokes = [ends]
    for subject, end in zip((first, second), ends, strict=True):
        if isinstance(subject, Feature):
            strokes += [*outline_of(subject), np.array([_foot(subject), end])]
    return Reading(
        {key: value for key, value in values.items() if value is not None},
        strokes,
        middle_of(ends),
        marks=list(relation.points),
    )


def outline_of(feature: Feature) -> list[Floats]:
    """Lines that stand for a feature: an edge itself, or a round face's rims and axis."""
    if feature.path is not None:
        return [feature.path]
    if feature.kind not in ("cylinder", "cone") or not (feature.length and feature.radius):
        return []
    across, along = np.split(axial_frame(np.array(feature.axis)), [2])
    radii, heights = np.full(2, feature.radius), np.array([-0.5, 0.5]) * feature.length
    if feature.cone_degrees:
        radii[0] = feature.minor_radius
        heights = radii / math.tan(math.radians(feature.cone_degrees / 2))
    centres = feature.point + heights[:, None] * along
    circle = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)]) @ across
    rims = [centre + radius * circle for centre, radius in zip(centres, radii, strict=True)]
    return [centres, *rims] if feature.sweep_degrees == 360 else [centres]


def size_of_closed_faces(scene: Scene, selection: Selection) -> Reading | None:
    """None unless the selection encloses a volume."""
    from viewer.picking.solids.properties import properties

    found = properties(scene, selection) if selection.mode == "face" else None
    return _reading_of(found, "Selected faces") if found and found.closed else None


def _size_of_part(part: SceneObject) -> Reading:
    from viewer.picking.solids.properties import properties

    return _reading_of(properties(part), part.name or "Part")


def _reading_of(found: "Properties", subject: str) -> Reading:
    values = {"area": found.area, **by_axis("size_", found.size), **by_axis("centroid_", found.centroid)}
    if found.volume is not None:
        values = {"volume": found.volume} | values
    note = None if found.closed else "It is not closed, so it has no volume"
    return Reading(dict(values), [], found.centroid, subject=subject, note=note, marks=[found.centroid])


def _foot(feature: Feature) -> Triple:
    """Where a leader to the end of a distance starts."""
    return (
        as_triple(outline_of(feature)[0].mean(axis=0), "point") if feature.kind == "cone" else feature.point
    )


def name_of(subject: Subject) -> str:
    if isinstance(subject, Feature):
        return feature_name(subject)
    return "Part" if isinstance(subject, SceneObject) else "Point"
