"""Text clouds (XYZ, PTS, ASC): a line for each point, perhaps under a title, a header or a count."""

import io
import re
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from viewer.formats.common.text import decode
from viewer.formats.models.assembly.faces import new_scene, with_only_object
from viewer.formats.models.clouds.columns import check_count
from viewer.formats.models.clouds.text_columns import AXES, cloud_of, starts_with_point_numbers
from viewer.formats.models.scanning.block import Block
from viewer.formats.models.scanning.numbers import read_floats
from viewer.formats.models.scanning.rows import joined
from viewer.formats.models.scanning.text_file import TextFile
from viewer.formats.tables.cells import is_blank, is_number
from viewer.formats.tables.layout import BLANK_SEPARATED, Columns, NoTable, TableLayout, cells_of, find_layout
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.scene import Z_UP, Scene

_HEAD_LINES = 300
_COUNT_LINE = re.compile(r"\s*\d+[\s,;]*")
_COMMENT_MARK = re.compile(r"^\s*(#+|//+|%)\s*")
_NO_VALUE = re.compile(rb"#(?:N/A|DIV/0!|VALUE!|REF!|NUM!|NAME\?)|\b(?:N/?A|n/a|NULL)\b")
"""As spreadsheets and R write it."""
_OTHER_FORMATS = {
    rb"\s*ncols\s": "it is an Esri elevation grid, not a list of points; convert it to XYZ",
    rb"\s*\d+[ \t\r]*\n.*\n[ \t]*[a-z]{1,2}[ \t]+[-+.\d]": "it is a molecule's XYZ file, not a point cloud",
}


class _Points(NamedTuple):
    table: Floats
    """A row for each point, and a column for each that holds numbers."""
    is_count: np.ndarray
    """For each line, whether it holds only the number of points that follow, as before each scan in PTS."""
    counts: Floats
    count_offsets: Ints


class _Separated(TextFile):
    """A file whose cells are parted by some mark, seen with blanks between them and NaN in empty ones."""

    def __init__(self, file: TextFile, separator: bytes) -> None:
        vars(self).update(vars(file))
        with file.open() as source:
            text = source.read().translate(None, b' "\t'.replace(separator, b""))
        text = b"\n" + text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"
        # A spreadsheet pads its empty rows, and a count, with empty cells.
        text = re.sub(rb"(\n\d*+)[%b]++(?=\n)" % separator, rb"\1", text)
        if b"#" in text or b"N" in text or b"n/a" in text:
            text = _NO_VALUE.sub(b"nan", text)
        for before, after in [(separator, separator)] * 2 + [(b"\n", separator), (separator, b"\n")]:
            text = text.replace(before + after, before + b"nan" + after)
        self._text = text[1:].replace(separator, b" ")
        self.head, self.size = self._text[: len(file.head) * 4], len(self._text)

    def open(self, offset: int = 0) -> BinaryIO:
        file = io.BytesIO(self._text)
        file.seek(offset)
        return file


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    file = TextFile(path)
    for pattern, cause in _OTHER_FORMATS.items():
        if re.match(pattern, file.head[:4096], re.IGNORECASE):
            raise ValueError(cause)
    head = file.head.splitlines()[:_HEAD_LINES]
    lines = decode(b"\n".join(head)).split("\n")
    layout = _find_layout(lines)
    scene = new_scene(Z_UP, b"\n".join(head[: layout.lines_before]))
    cells = _first_row(lines[layout.lines_before :], layout)
    numeric = [
        place for place, cell in enumerate(cells) if _is_value(cell) or place in layout.places.values()
    ]
    names = [name.strip() for name in layout.header] + [""] * len(cells)
    names = [name or f"column {place + 1}" for place, name in enumerate(names)]
    if skipped := [names[place] for place in range(len(cells)) if place not in numeric]:
        scene.notices.append(f"These columns hold text, and were skipped: {', '.join(skipped)}.")

    if layout.separator != BLANK_SEPARATED:
        file = _Separated(file, layout.separator.encode())
    first_line = layout.lines_before
    if not layout.header and first_line and _COUNT_LINE.fullmatch(lines[first_line - 1]):
        first_line -= 1
    offset = sum(map(len, file.head.splitlines(keepends=True)[:first_line]))
    points = joined(file.scan(partial(_read_block, width=len(cells), numeric=np.array(numeric)), offset))
    scene.notices += _check_counts(file, points)
    if len(points.table) == 0:
        raise ValueError("it holds no points")

    columns = {}
    for place, column in zip(numeric, points.table.T, strict=True):
        is_axis = place in layout.places.values()
        if is_axis or not np.isnan(column).all() or any(layout.header[place : place + 1]):
            columns[names[place] if names[place] not in columns else f"column {place + 1}"] = column
    axes = tuple(names[layout.places[axis]] for axis in "xyz")
    if not layout.header and starts_with_point_numbers(columns):
        axes = tuple(columns)[1:4]
        scene.notices.append(
            "The first column counts the points, so the next three were read as x, y and z."
            " A header can say otherwise."
        )
    return with_only_object(scene, cloud_of(columns, axes, path, bool(layout.header)), path)


def _find_layout(lines: list[str]) -> TableLayout:
    tidied = ["\n" if _COUNT_LINE.fullmatch(line) else _COMMENT_MARK.sub("# ", line) + "\n" for line in lines]
    try:
        return find_layout(tidied, Columns(AXES, ("x", "y", "z"), _without_header))
    except NoTable:
        raise ValueError(
            "it holds no lines that start with x, y and z, and no header that names them"
        ) from None


def _without_header(cells: list[str]) -> list[str] | None:
    is_point = len(cells) >= 3 and all(cell.strip() and _is_value(cell) for cell in cells[:3])
    return ["x", "y", "z"] if is_point else None


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_blank(cell) or cell.strip().lower().lstrip("+-") in ("inf", "nan")


def _first_row(lines: list[str], layout: TableLayout) -> list[str]:
    for line in lines:
        if line.strip(" \t,;") and not (_COUNT_LINE.fullmatch(line) or _COMMENT_MARK.match(line)):
            cells = cells_of(line.partition("#")[0], layout.separator)
            return cells + [""] * (max(layout.places.values()) + 1 - len(cells))
    raise ValueError("it holds no points")


def _read_block(block: Block, width: int, numeric: Ints) -> _Points:
    starts = block.token_offsets.take(block.firsts)
    is_data = block.chars.take(starts) != ord("/")  # CloudCompare's comments start with two.
    firsts, sizes, starts = block.firsts[is_data], block.counts[is_data], starts[is_data]
    is_count = sizes == 1
    if (uneven := np.flatnonzero((sizes != width) & ~is_count)).size:
        line = uneven[0]
        raise block.fault(f"this line has {sizes[line]} columns, where the first has {width}", starts[line])
    words = block.token_offsets.take((firsts[~is_count, None] + numeric).ravel())
    table = read_floats(block, words).reshape(-1, len(numeric))
    return _Points(table, is_count, read_floats(block, starts[is_count]), starts[is_count] + block.offset)


def _check_counts(file: TextFile, points: _Points) -> list[str]:
    """A lone number is a count only if that many points follow. The first line's may be out of date."""
    lines = np.flatnonzero(points.is_count)
    following = np.diff(lines, append=len(points.is_count)) - 1
    wrong = np.flatnonzero(following != points.counts)
    if len(wrong) == 0:
        return []
    declared, held = points.counts[wrong[0]], int(following[wrong[0]])
    if points.is_count[0] and declared.is_integer():
        check_count(int(declared), held)
        if len(lines) == 1:
            return [f"It declares {declared:,.0f} points, but holds {held:,}. All were read."]
    raise file.fault(
        "a point needs x, y and z, but this line has one number", points.count_offsets[wrong[-1]]
    )
