"""3D Slicer's markups (.mrk.json) and its older fiducial lists (.fcsv)."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypeAlias

import msgspec

from viewer.formats.anchors.stored import StoredLandmark, stored_landmarks
from viewer.formats.common.documents import parse, to_bytes
from viewer.formats.common.text import decode
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.formats.landmarks.escaping import escaped, unescaped
from viewer.formats.landmarks.frames import USUAL_SPACE, in_model_frame
from viewer.formats.landmarks.spreadsheet import position_in
from viewer.formats.mimics import HEAD_BYTES, unit_in_comment
from viewer.formats.tables.cells import unit_in
from viewer.formats.tables.layout import Columns
from viewer.formats.tables.reading import table_of
from viewer.formats.tables.writing import quoted
from viewer.geometry.arrays import Triple
from viewer.scene.scene import Scene
from viewer.scene.units import conversion

NamedPoint: TypeAlias = tuple[str, Triple | None]

# Slicer reads the version from this name, and does not fetch it.
_SCHEMA = (
    "https://raw.githubusercontent.com/Slicer/Slicer/main/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)
_FIELDS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_KEYS = _FIELDS.split(",")
# Slicer 5 adds two cells that its header does not name. The first is 2 for a point that is placed.
_FIDUCIALS = Columns(
    {"x": ["x"], "y": ["y"], "z": ["z"], "label": ["label", "columnslabel"]},
    required=("x", "y", "z"),
    without_header=lambda cells: _KEYS if len(cells) >= _KEYS.index("label") else None,
    spare=4,
)
_NOT_PLACED = ("0", "3")
_UNIT_CODES = {"mm": "mm", "µm": "um"}
_ORIENTATIONS = {
    "LPS": (-1.0, 0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 1.0),
    "RAS": (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0),
}
"""Of a point that is not turned. R's Morpho takes it for the way from the file's frame to RAS."""


class _ControlPoint(msgspec.Struct, rename="camel"):
    label: str | None = None
    position: Triple | str | None = None
    """Slicer writes an empty string where there is none."""
    position_status: Literal["undefined", "preview", "defined", "missing"] = "defined"


class _Markup(msgspec.Struct, rename="camel"):
    coordinate_system: str = USUAL_SPACE
    coordinate_units: str | tuple[str, str, str] = ""
    """A UCUM code, alone or with its scheme and meaning."""
    control_points: tuple[_ControlPoint, ...] = ()


class _MarkupsFile(msgspec.Struct):
    markups: tuple[_Markup, ...]


def read_markups(data: bytes, model: ModelFacts) -> LandmarkContents:
    entries: list[StoredLandmark] = []
    markups = [markup for markup in parse(data, _MarkupsFile).markups if markup.control_points]
    if len(units := set(filter(None, map(_unit_of, markups)))) > 1:
        raise ValueError(f"its markups are in different units: {' and '.join(sorted(units))}")
    for markup in markups:
        for point in markup.control_points:
            entries.append(StoredLandmark(str(len(entries) + 1) if point.label is None else point.label))
            if point.position and point.position_status in ("defined", "preview"):
                if isinstance(point.position, str):
                    raise ValueError(f'the position of "{entries[-1].name}" is not three numbers')
                entries[-1].position = in_model_frame(point.position, markup.coordinate_system, model.space)
    return LandmarkContents(entries, next(iter(units), None), usual_unit="mm")


def write_markups(scene: Scene, values: PointValues) -> bytes:
    return markups_of(_points_of(scene), scene.space, scene.unit, scene.files)


def markups_of(points: list[NamedPoint], space: str | None, unit: str | None, files: Sequence[Path]) -> bytes:
    points, unit = _as_slicer_loads(points, unit, files)
    space = space or USUAL_SPACE
    control_points = [
        {
            "id": str(number),
            "label": name,
            "description": "",
            "associatedNodeID": "",
            "position": position or "",
            "orientation": _ORIENTATIONS[space],
            "selected": True,
            "locked": False,
            "visibility": True,
            "positionStatus": "defined" if position else "undefined",
        }
        for number, (name, position) in enumerate(points, 1)
    ]
    stated = {"coordinateUnits": _UNIT_CODES[unit]} if unit in _UNIT_CODES else {}
    markup = {"type": "Fiducial", "coordinateSystem": space, **stated, "controlPoints": control_points}
    return to_bytes({"@schema": _SCHEMA, "markups": [markup]})


def read_fiducials(data: bytes, model: ModelFacts) -> LandmarkContents:
    # Slicer ends a line at LF alone. Saving a CRLF file again, it keeps the CR in the middle of each row.
    table = table_of(re.sub(r"(?<!\r)\r++(?=,)", "", decode(data)), _FIDUCIALS)
    frame, label = _frame_stated_in("".join(table.titles)), table.layout.places.get("label")
    entries: list[StoredLandmark] = []
    for line, cells in table.rows():
        name = cells[label] if label is not None and label < len(cells) else ""
        entries.append(StoredLandmark(unescaped(name)))
        status = cells[len(_KEYS)].strip() if len(cells) > len(_KEYS) else None
        if status not in _NOT_PLACED and (position := position_in(table, line, cells)):
            entries[-1].position = in_model_frame(position, frame, model.space)
    return LandmarkContents(entries, usual_unit="mm")


def write_fiducials(scene: Scene, values: PointValues) -> bytes:
    lines = [
        "# Markups fiducial file version = 5.0",
        f"# CoordinateSystem = {scene.space or USUAL_SPACE}",
        f"# columns = {_FIELDS}",
    ]
    points, _ = _as_slicer_loads(_points_of(scene), scene.unit, scene.files)
    for number, (name, place) in enumerate(points, 1):
        # R's readers ignore the status, and would take zeros for a position.
        position = ",".join(map(repr, place)) if place else "NaN,NaN,NaN"
        visible, status = (1, 2) if place else (0, 0)
        # Slicer takes a label as it stands, so it gets no apostrophe for a spreadsheet's sake.
        label = quoted(escaped(name, r"[\r\n]"))
        lines.append(f"{number},{position},0,0,0,1,{visible},1,0,{label},,,{status},0")
    return "\n".join([*lines, ""]).encode()


def _points_of(scene: Scene) -> list[NamedPoint]:
    return [(entry.name, entry.position) for entry in stored_landmarks(scene)]


def _as_slicer_loads(
    points: list[NamedPoint], unit: str | None, files: Sequence[Path]
) -> tuple[list[NamedPoint], str | None]:
    """Slicer takes a model's numbers as they stand, but scales an OBJ to mm by the comment of Mimics."""
    factor = conversion(unit, "mm")
    if factor == 1 or not files or files[0].suffix.lower() != ".obj" or not files[0].is_file():
        return points, unit
    with files[0].open("rb") as file:
        if unit_in_comment(file.read(HEAD_BYTES)) is None:
            return points, unit
    return [
        (name, place and (place[0] * factor, place[1] * factor, place[2] * factor)) for name, place in points
    ], "mm"


def _unit_of(markup: _Markup) -> str | None:
    units = markup.coordinate_units
    code = units if isinstance(units, str) else units[0]
    if (unit := unit_in(code)) is None and code:
        raise ValueError(f'its unit "{code}" is not known')
    return unit


def _frame_stated_in(comments: str) -> str:
    if stated := re.search(r"CoordinateSystem\s*=\s*(\w+)", comments, re.IGNORECASE):
        return {"0": "RAS", "1": "LPS"}.get(stated[1], stated[1])
    # Slicer 3, whose files have no such title, knew only RAS.
    return USUAL_SPACE if "markups fiducial file version" in comments.lower() else "RAS"
