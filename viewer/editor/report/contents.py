"""What a report says: its tables, and the marks that the pictures share with them."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from msgspec import Struct, field

from viewer.editor.features.wording import main_value
from viewer.editor.overlay.comparison import comparison_rows, deviation_text
from viewer.editor.overlay.readout import Scale, reading_rows
from viewer.editor.overlay.values import displayed_value
from viewer.editor.report.markup import Html, joined, table, tag
from viewer.formats.scene_file.file_units import file_units
from viewer.geometry.arrays import Floats
from viewer.geometry.bounds import is_empty
from viewer.picking.anchors import hit_of
from viewer.picking.comparing.deviation import Comparison, worst_place
from viewer.picking.measuring.measurements import KINDS, measure
from viewer.scene.annotations.anchoring import gap_of, position_of, positions_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_DETACHED = "Detached: its place on the model is gone"


class Callout(Struct, frozen=True):
    """A numbered thing in the pictures."""

    kind: Literal["landmark", "measurement"]
    text: str
    place: Floats
    """Where its leader line ends, in the world."""
    points: Floats
    """Its points on the model (n, 3). A view shows it if it shows one of them."""
    strokes: list[Floats] = field(default_factory=list)
    marks: Floats | None = None
    """Where it has dots, if not at its points."""

    @property
    def dots(self) -> Floats:
        return self.points if self.marks is None else self.marks


def measurement_part(picker: "Picker") -> tuple[Html, list[Callout]]:
    scene, scale = picker.scene, Scale.of(picker.scene)
    rows: list[list[object]] = []
    callouts = []
    for number, measurement in enumerate(scene.measurements, 1):
        reading, anchors = measure(picker, measurement), measurement.anchors
        value = None if reading.problem else main_value(reading, scale)
        others = [
            tag("span", f"{label} ", tag("b", text)) for label, text in reading_rows(reading, scale)[1:]
        ]
        note = reading.problem or (_DETACHED if any(each.detached for each in anchors) else reading.note)
        kind = reading.subject or KINDS[measurement.kind].label
        quantity = value and reading_rows(reading, scale)[0][0]
        rows.append(
            [
                _badge("measurement", f"M{number}"),
                joined(measurement.name or kind, tag("small", kind) if measurement.name else None),
                value and joined(tag("strong", value), tag("small", quantity) if quantity != kind else None),
                joined(*others),
                ", ".join(dict.fromkeys(filter(None, (_part_name(scene, each) for each in anchors)))),
                note,
            ]
        )
        if anchors:
            text, points = f"M{number}  {value or ''}".strip(), positions_of(scene, anchors)
            marks = None if reading.marks is None else np.reshape(reading.marks, (-1, 3))
            callouts.append(
                Callout("measurement", text, np.array(reading.label_at), points, reading.strokes, marks)
            )
    return table(["No.", "Measurement", "Value", "Details", "On", "Note"], rows, numeric=(2,)), callouts


def landmark_part(scene: Scene) -> tuple[Html, list[Callout]]:
    scale, legend = Scale.of(scene), scene.legend
    rows: list[list[object]] = []
    callouts = []
    for number, landmark in enumerate(scene.landmarks, 1):
        start = [_badge("landmark", str(number)), landmark.name]
        if (anchor := landmark.anchor) is None:
            rows.append([*start, *[None] * 5, "Not placed"])
            continue
        place, hit = np.array(position_of(scene, anchor)), hit_of(scene, anchor) if legend else None
        value, gap = hit and displayed_value(scene, hit), gap_of(scene, anchor)
        note = _DETACHED if anchor.detached else f"{scale.length(gap)} off the surface" if gap else None
        rows.append([*start, *map(scale.number, place), value and value[1], _part_name(scene, anchor), note])
        callouts.append(Callout("landmark", str(number), place, place[None]))
    axes = [f"{axis} ({scale.unit})" if scale.unit else axis for axis in "XYZ"]
    headings = ["No.", "Landmark", *axes, legend.title if legend else "", "On", "Note"]
    return table(headings, rows, numeric=(2, 3, 4, 5)), callouts


def worst_callouts(scene: Scene) -> list[Callout]:
    if (worst := worst_place(scene)) is None:
        return []
    value, place = worst
    return [
        Callout("measurement", f"Worst  {deviation_text(value, value, Scale.of(scene))}", place, place[None])
    ]


def deviation_part(scene: Scene, comparison: Comparison) -> Html:
    pair, scale = scene.comparison, Scale.of(scene)
    assert pair
    facts = comparison_rows(comparison, scale)
    facts += [("Tolerance", f"±{scale.length(pair.tolerance)}")] if pair.tolerance else []
    facts += [("Reach", scale.length(pair.reach))] if pair.reach else []
    meaning = f"Of {scene.names[pair.scan]} from {scene.names[pair.reference]}, positive outside."
    figures = table([label for label, _ in facts], [[text for _, text in facts]], tuple(range(len(facts))))
    return joined(tag("p", meaning), figures)


def summary_part(scene: Scene) -> Html:
    """Files go by their names alone, as the page leaves this machine."""
    scale = Scale.of(scene)
    files = (f"{path.name} ({unit})" if unit else path.name for path, unit in file_units(scene).items())
    facts = {
        "Files": ", ".join(files),
        "Unit": scale.unit or "not stated",
    }
    if not is_empty(scene.bounds):
        size = " \N{MULTIPLICATION SIGN} ".join(map(scale.number, scene.bounds[1] - scene.bounds[0]))
        facts["Size"] = f"{size} {scale.unit or ''}"
    return tag("dl", *(joined(tag("dt", label), tag("dd", text)) for label, text in facts.items() if text))


def _badge(kind: str, text: str) -> Html:
    return tag("span", text, class_=f"badge {kind}")


def _part_name(scene: Scene, anchor: Anchor) -> str | None:
    return None if anchor.object_id is None else scene.names[anchor.object_id]
