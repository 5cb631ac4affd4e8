"""Landmarks as the rows of a table."""

import math
from pathlib import PurePath
from typing import Any

from viewer.formats.anchors.stored import CORNERS, StoredLandmark, stored_landmarks
from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode
from viewer.formats.landmarks.columns import (
    LANDMARK_COLUMNS,
    NORMAL,
    WEIGHTS,
    WRITTEN,
    XYZ,
    name_column,
    value_heading,
)
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.formats.landmarks.frames import in_model_frame
from viewer.formats.tables.cells import is_blank, unguarded
from viewer.formats.tables.layout import heading_of
from viewer.formats.tables.reading import Row, Table, table_of
from viewer.formats.tables.writing import table_bytes
from viewer.geometry.arrays import Triple
from viewer.scene.annotations.anchoring import gap_of, normal_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_ELEMENTS = {"triangle": "triangle", "line": "segment", "point": "cloud_point"}
# 3D Slicer heads its own tables l,p,s or r,a,s.
_FRAMES = {"l": "LPS", "r": "RAS"}


def read(data: bytes, model: ModelFacts) -> LandmarkContents:
    table = table_of(decode(data), LANDMARK_COLUMNS, (*XYZ, *WEIGHTS))
    places, header, rows = table.layout.places, table.layout.header, list(table.rows())
    contents = LandmarkContents([], table.unit, notices=_lines_passed_over(table))
    names = name_column(table.layout, [cells for _, cells in rows])
    if "specimen" in places and names != places["specimen"]:
        rows = _rows_of_model(rows, places["specimen"], model.file_name, contents.notices)
    frame = _FRAMES.get(heading_of(header[places["x"]])) if header else None
    for number, (line, cells) in enumerate(rows):
        row = {key: cells[place] for key, place in places.items()}
        position = None if row.get("defined", "").strip() == "0" else position_in(table, line, cells)
        if position and frame:
            position = in_model_frame(position, frame, model.space)
        name = str(number + 1) if names is None else unguarded(cells[names])
        try:
            entry = StoredLandmark(name, position=position, **_tie_in(table, row))
            if entry.is_tied and not is_blank(row.get("gap", "")):
                contents.gaps[number] = table.numbers.read(row["gap"])
        except ValueError as error:
            raise LineError(str(error).replace("`barycentric`", "b0, b1 and b2"), line) from None
        contents.landmarks.append(entry)
    if contents.landmarks and _is_total(contents.landmarks):
        raise LineError("this row is the sum of the others, not a landmark; remove it", line)
    return contents


def position_in(table: Table, line: int, cells: list[str]) -> Triple | None:
    """None where all three cells are empty."""
    texts = [cells[table.layout.places[axis]] for axis in XYZ]
    if all(map(is_blank, texts)):
        return None
    if missing := [axis for axis, text in zip(XYZ, texts, strict=True) if not text.strip()]:
        raise LineError(f"{missing[0]} is empty", line)
    try:
        x, y, z = map(table.numbers.read, texts)
    except ValueError as error:
        raise LineError(str(error), line) from None
    return x, y, z


def write(scene: Scene, values: PointValues) -> bytes:
    return table_bytes(columns_of(rows_of(scene, values)))


def rows_of(scene: Scene, values: PointValues) -> list[dict[str, Any]]:
    pairs = zip(stored_landmarks(scene), scene.landmarks, strict=True)
    rows = [_row(scene, entry, mark.anchor) for entry, mark in pairs]
    for row, data in zip(rows, values, strict=False):
        for name, value in data.items():
            if isinstance(value, list):
                row.update({value_heading(f"{name}_{index}"): each for index, each in enumerate(value)})
            else:
                row[value_heading(name)] = value
    return rows


def columns_of(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """The fixed columns, and after them those that some row has a value for."""
    headings = dict.fromkeys([*WRITTEN, *(heading for row in rows for heading in row)])
    return {heading: [row.get(heading) for row in rows] for heading in headings}


def _lines_passed_over(table: Table) -> list[str]:
    """Says what was left out on a guess, so that a wrong guess is seen."""
    notices = []
    if table.titles and not table.layout.header and table.titles[-1].startswith("0"):
        notices.append(f"Line {len(table.titles)} was taken for a header.")
    if table.footer:
        line, cells = table.footer[0]
        notices.append(f'The text from line {line} on is no landmark: "{" ".join(cells).strip()[:40]}".')
    return notices


def _rows_of_model(rows: list[Row], place: int, file_name: str | None, notices: list[str]) -> list[Row]:
    """Of a whole study's rows, those of the specimen that has the model's name."""
    by_specimen: dict[str, list[Row]] = {}
    for row in rows:
        by_specimen.setdefault(unguarded(row[1][place]).casefold(), []).append(row)
    if len(by_specimen) < 2:
        return rows
    if file_name is None:  # For a template, the longest list stands for all.
        return max(by_specimen.values(), key=len)
    for name in (file_name, PurePath(file_name).stem):
        if name.casefold() in by_specimen:
            notices.append(f'Of its {len(by_specimen)} specimens, only "{name}" was read.')
            return by_specimen[name.casefold()]
    notices.append(f"None of its {len(by_specimen)} specimens has the model's name, so all were read.")
    return rows


def _is_total(entries: list[StoredLandmark]) -> bool:
    *others, last = entries
    sums = map(math.fsum, zip(*(entry.position for entry in others if entry.position), strict=True))
    is_named_so = heading_of(last.name) in ("total", "totals", "sum", "summe")
    # On a flat model one axis adds up to zero by itself.
    pairs = zip(sums, last.position or (), strict=False)
    return (
        is_named_so and len(others) > 1 and any(value and math.isclose(each, value) for each, value in pairs)
    )


def _tie_in(table: Table, row: dict[str, str]) -> dict[str, Any]:
    filled = {key: cell for key, cell in row.items() if not is_blank(cell)}
    for kind, count in CORNERS.items():
        weights = WEIGHTS[:count] if count > 1 else ()
        if filled.keys() >= {_ELEMENTS[kind], *weights}:
            return {
                "object": unguarded(row.get("object", "")) or None,
                kind: table.numbers.read_whole(row[_ELEMENTS[kind]]),
                "barycentric": tuple(table.numbers.read(row[key]) for key in weights) or None,
                "topology": row.get("topology", "").strip().lower() or None,
            }
    return {}


def _row(scene: Scene, entry: StoredLandmark, anchor: Anchor | None) -> dict[str, Any]:
    row: dict[str, Any] = {"name": entry.name, "object": entry.object, "topology": entry.topology}
    normal = normal_of(scene, anchor) if anchor else None
    for headings, values in ((XYZ, entry.position), (WEIGHTS, entry.barycentric), (NORMAL, normal)):
        row.update(zip(headings, () if values is None else values, strict=False))
    if anchor and (gap := gap_of(scene, anchor)):
        row["gap"] = gap
    if entry.kind and anchor and anchor.object_id is not None:
        mesh, element = scene[anchor.object_id].shape, getattr(entry, entry.kind)
        assert isinstance(mesh, Mesh)
        faces = mesh.labels(entry.kind).faces
        row |= {_ELEMENTS[entry.kind]: element, "face": element if faces is None else faces[element]}
    return row
