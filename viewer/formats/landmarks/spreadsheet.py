"""Landmarks as rows: CSV, CloudCompare's lists, and lists of names."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from viewer.formats.anchors.stored import CORNERS, StoredLandmark, stored_landmarks
from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode
from viewer.formats.landmarks.frames import in_model_frame
from viewer.formats.tables.cells import is_blank, is_number, unguarded
from viewer.formats.tables.layout import Columns, NoTable, cells_of, heading_of
from viewer.formats.tables.reading import Table, table_of
from viewer.formats.tables.writing import table_bytes
from viewer.geometry.arrays import Triple
from viewer.scene.annotations.anchoring import normal_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_XYZ = ("x", "y", "z")
_WEIGHTS, _NORMAL = ("b0", "b1", "b2"), ("nx", "ny", "nz")
_ELEMENTS = {"triangle": "triangle", "line": "segment", "point": "cloud_point"}
_WRITTEN = (
    "name",
    *_XYZ,
    "object",
    "face",
    "triangle",
    *_WEIGHTS,
    *_NORMAL,
    "segment",
    "cloud_point",
    "topology",
)
_NAME_HEADINGS = ("name", "label", "landmark", "landmarkname", "pointname", "names", "labels", "landmarks")
# 3D Slicer heads its own tables l,p,s or r,a,s.
_FRAMES = {"l": "LPS", "r": "RAS"}


def _without_header(cells: list[str]) -> Sequence[str] | None:
    numeric = list(map(is_number, cells))
    if numeric == [True] * 3:
        return _XYZ
    if numeric == [True, True, True, False]:
        return (*_XYZ, "name")
    # Four numbers are an index and a position, but not if the first could be a coordinate.
    is_name = not numeric[0] or cells[0].startswith("'") or cells[0].strip().isdecimal() if cells else False
    return ("name", *_XYZ) if is_name and numeric[1:] == [True] * 3 else None


_LANDMARKS = Columns(
    {heading: [heading.replace("_", "")] for heading in _WRITTEN}
    | {
        axis: [
            axis,
            f"pos{axis}",
            f"position{axis}",
            f"point{axis}",
            f"{axis}coord",
            f"{axis}coordinate",
            *more,
        ]
        for axis, more in zip(_XYZ, ("lr", "pa", "s"), strict=True)
    }
    | {"name": [*_NAME_HEADINGS, "point", "id", "index"], "defined": ["defined"]},
    required=_XYZ,
    without_header=_without_header,
)
_NAMES = Columns({"name": _NAME_HEADINGS}, required=("name",))


def read(data: bytes, space: str | None) -> list[StoredLandmark]:
    table = table_of(decode(data), _LANDMARKS, (*_XYZ, *_WEIGHTS))
    places, header = dict(table.layout.places), table.layout.header
    if header and "name" not in places and 0 not in places.values():
        places["name"] = 0
    frame = _FRAMES.get(heading_of(header[places["x"]])) if header else None
    entries: list[StoredLandmark] = []
    for line, cells in table.rows():
        row = {key: cells[place] for key, place in places.items()}
        position = None if row.get("defined", "").strip() == "0" else position_in(table, line, cells)
        if position and frame:
            position = in_model_frame(position, frame, space)
        name = unguarded(row["name"]) if "name" in row else str(len(entries) + 1)
        try:
            entries.append(StoredLandmark(name, position=position, **_tie_in(table, row, position)))
        except ValueError as error:
            raise LineError(str(error).replace("`barycentric`", "b0, b1 and b2"), line) from None
    if entries and _is_total(entries):
        raise LineError("this row is the sum of the others, not a landmark; remove it", line)
    return entries


def position_in(table: Table, line: int, cells: list[str]) -> Triple | None:
    """None where all three cells are empty."""
    texts = [cells[table.layout.places[axis]] for axis in _XYZ]
    if all(map(is_blank, texts)):
        return None
    if missing := [axis for axis, text in zip(_XYZ, texts, strict=True) if not text.strip()]:
        raise LineError(f"{missing[0]} is empty", line)
    try:
        x, y, z = map(table.numbers.read, texts)
    except ValueError as error:
        raise LineError(str(error), line) from None
    return x, y, z


def read_names(data: bytes, whole_lines: bool) -> list[str]:
    """The names of a table, or else one a line: the whole line, or its first cell."""
    text = decode(data)
    with suppress(NoTable):
        if "name" in table_of(text, _LANDMARKS).layout.places:
            return [entry.name for entry in read(data, None)]
    lines = [line.rstrip("\r\n") for line in io.StringIO(text, newline="") if line.strip()]
    if whole_lines:
        names = list(map(unguarded, lines))
        return names[1:] if names and heading_of(names[0]) in _NAME_HEADINGS else names
    with suppress(NoTable):
        table = table_of(text, _NAMES)
        if table.layout.width > 1 and table.layout.separator != " ":
            return [
                name for _, cells in table.rows() if (name := unguarded(cells[table.layout.places["name"]]))
            ]
    separator = next((mark for mark in "\t;" if lines and all(mark in line for line in lines)), ",")
    names = [name for line in lines if (name := unguarded("".join(cells_of(line, separator)[:1])))]
    headers = [row for row, name in enumerate(names, 1) if heading_of(name) in _NAME_HEADINGS]
    return names[headers[-1] if headers else 0 :]


def write(scene: Scene) -> bytes:
    rows = [
        _row(scene, entry, mark.anchor)
        for entry, mark in zip(stored_landmarks(scene), scene.landmarks, strict=True)
    ]
    return table_bytes({heading: [row.get(heading) for row in rows] for heading in _WRITTEN})


def write_list(scene: Scene) -> bytes:
    """CloudCompare's `name,x,y,z` with no header. It has no way to say that a point is not placed."""
    rows = [(entry.name, *entry.position) for entry in stored_landmarks(scene) if entry.position]
    return table_bytes(dict(zip(("name", *_XYZ), zip(*rows, strict=True), strict=False)), header=False)


def _is_total(entries: list[StoredLandmark]) -> bool:
    *others, last = entries
    sums = map(math.fsum, zip(*(entry.position for entry in others if entry.position), strict=True))
    is_named_so = heading_of(last.name) in ("total", "totals", "sum", "summe")
    # On a flat model one axis adds up to zero by itself.
    pairs = zip(sums, last.position or (), strict=False)
    return (
        is_named_so and len(others) > 1 and any(value and math.isclose(each, value) for each, value in pairs)
    )


def _tie_in(table: Table, row: dict[str, str], position: Triple | None) -> dict[str, Any]:
    filled = {key: cell for key, cell in row.items() if not is_blank(cell)}
    for kind, count in CORNERS.items():
        weights = _WEIGHTS[:count] if count > 1 else ()
        if filled.keys() >= {_ELEMENTS[kind], *weights}:
            return {
                "object": unguarded(row.get("object", "")) or None,
                kind: table.numbers.read_whole(row[_ELEMENTS[kind]]),
                "barycentric": tuple(table.numbers.read(row[key]) for key in weights) or None,
                "topology": row.get("topology", "").strip().lower() or None,
            }
    return {}


def _row(scene: Scene, entry: StoredLandmark, anchor: Anchor | None) -> dict[str, Any]:
    row = {"name": entry.name, "object": entry.object, "topology": entry.topology}
    normal = normal_of(scene, anchor) if anchor else None
    for headings, values in ((_XYZ, entry.position), (_WEIGHTS, entry.barycentric), (_NORMAL, normal)):
        row.update(zip(headings, () if values is None else values, strict=False))  # type: ignore[arg-type]
    if entry.kind and anchor and anchor.object_id is not None:
        mesh, element = scene[anchor.object_id].shape, getattr(entry, entry.kind)
        assert isinstance(mesh, Mesh)
        faces = mesh.labels(entry.kind).faces
        row |= {_ELEMENTS[entry.kind]: element, "face": element if faces is None else faces[element]}
    return row
