"""A field's values as text."""

import math
from typing import Any

import numpy as np

from viewer.editor.overlay.readout import Scale
from viewer.picking.hits.hit import Hit
from viewer.scene.fields.catalog import data_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.deformer import WEIGHT_FIELD
from viewer.scene.shapes.mesh import Mesh

_DIGITS = 7
"""All that float32 holds."""
CLASS_FIELD = "classification"
_LAS_DETAILS = (
    *("scan_direction_flag", "edge_of_flight_line", "scan_angle_rank", "scan_angle", "scanner_channel"),
    *(
        "synthetic",
        "key_point",
        "withheld",
        "overlap",
        "user_data",
        "point_source_id",
        "red",
        "green",
        "blue",
    ),
)
"""Every LAS file has these, and few people ask for them."""
_LAS_CLASSES = {
    0: "never classified",
    1: "unclassified",
    2: "ground",
    3: "low vegetation",
    4: "medium vegetation",
    5: "high vegetation",
    6: "building",
    7: "low noise",
    9: "water",
    10: "rail",
    11: "road",
    13: "wire guard",
    14: "wire conductor",
    15: "tower",
    16: "wire connector",
    17: "bridge deck",
    18: "high noise",
}
"""ASPRS LAS 1.4. The meanings of 8 and 12 depend on the point format."""


def value_text(value: Any, is_single: bool = False) -> str:
    """A large float64, such as a GPS time, keeps four decimals."""
    if isinstance(value, list | tuple):
        return " ".join(value_text(each, is_single) for each in value)
    if value is None or value != value:
        return "NaN"
    if not isinstance(value, float):
        return str(int(value))
    is_large = not is_single and 1e3 <= abs(value) < 1e11
    return f"{value:z.{math.ceil(math.log10(abs(value))) + 4 if is_large else _DIGITS}g}"


def scale_text(value: float, span: float) -> str:
    """With the digits that tell apart a thousandth of `span`."""
    if not (value and span > 0 and math.isfinite(value / span)):
        return f"{value:z.4g}"
    digits = 4 + max(math.floor(math.log10(abs(value) / span)), 0)
    return f"{float(f'{value:.{digits}g}'):z.{max(digits, 6)}g}"


def is_survey(scene: Scene) -> bool:
    return CLASS_FIELD in scene.fields and "return_number" in scene.fields


def class_text(scene: Scene, field: str, value: float) -> str:
    name = _LAS_CLASSES.get(int(value), "") if field == CLASS_FIELD and is_survey(scene) else ""
    return f"{int(value)} {name}".rstrip()


def value_at(scene: Scene, hit: Hit) -> float | None:
    """The number whose colour is drawn at the hit. None where its object lacks the field."""
    if (legend := scene.legend) is None:
        return None
    quantity, mesh = legend.quantity, scene.shape_of(hit.object_id)
    if quantity.axis is not None:
        return hit.point[quantity.axis]
    attribute = quantity.attribute_of(mesh)
    is_on_corners = attribute and attribute.domain == "vertex" and hit.kind == "triangle"
    if legend.classes is not None and attribute and is_on_corners and isinstance(mesh, Mesh):
        # Labels that a file stores as floats are blended in the hit, but drawn as the nearest corner's.
        row = mesh.triangles[hit.element, np.argmax(hit.barycentric or 0)]
        return float(quantity.scalars(attribute.values[row : row + 1])[0])
    if legend.is_joint_weight and attribute:
        weights = dict(zip(hit.joints or (), hit.weights or (), strict=True))
        return weights.get(quantity.field.removeprefix(WEIGHT_FIELD), 0.0)
    values = np.asarray([hit.data.get(quantity.field, [])], np.float64)
    return float(quantity.scalars(values)[0]) if values.size > (quantity.component or 0) else None


def displayed_value(scene: Scene, hit: Hit, brief: bool = False) -> tuple[str, str, float] | None:
    """The title, the text and the number of the field on display. A coordinate is in the readout already."""
    legend = scene.legend
    if legend is None or legend.quantity.axis is not None or (value := value_at(scene, hit)) is None:
        return None
    field = legend.quantity.field
    if legend.classes is not None and math.isfinite(value):
        return legend.title, class_text(scene, field, value), value
    if legend.compared:
        length = Scale.of(scene).length(value)
        return legend.title, f"{'+' * (value > 0)}{length}" if value == value else "no reference", value
    if legend.is_joint_weight or (brief and isinstance(hit.data[field], float)):
        return legend.title, scale_text(value, legend.limits[1] - legend.limits[0]), value
    shown = hit.data[field] if legend.width == 1 else value
    return legend.title, value_text(shown, _is_single(scene, hit, field)), value


def data_rows(scene: Scene, hit: Hit, details: bool = False) -> list[tuple[str, str]]:
    """A survey's class comes first, and its flags are among the `details`."""
    rows = {name: value_text(value, _is_single(scene, hit, name)) for name, value in hit.data.items()}
    if not (is_survey(scene) and isinstance(number := hit.data.get(CLASS_FIELD), int)):
        return [] if details else list(rows.items())
    rows = {CLASS_FIELD: ""} | rows | {CLASS_FIELD: class_text(scene, CLASS_FIELD, number)}
    return [(name, text) for name, text in rows.items() if (name in _LAS_DETAILS) == details]


def _is_single(scene: Scene, hit: Hit, field: str) -> bool:
    attribute = data_of(scene.shape_of(hit.object_id), field)
    return attribute is not None and attribute.values.itemsize <= 4
