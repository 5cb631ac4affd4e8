"""The kinds of measurement, and the values of those that are made of picked points."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from viewer.geometry.arrays import Floats, as_triple, unit
from viewer.geometry.polylines import evenly_spaced, length_of
from viewer.picking.anchors import hit_of
from viewer.picking.curves import curve_points
from viewer.picking.measuring.operands import resolve, stored_selection
from viewer.picking.measuring.reading import Reading, Unmeasurable, by_axis, middle_of
from viewer.picking.measuring.sizes import name_of, relation_of, size_of, size_of_closed_faces
from viewer.picking.measuring.walls import line_of_sight, wall_behind
from viewer.scene.annotations.anchoring import ROUNDING, normal_of, positions_of
from viewer.scene.annotations.types import Anchor, Measurement, MeasurementKind, Operand

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_ARC_STEPS = 96
_POINT_BY_POINT = ("Click the first point", "Click the next point")


class KindInfo(Struct, frozen=True):
    label: str
    points: int | None
    """None takes any number from two."""
    prompts: tuple[str, ...]
    """What to click at each step. An open-ended kind repeats the last."""
    read: Callable[["Picker", tuple[Anchor, ...], Floats], Reading] | None
    """None for the kinds whose anchors stand for features."""
    is_slow: bool = False
    """Whether the window should work it out in a job."""
    is_offered: bool = True
    """Whether the tool starts measurements of this kind. Stored ones of any kind are read."""


def measure(picker: "Picker", measurement: Measurement) -> Reading:
    """The values as the scene stands now. An unfinished measurement has strokes, and says what it lacks."""
    kind, points = KINDS[measurement.kind], positions_of(picker.scene, measurement.anchors)
    try:
        if len(points) < (kind.points or 2):
            raise Unmeasurable(kind.prompts[len(points)])
        if kind.read is None:
            return _of_operands(picker, measurement, points[: kind.points])
        return kind.read(picker, measurement.anchors[: kind.points], points[: kind.points])
    except Unmeasurable as problem:
        return (
            Reading({}, [points], middle_of(points), str(problem))
            if len(points)
            else Reading(problem=str(problem))
        )


def measurement_table(picker: "Picker") -> dict[str, list[Any]]:
    """A row for each measurement: its main value, then every other value that any of them has."""
    scene, rows = picker.scene, []
    for number, measurement in enumerate(scene.measurements, 1):
        reading = measure(picker, measurement)
        detached = any(anchor.detached for anchor in measurement.anchors)
        owners = [anchor.object_id for anchor in measurement.anchors]
        rows.append(
            {
                "number": number,
                "kind": measurement.kind,
                "value": reading.values.get(reading.headline),
                "unit": _unit_of(reading.headline, scene.unit),
                "note": reading.problem or ("A point is detached" if detached else reading.note),
                "name": measurement.name or reading.subject or KINDS[measurement.kind].label,
                "quantity": reading.headline or None,
                "parts": "; ".join(dict.fromkeys(scene.paths[each] for each in owners if each is not None)),
                **reading.values,
            }
        )
    columns = dict.fromkeys(
        [
            "number",
            "kind",
            "value",
            "unit",
            "note",
            "name",
            "quantity",
            "parts",
            *(key for row in rows for key in row),
        ]
    )
    return {column: [row.get(column) for row in rows] for column in columns}


def _unit_of(key: str, unit: str | None) -> str | None:
    if key.endswith("degrees"):
        return "degrees"
    return unit and unit + {"area": "^2", "volume": "^3"}.get(key, "")


def _of_operands(picker: "Picker", measurement: Measurement, points: Floats) -> Reading:
    anchors, operands = measurement.anchors[: len(points)], measurement.operands or (Operand(),) * len(points)
    if len(anchors) == 2 and all(operand.kind == "point" for operand in operands):
        return replace(_distance(picker, anchors, points), subject="Point to point")
    if len(anchors) == 1 and operands[0].kind == "selection" and anchors[0].object_id is not None:
        selection = stored_selection(picker.scene, anchors[0], operands[0])
        if solid := size_of_closed_faces(picker.scene, selection):
            return solid
    subjects = [resolve(picker.scene, *each) for each in zip(anchors, operands, strict=False)]
    if len(subjects) == 1:
        return size_of(subjects[0], as_triple(points[0], "point"))
    first, second = (
        "Centre" if operand.kind == "centre" else name_of(subject)
        for operand, subject in zip(operands, subjects, strict=True)
    )
    return replace(relation_of(*subjects), subject=f"{first} to {second.lower()}")


def _distance(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    values = {"distance": math.dist(*points), **by_axis("d", points[1] - points[0])}
    return Reading(values | {"clear": line_of_sight(picker, *anchors)}, [points], middle_of(points))


def _polyline(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    length = math.fsum(map(math.dist, points[:-1], points[1:]))
    values = {"length": length, "end_to_end": math.dist(points[0], points[-1])}
    return Reading(values, [points], middle_of(points[-2:]))


def _path(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    start, end = (hit_of(picker.scene, anchor) for anchor in anchors)
    if start is None or end is None:
        raise Unmeasurable("A point is not on the model")
    try:
        path = picker.surface_path(start, end)
    except ValueError as error:
        raise Unmeasurable(str(error)) from None
    middle = as_triple(evenly_spaced(path.points, 3, closed=False)[1], "point")
    return Reading({"length": path.length, "end_to_end": math.dist(*points)}, [path.points], middle)


def _curve(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats, closed: bool) -> Reading:
    try:
        line = curve_points(picker, anchors, closed)
    except ValueError as error:
        raise Unmeasurable(str(error)) from None
    return Reading({"length": length_of(line)}, [line], as_triple(line[len(line) // 2], "point"))


def _angle(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    arms = points[[0, 2]] - points[1]
    shorter = np.hypot.reduce(arms, axis=1).min()
    if shorter <= _rounding(points):
        raise Unmeasurable("An end lies on the corner, so there is no angle")
    first, second = unit(arms)
    degrees = _degrees_between(first, second)
    across = unit(np.cross(np.cross(first, second), first))
    arc = _arc(points[1], first * shorter / 4, across * shorter / 4, degrees)
    return Reading({"degrees": degrees}, [points, arc] if across.any() else [points], middle_of(arc))


def _circle(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    sides = [math.dist(points[k], points[k - 1]) for k in range(3)]
    if min(sides) <= _rounding(points):
        raise Unmeasurable("Two of the points coincide, so they fix no circle")
    # A power of two brings the lengths near 1 and changes no digit.
    scale = 2.0 ** math.frexp(max(sides))[1]
    a, b = (points[1:] - points[0]) / scale
    normal = np.cross(a, b)
    if math.hypot(*normal) * scale <= 4 * _rounding(points):
        raise Unmeasurable("The points lie on one line, so they fix no circle")
    spoke = np.cross((a @ a) * b - (b @ b) * a, normal) / (2 * normal @ normal) * scale
    centre, radius, normal = points[0] + spoke, math.hypot(*spoke), unit(normal)
    values = {
        "radius": radius,
        "diameter": 2 * radius,
        **by_axis("centre_", centre),
        **by_axis("normal_", normal),
    }
    spoke_stroke = np.array([centre, points[0]])
    return Reading(
        values, [_arc(centre, -spoke, np.cross(spoke, normal), 360), spoke_stroke], middle_of(spoke_stroke)
    )


def _point_to_plane(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    normal = _normal(picker, anchors[1])
    signed = float((points[0] - points[1]) @ normal) + 0.0
    stroke = np.array([points[0], points[0] - signed * normal, points[1]])
    return Reading({"distance": abs(signed), "signed_distance": signed}, [stroke], middle_of(stroke[:2]))


def _face_angle(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    normals = np.array([_normal(picker, anchor) for anchor in anchors])
    degrees = _degrees_between(*normals)
    tips = points + normals * math.dist(*points) / 3
    stroke = np.array([tips[0], *points, tips[1]])
    return Reading({"degrees": degrees, "supplement_degrees": 180 - degrees}, [stroke], middle_of(points))


def _thickness(picker: "Picker", anchors: tuple[Anchor, ...], points: Floats) -> Reading:
    normal = _normal(picker, anchors[0])
    thickness = wall_behind(picker.scene, anchors[0], normal)
    if thickness is None:
        raise Unmeasurable("Nothing lies behind this face: the surface is open, or its normal is flipped")
    stroke = np.array([points[0], points[0] - thickness * normal])
    if anchors[0].object_id is not None and anchors[0].element is not None:
        from viewer.picking.features.cad_walls import exact_wall

        exact = exact_wall(picker.scene, anchors[0].object_id, anchors[0].element, stroke)
        stroke, thickness = exact, thickness if exact is stroke else math.dist(*exact)
    return Reading({"thickness": abs(thickness)}, [stroke], middle_of(stroke))


def _normal(picker: "Picker", anchor: Anchor) -> Floats:
    normal = normal_of(picker.scene, anchor)
    if normal is None:
        raise Unmeasurable(
            "Its face is gone from the model" if anchor.detached else "The point is not on a face"
        )
    return normal


def _degrees_between(first: Floats, second: Floats) -> float:
    # The arc cosine loses half the digits near 0 and 180 degrees.
    return math.degrees(math.atan2(math.hypot(*np.cross(first, second)), first @ second))


def _arc(centre: Floats, start: Floats, quarter: Floats, degrees: float) -> Floats:
    angles = np.linspace(0, math.radians(degrees), 2 + int(_ARC_STEPS * degrees / 360))[:, None]
    return centre + np.cos(angles) * start + np.sin(angles) * quarter


def _rounding(points: Floats) -> float:
    return ROUNDING * float(np.abs(points).max())


KINDS: dict[MeasurementKind, KindInfo] = {
    "between": KindInfo(
        "Size or distance", 2, ("Click a face, an edge or a corner", "Click a second thing"), None
    ),
    "size": KindInfo("Size", 1, ("Click a face, an edge or a corner",), None, is_offered=False),
    "distance": KindInfo("Distance", 2, ("Click the first point", "Click the second point"), _distance),
    "polyline": KindInfo("Polyline", None, _POINT_BY_POINT, _polyline),
    "path": KindInfo("Along the surface", 2, _POINT_BY_POINT, _path, is_slow=True),
    "curve": KindInfo(
        "Curve", None, _POINT_BY_POINT, partial(_curve, closed=False), is_slow=True, is_offered=False
    ),
    "closed_curve": KindInfo(
        "Closed curve", None, _POINT_BY_POINT, partial(_curve, closed=True), is_slow=True, is_offered=False
    ),
    "angle": KindInfo("Angle", 3, ("Click one end", "Click the corner", "Click the other end"), _angle),
    "circle": KindInfo(
        "Circle", 3, ("Click a point on the circle", "Click a second point", "Click a third point"), _circle
    ),
    "point_to_plane": KindInfo(
        "Point to plane", 2, ("Click the point", "Click the face"), _point_to_plane, is_offered=False
    ),
    "face_angle": KindInfo(
        "Angle of faces", 2, ("Click one face", "Click the other face"), _face_angle, is_offered=False
    ),
    "thickness": KindInfo("Wall thickness", 1, ("Click the wall",), _thickness),
}
