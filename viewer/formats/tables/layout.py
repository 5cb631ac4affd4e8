"""Where a table starts, what separates its cells, and which column is which."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from viewer.formats.common.errors import LineError
from viewer.formats.tables.cells import is_number

BLANK_SEPARATED = " "
COMMENT = "# "
_SEPARATORS = ("\t", ";", ",", "|", BLANK_SEPARATED)
_MOST_TITLE_LINES = 200
_MOST_LINES_IN_A_CELL = 10
_DECIMAL_COMMAS = re.compile(r"(?:(?:^|\s++)[-+]?\d++(?:,\d++)?(?:[eE][-+]?\d++)?){3}\s*$")


class NoTable(ValueError):
    """The text has neither the header nor rows that could do without it."""


@dataclass(frozen=True)
class Columns:
    """What a kind of table holds."""

    headings: Mapping[str, Sequence[str]]
    """Each column's spellings, best first, in lower case and with only letters and digits."""
    required: tuple[str, ...]
    without_header: Callable[[list[str]], Sequence[str] | None] = lambda cells: None
    """The columns of a row, if it is one of data."""
    spare: int = 0
    """Cells that a row may have beyond its header's."""


@dataclass(frozen=True)
class TableLayout:
    separator: str
    places: dict[str, int]
    header: list[str]
    """Empty where there is none."""
    width: int
    lines_before: int
    """Above the first row."""


def find_layout(lines: Sequence[str], columns: Columns) -> TableLayout:
    """Looks at the first lines. Whatever stands above the header, or the first row of data, is a title."""
    titles: list[tuple[int, str]] = []
    for number, last, line in _records(lines):
        if not line.strip(' \t;,|"\r\n'):
            continue
        for separator in _SEPARATORS:
            cells = cells_of(line.removeprefix(COMMENT), separator)  # As NumPy writes a header.
            places = _places(cells, columns, number)
            # A title may mention x, y and z, so words alone are a header only above numbers.
            if places and (separator != BLANK_SEPARATED or _are_numbers(lines, last, places, columns)):
                return TableLayout(separator, places, cells, len(cells), last)
        titles.append((number, line))
        if len(titles) > _MOST_TITLE_LINES:
            break
    for index, (number, line) in enumerate(titles):
        # Cut at its commas, "1,5 200 300,5" would pass for numbers with spaces between their thousands.
        separators = [each for each in _SEPARATORS if each != "," or not _DECIMAL_COMMAS.search(line[-200:])]
        for separator in separators:
            cells = _trimmed(cells_of(line, separator))
            margin = next((place for place, cell in enumerate(cells) if cell.strip()), 0)
            if not line.startswith(COMMENT) and (keys := columns.without_header(cells[margin:])):
                _check_titles(titles[:index], separator, len(keys), columns)
                places = {key: place for place, key in enumerate(keys, margin)}
                return TableLayout(separator, places, [], len(cells), number - 1)
    raise NoTable(f"it has no header that names {', '.join(columns.required)}, and no rows of just those")


def split_rows(lines: Iterable[str], separator: str) -> Any:
    """A csv reader."""
    if separator == BLANK_SEPARATED:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return next(split_rows([line], separator), [])
    except csv.Error:
        return []


def heading_of(cell: str) -> str:
    """`X (mm)` and `x` are one heading."""
    return re.sub(r"[(\[].{0,20}?[)\]]|[\s_](mm|cm|m|um|in)\s*$|[\W_]", "", cell.casefold())


def _records(lines: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The first and last line, and the text, of each row. A quoted cell may hold a few line breaks."""
    start = 0
    while start < len(lines):
        ahead = lines[start : start + _MOST_LINES_IN_A_CELL]
        end = start + max(_lines_of_row(ahead, separator) for separator in ",;\t")
        yield start + 1, end, "".join(lines[start:end])
        start = end


def _lines_of_row(lines: Sequence[str], separator: str) -> int:
    """A quote that is never closed, as in a title, holds only its own line."""
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        next(reader)
    except csv.Error:
        return 1
    return reader.line_num


def _places(cells: list[str], columns: Columns, line: int) -> dict[str, int] | None:
    headings = list(map(heading_of, cells))
    found = {
        key: heading
        for key, spellings in columns.headings.items()
        if (heading := next((each for each in spellings if each in headings), None))
    }
    if not found.keys() >= set(columns.required):
        return None
    for heading in found.values():
        if headings.count(heading) > 1:
            raise LineError(f'two columns are headed "{heading}"; rename one', line)
    return {key: headings.index(heading) for key, heading in found.items()}


def _are_numbers(lines: Sequence[str], start: int, places: dict[str, int], columns: Columns) -> bool:
    cells = cells_of(next(filter(str.strip, lines[start:]), ""), BLANK_SEPARATED)
    return all(places[key] < len(cells) and is_number(cells[places[key]]) for key in columns.required)


def _check_titles(titles: list[tuple[int, str]], separator: str, width: int, columns: Columns) -> None:
    """A broken first row, or a header with other names, must not be passed over as a title."""
    wanted = ", ".join(columns.required)
    for number, line in titles:
        cells = [cell for cell in cells_of(line, separator) if cell.strip()]
        numbers = sum(map(is_number, cells))
        if line.startswith(COMMENT) or len(cells) < 2:
            continue
        if (2 * numbers >= len(cells) and numbers > 1) or sum(map(is_number, cells[-3:])) == 3:
            raise LineError(f"the row does not hold {wanted} as the later ones do", number)
        if len(cells) == width and (separator != BLANK_SEPARATED or number == titles[-1][0]):
            raise LineError(f"this looks like a header, but does not name {wanted}", number)


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells
