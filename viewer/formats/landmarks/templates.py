"""Templates: lists of names, as people type them or save them from a spreadsheet."""

import io
import re
from contextlib import suppress

from viewer.formats.common.text import decode
from viewer.formats.landmarks.columns import LANDMARK_COLUMNS, NAME_HEADINGS
from viewer.formats.landmarks.contents import ModelFacts, Reader
from viewer.formats.tables.cells import is_markup, is_number, unguarded
from viewer.formats.tables.layout import COMMENT, Columns, NoTable, cells_of, heading_of
from viewer.formats.tables.reading import table_of

_NAMES = Columns({"name": NAME_HEADINGS}, required=("name",))
_NUMBERED = re.compile(r"(\d{1,9})(?:[.):]\s+|\s+-\s+|\s*[,;\t]\s*|\s+)(\S.*)")
_BULLET = re.compile(r"[-*•]\s+")


def read_names(data: bytes, read_table: Reader, whole_lines: bool) -> list[str]:
    """The names of a table, or else one a line: the whole line, or its first cell that is no number."""
    text = decode(data)
    with suppress(NoTable):
        layout = table_of(text, LANDMARK_COLUMNS).layout
        if layout.header or "name" in layout.places:
            return [entry.name for entry in read_table(data, ModelFacts()).landmarks]
    lines = [line.strip() for line in io.StringIO(text, newline="")]
    lines = [line for line in lines if line and not line.startswith(COMMENT) and not is_markup([line])]
    if not whole_lines or any(line.startswith("|") for line in lines):
        return _under_heading(text) or _first_column_of_words(lines)
    names = _below_heading(_without_numbering(lines))
    return [unguarded(name) for name in names]


def _under_heading(text: str) -> list[str]:
    try:
        table = table_of(text, _NAMES)
    except NoTable:
        return []
    if table.layout.width == 1 or table.layout.separator == " ":
        return []
    names = [unguarded(cells[table.layout.places["name"]]) for _, cells in table.rows()]
    # In "Landmark,Description" the first column may only count.
    return [] if names and all(map(is_number, names)) else list(filter(None, names))


def _first_column_of_words(lines: list[str]) -> list[str]:
    separator = next((mark for mark in "\t;|" if 2 * sum(mark in line for line in lines) > len(lines)), ",")
    rows = [
        cells for line in lines if (cells := [cell for cell in cells_of(line, separator) if cell.strip()])
    ]
    if numbered := _counting_rows([cells[0] if cells[1:] else "" for cells in rows]):
        return [unguarded(rows[row][1]) for row in numbered]
    return [unguarded(name) for name in _below_heading(_without_numbering([cells[0] for cells in rows]))]


def _without_numbering(lines: list[str]) -> list[str]:
    """Numbers that count up, and bullets, are no part of the names."""
    found = [_NUMBERED.fullmatch(line) for line in lines]
    if numbered := _counting_rows([each[1] if each else "" for each in found]):
        return [each[2] for row in numbered if (each := found[row])]
    bulleted = [_BULLET.sub("", line, count=1) for line in lines if _BULLET.match(line)]
    return bulleted if 2 * len(bulleted) > len(lines) else lines


def _counting_rows(first_cells: list[str]) -> range:
    """The unbroken run of rows that rising numbers lead, if there is only a title or a footer beside it."""
    rows = [row for row, cell in enumerate(first_cells) if cell.strip().isdecimal()]
    numbers = [int(first_cells[row]) for row in rows]
    is_run = bool(rows) and rows[-1] - rows[0] + 1 == len(rows) and numbers == sorted(set(numbers))
    is_most = 2 * len(rows) >= len(first_cells) and (len(rows) > 1 or numbers in ([0], [1]))
    return range(rows[0], rows[-1] + 1) if is_run and is_most else range(0)


def _below_heading(names: list[str]) -> list[str]:
    headers = [row for row, name in enumerate(names[:5], 1) if heading_of(name) in NAME_HEADINGS]
    return names[headers[0] if headers else 0 :]
