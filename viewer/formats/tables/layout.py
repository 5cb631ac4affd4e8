"""Where a table starts, what separates its cells, and which column is which."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from viewer.formats.common.errors import LineError
from viewer.formats.tables.cells import is_markup, is_number, is_row_of_units

BLANK_SEPARATED = " "
COMMENT = "# "
_SEPARATORS = ("\t", ";", ",", "|", BLANK_SEPARATED)
_MOST_TITLE_LINES = 200
_MOST_LINES_IN_A_CELL = 10
_DECIMAL_COMMAS = re.compile(r"(?:(?:^|\s++)[-+]?\d++(?:,\d++)?(?:[eE][-+]?\d++)?){3}\s*$")
_NUMBERED_HEADING = re.compile(r"(v|x|var|col|column|field)?(\d{1,3})")


class NoTable(ValueError):
    """The text has neither the header nor rows that could do without it."""


class Columns(Struct, frozen=True):
    """What a kind of table holds."""

    headings: Mapping[str, Sequence[str]]
    """Each column's spellings, best first, in lower case and with only letters and digits."""
    required: tuple[str, ...]
    without_header: Callable[[list[str]], Sequence[str] | None] = lambda cells: None
    """The columns of a row, if it is one of data."""
    spare: int = 0
    """Cells that a row may have beyond its header's."""
    alternatives: Sequence[Mapping[str, Sequence[str]]] = ()
    """Other sets of spellings for the required columns. A header uses one set, never a mixture."""
    never_has_footer: frozenset[str] = frozenset()
    """Columns that mark a table as a program's export, in which every whole row is data."""


class TableLayout(Struct, frozen=True):
    separator: str
    places: dict[str, int]
    header: list[str]
    """Empty where there is none, or where it only numbers the columns."""
    width: int
    lines_before: int
    """Above the first row."""


def find_layout(lines: Sequence[str], columns: Columns) -> TableLayout:
    """Looks at the first lines. Whatever stands above the header, or the first row of data, is a title."""
    titles: list[tuple[int, str]] = []
    for number, last, line in _records(lines):
        if not line.strip(' \t;,|"\r\n') or is_markup([line]):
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
        for separator in _separators_of(line):
            cells = _trimmed(cells_of(line, separator))
            if _numbers_the_columns(cells) and (
                layout := _under_numbers(cells, titles[index + 1 :], separator, columns, number)
            ):
                return layout
            if not line.startswith(COMMENT) and (places := _places_without_header(cells, columns)):
                _check_titles(titles[:index], separator, len(cells) - _margin(cells), columns)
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


def _separators_of(line: str) -> list[str]:
    # Cut at its commas, "1,5 200 300,5" would pass for numbers with spaces between their thousands.
    return [each for each in _SEPARATORS if each != "," or not _DECIMAL_COMMAS.search(line[-200:])]


def _places(cells: list[str], columns: Columns, line: int) -> dict[str, int] | None:
    headings = list(map(heading_of, cells))
    for alternative in ({}, *columns.alternatives):
        found = {
            key: heading
            for key, spellings in {**columns.headings, **alternative}.items()
            if (heading := next((each for each in spellings if each in headings), None))
        }
        if found.keys() >= set(columns.required):
            for heading in found.values():
                if headings.count(heading) > 1:
                    raise LineError(f'two columns are headed "{heading}"; rename one', line)
            return {key: headings.index(heading) for key, heading in found.items()}
    return None


def _places_without_header(cells: list[str], columns: Columns) -> dict[str, int] | None:
    margin = _margin(cells)
    keys = columns.without_header(cells[margin:])
    return {key: place for place, key in enumerate(keys, margin)} if keys else None


def _numbers_the_columns(cells: list[str]) -> bool:
    """As pandas's 0,1,2 or R's V1,V2,V3 do, after an empty cell if the rows are numbered too."""
    found = [_NUMBERED_HEADING.fullmatch(cell.strip().casefold()) for cell in cells[_margin(cells) :]]
    if len(found) < 3 or not all(found):
        return False
    words, numbers = zip(*(each.groups() for each in found if each), strict=True)
    first = int(numbers[0]) if words[0] else 0
    return len(set(words)) == 1 and list(numbers) == list(map(str, range(first, first + len(numbers))))


def _under_numbers(
    header: list[str], below: list[tuple[int, str]], separator: str, columns: Columns, line: int
) -> TableLayout | None:
    """The table under a row that numbers its columns. None if that row can only be data."""
    rows = [_trimmed(cells_of(text, separator)) for _, text in below]
    if not rows:
        return None
    has_row_numbers = _margin(rows[0]) < _margin(header) or len(rows[0]) == len(header) + 1
    places = _places_without_header(rows[0], columns)
    if has_row_numbers and places is None:
        places = _places_without_header(["", *rows[0][1:]], columns)
    if places is None:
        return None
    could_be_data = is_number(header[-1]) and not has_row_numbers
    if could_be_data and all(cell.strip(" +-").isdecimal() for row in rows for cell in row if cell):
        raise LineError(
            "this may be a header that numbers the columns, or data; "
            f"remove it, or put the header {','.join(columns.required)} above it",
            line,
        )
    return TableLayout(separator, places, [], len(rows[0]), line)


def _margin(cells: list[str]) -> int:
    """The empty columns left of a table."""
    return next((place for place, cell in enumerate(cells) if cell.strip()), 0)


def _are_numbers(lines: Sequence[str], start: int, places: dict[str, int], columns: Columns) -> bool:
    rows = (cells_of(line, BLANK_SEPARATED) for line in lines[start:] if line.strip())
    cells = next((row for row in rows if not is_markup(row) and not is_row_of_units(row)), [])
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
