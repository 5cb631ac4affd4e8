"""A feature in an engineer's words."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from viewer.picking.features.feature import Feature
from viewer.picking.hits.hit import Hit

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

DIAMETER = "⌀"
_WHOLE_DEGREES = 200.0
"""What reaches further round than this is given by its diameter, and anything less by its radius."""


def is_round(feature: Feature) -> bool:
    """Whether a drawing would give its diameter, and not its radius."""
    return feature.kind != "torus" and (feature.sweep_degrees or 360) > _WHOLE_DEGREES


def feature_name(feature: Feature) -> str:
    if feature.kind == "cylinder" and feature.concave is not None:
        whole, part = ("Hole", "Fillet") if feature.concave else ("Shaft", "Round")
        return whole if is_round(feature) else part
    return "Edge" if feature.kind == "line" else feature.kind.title()


def describe(
    feature: Feature, number: Callable[[float], str] = "{:.3f}".format, unit: str | None = None
) -> str:
    """Such as "Hole ⌀10.000 mm, 20.000 deep". `number` writes a length."""
    name, suffix = feature_name(feature), f" {unit}" if unit else ""
    if feature.kind == "plane" and feature.extent:
        return f"{name} {' × '.join(map(number, feature.extent))}{suffix}"  # noqa: RUF001
    if feature.radius is None:
        return f"{name} {number(feature.length)}{suffix}" if feature.length else name
    if feature.kind == "torus" and feature.minor_radius:
        return f"{name} R{number(feature.minor_radius)}{suffix}, on {DIAMETER}{number(2 * feature.radius)}"
    size = f"{DIAMETER}{number(2 * feature.radius)}" if is_round(feature) else f"R{number(feature.radius)}"
    text = f"{name} {size}{suffix}"
    if feature.kind == "cylinder" and feature.length:
        return f"{text}, {number(feature.length)} {'deep' if name == 'Hole' else 'long'}"
    degrees = feature.sweep_degrees if feature.kind == "arc" else feature.cone_degrees
    return f"{text}, {degrees:.2f}°" if degrees else text


def features_json(picker: "Picker", found: Hit | list[Hit] | None) -> str:
    """One line: each hit's own JSON, with its feature and the words for that under "feature"."""

    def record(hit: Hit) -> dict[str, Any]:
        feature = picker.feature_at(hit)
        words = describe(feature, "{:.6g}".format, picker.scene.unit)
        return json.loads(hit.to_json()) | {"feature": {"description": words} | feature.to_dict()}

    return json.dumps([record(hit) for hit in found] if isinstance(found, list) else found and record(found))
