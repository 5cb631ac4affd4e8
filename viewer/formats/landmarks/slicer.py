"""3D Slicer's markups (.mrk.json) and its older fiducial lists (.fcsv)."""

import re
from typing import Literal

import msgspec

from viewer.formats.anchors.stored import StoredLandmark, stored_landmarks
from viewer.formats.common.documents import parse, to_bytes
from viewer.formats.common.text import decode
from viewer.formats.landmarks.frames import USUAL_SPACE, in_model_frame
from viewer.formats.landmarks.spreadsheet import position_in
from viewer.formats.tables.layout import Columns
from viewer.formats.tables.reading import table_of
from viewer.formats.tables.writing import quoted
from viewer.geometry.arrays import Triple
from viewer.scene.scene import Scene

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


class _ControlPoint(msgspec.Struct, rename="camel"):
    label: str | None = None
    position: Triple | str | None = None
    """Slicer writes an empty string where there is none."""
    position_status: Literal["undefined", "preview", "defined", "missing"] = "defined"


class _Markup(msgspec.Struct, rename="camel"):
    coordinate_system: str = USUAL_SPACE
    control_points: tuple[_ControlPoint, ...] = ()


class _MarkupsFile(msgspec.Struct):
    markups: tuple[_Markup, ...]


def read_markups(data: bytes, space: str | None) -> list[StoredLandmark]:
    entries: list[StoredLandmark] = []
    for markup in parse(data, _MarkupsFile).markups:
        for point in markup.control_points:
            entries.append(StoredLandmark(str(len(entries) + 1) if point.label is None else point.label))
            if point.position and point.position_status in ("defined", "preview"):
                if isinstance(point.position, str):
                    raise ValueError(f'the position of "{entries[-1].name}" is not three numbers')
                entries[-1].position = in_model_frame(point.position, markup.coordinate_system, space)
    return entries


def write_markups(scene: Scene) -> bytes:
    points = [
        {"id": str(number), "label": entry.name}
        | ({"position": entry.position} if entry.position else {})
        | {"positionStatus": "defined" if entry.position else "undefined"}
        for number, entry in enumerate(stored_landmarks(scene), 1)
    ]
    unit = {"coordinateUnits": scene.unit} if scene.unit == "mm" else {}
    markup = {"type": "Fiducial", "coordinateSystem": scene.space or USUAL_SPACE, **unit}
    return to_bytes({"@schema": _SCHEMA, "markups": [{**markup, "controlPoints": points}]})


def read_fiducials(data: bytes, space: str | None) -> list[StoredLandmark]:
    table = table_of(decode(data), _FIDUCIALS)
    stated = re.search(r"CoordinateSystem\s*=\s*(\w+)", "".join(table.titles), re.IGNORECASE)
    # Files from before the line was written are in RAS.
    frame = {"0": "RAS", "1": "LPS"}.get(stated[1], stated[1]) if stated else "RAS"
    entries: list[StoredLandmark] = []
    label = table.layout.places.get("label")
    for line, cells in table.rows():
        entries.append(StoredLandmark(cells[label] if label is not None and label < len(cells) else ""))
        status = cells[len(_KEYS)].strip() if len(cells) > len(_KEYS) else None
        if status not in _NOT_PLACED and (position := position_in(table, line, cells)):
            entries[-1].position = in_model_frame(position, frame, space)
    return entries


def write_fiducials(scene: Scene) -> bytes:
    lines = [
        "# Markups fiducial file version = 5.0",
        f"# CoordinateSystem = {scene.space or USUAL_SPACE}",
        f"# columns = {_FIELDS}",
    ]
    for number, entry in enumerate(stored_landmarks(scene), 1):
        # Slicer takes a label as it stands, so it gets no apostrophe for a spreadsheet's sake.
        row = f"{number},{','.join(map(repr, entry.position or (0, 0, 0)))},0,0,0,1"
        lines.append(
            f"{row},{bool(entry.position):d},1,0,{quoted(entry.name)},,{'' if entry.position else ',0,0'}"
        )
    return "\n".join([*lines, ""]).encode()
