"""Templates: lists of names, as people type them or save them from a spreadsheet."""

import csv
import io
import re
from contextlib import suppress
from typing import NamedTuple

from viewer.formats.common.text import decode
from viewer.formats.landmarks.columns import LANDMARK_COLUMNS, NAME_HEADINGS
from viewer.formats.landmarks.contents import ModelFacts, Reader
from viewer.formats.tables.cells import Numbers, is_markup, is_number, unguarded
from viewer.formats.tables.layout import COMMENT, Columns, NoTable, heading_of, split_rows
from viewer.formats.tables.reading import table_of
from viewer.scene.curves.plans import USUAL_SEMILANDMARKS, CurvePlan

_NAMES = Columns({"name": NAME_HEADINGS}, required=("name",))
_NUMBERED = re.compile(r"(\d{1,9})(?:[.):]\s+|\s+-\s+|\s*[,;\t]\s*|\s+)(\S.*)")
_BULLET = re.compile(r"[-*•]\s+")


_CURVE = re.compile(
    r"(.{1,500}?) ?[(\[](open |closed )?curve[ ,:]{0,2}(\d{1,9})?( points)?[)\]]", re.IGNORECASE
)


class Template(NamedTuple):
    names: list[str]
    curves: list[CurvePlan]


def template_of(lines: list[str]) -> Template:
    """A line such as "orbit (closed curve 12)" is a curve, with that many semilandmarks."""
    template = Template([], [])
    for line in lines:
        if found := _CURVE.fullmatch(line):
            closed = (found[2] or "").lower() == "closed "
            template.curves.append(CurvePlan(found[1], closed, int(found[3] or USUAL_SEMILANDMARKS)))
        else:
            template.names.append(line)
    if len({plan.name for plan in template.curves}) < len(template.curves):
        raise ValueError("two of its curves have the same name")
    return template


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
    try:
        rows = [cells for cells in split_rows((f"{line}\n" for line in lines), separator) if any(cells)]
    except csv.Error as error:
        raise ValueError(str(error)) from None
    margin = min((next(place for place, cell in enumerate(cells) if cell) for cells in rows), default=0)
    pairs = [(*cells[margin:], "")[:2] for cells in rows]
    numbered = [row for row, (first, second) in enumerate(pairs) if is_number(first) and second.strip()]
    if numbered and 2 * len(numbered) >= len(pairs):
        # What stands above number 1 is a title or a header.
        start = numbered[0] if Numbers().read(pairs[numbered[0]][0]) <= 1 else 0
        names = [second for _, second in pairs[start:] if second.strip()]
    else:
        names = _without_numbering([first for first, _ in pairs if first.strip()])
    return [unguarded(name) for name in _below_heading(names)]


def _without_numbering(lines: list[str]) -> list[str]:
    """Numbers that count up, and bullets, are no part of the names."""
    found = {row: match for row, line in enumerate(lines) if (match := _NUMBERED.fullmatch(line))}
    numbers = [int(match[1]) for match in found.values()]
    counts_up = numbers == sorted(set(numbers)) and (len(numbers) > 1 or numbers in ([0], [1]))
    if counts_up and 2 * len(found) >= len(lines):
        start = min(found) if numbers[0] <= 1 else 0
        return [found[row][2] if row in found else lines[row] for row in range(start, len(lines))]
    bulleted = [_BULLET.sub("", line, count=1) for line in lines if _BULLET.match(line)]
    return bulleted if 2 * len(bulleted) > len(lines) else lines


def _below_heading(names: list[str]) -> list[str]:
    headers = [row for row, name in enumerate(names[:5], 1) if heading_of(name) in NAME_HEADINGS]
    return names[headers[0] if headers else 0 :]
