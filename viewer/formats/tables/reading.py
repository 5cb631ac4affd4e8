"""The rows of a table, one by one as text, or in blocks as numbers."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from viewer.formats.common.errors import LineError
from viewer.formats.tables.cells import Numbers, is_blank, is_markup, is_number, is_row_of_units, unit_in
from viewer.formats.tables.layout import BLANK_SEPARATED, COMMENT, Columns, cells_of, find_layout, split_rows
from viewer.formats.tables.plain_rows import read_plain_rows
from viewer.geometry.arrays import Floats

_HEAD_CHARACTERS = 2**18
_LONGEST_LINE = 2**20
_SAMPLE_ROWS = 300
_MOST_FOOTER_LINES = 50
# What sets a remark apart from a name where a spreadsheet has filled both rows with empty cells.
_REMARK = re.compile(
    r"[*†©].*|.*[:=]\s.*|(\S+\s+){2,}\S+[.!]|(measured|exported|created|generated|note|source)\b.*|end|eof",
    re.IGNORECASE,
)

Row = tuple[int, list[str]]


class Table:
    """Reads `texts`, the pieces of a file, once. Faults are ValueErrors that name their line."""

    def __init__(self, texts: Iterable[str], columns: Columns, numeric: Iterable[str] | None = None) -> None:
        """`numeric` names the columns that show the decimal mark; by default the required ones."""
        self._blocks, self._columns = _whole_lines(texts), columns
        text = next(self._blocks)
        first = _lines(text + next(self._blocks, "") if len(text) < _HEAD_CHARACTERS else text)
        lines = first.readlines(_HEAD_CHARACTERS)
        self._blocks = chain([first.read()], self._blocks)
        self.layout = find_layout(lines, columns)
        self.titles = lines[: self.layout.lines_before]
        """The lines above the first row."""
        self._head = lines[self.layout.lines_before :]
        places = [self.layout.places[key] for key in numeric or columns.required if key in self.layout.places]
        sample: list[str] = []
        with suppress(csv.Error):  # It comes again, with its line, when the rows are read.
            for cells in islice(filter(any, split_rows(self._head, self.layout.separator)), _SAMPLE_ROWS):
                sample += [cells[place] for place in places if place < len(cells)]
        self.numbers = Numbers(sample, self.layout.separator)
        self.footer: list[Row] = []
        """The text under the last row, once the rows are read."""
        self._has_numbers = self._has_bare_names = self._after_gap = False

    @property
    def unit(self) -> str | None:
        """That of the first required column, as its heading or a row of units states it."""
        place, header = self.layout.places[self._columns.required[0]], self.layout.header
        below = cells_of(next(filter(str.strip, self._head), ""), self.layout.separator)
        stated = below if is_row_of_units(below) else header
        return unit_in(stated[place]) if place < len(stated) else None

    def rows(self) -> Iterator[Row]:
        """Each row's line and cells, with at least as many cells as the header."""
        return self._rows(
            chain(self._head, chain.from_iterable(map(_lines, self._blocks))), self.layout.lines_before
        )

    def blocks(self) -> Iterator[Floats]:
        """The required columns as finite numbers (n, k), a few megabytes at a time."""
        lines_before = self.layout.lines_before
        places = [self.layout.places[key] for key in self._columns.required]
        for text in filter(None, chain(["".join(self._head) + next(self._blocks)], self._blocks)):
            if "\r" in text:
                text = text.replace("\r\n", "\n").replace("\r", "\n")
            block = read_plain_rows(text, self.layout, places, self.numbers.decimal_marks)
            yield self._block_by_cells(text, lines_before) if block is None or self.footer else block
            self._has_numbers |= block is not None
            lines_before += text.count("\n")

    def _rows(self, lines: Iterable[str], lines_before: int) -> Iterator[Row]:
        """What may be a footer is held back, and counts as rows after all if numbers follow it."""
        reader = split_rows(lines, self.layout.separator)
        try:
            for cells in reader:
                if _holds_no_data(cells) or cells == self.layout.header:
                    self._after_gap = self._has_numbers
                    continue
                self.footer.append((lines_before + reader.line_num, cells))
                if not self._may_be_footer(cells):
                    held, self.footer, self._after_gap = self.footer, [], False
                    yield from (self._checked(*row) for row in held)
        except csv.Error as error:
            raise LineError(str(error), lines_before + reader.line_num) from None

    def _may_be_footer(self, cells: list[str]) -> bool:
        """A name whose numbers are still to come is no footer, and nor is a broken row."""
        places = (self.layout.places[key] for key in self._columns.required)
        wanted = [cells[place].strip() for place in places if place < len(cells)]
        is_short = len(cells) < self.layout.width
        is_prose = self.layout.separator == BLANK_SEPARATED and not any(map(is_number, wanted[:2]))
        if any(map(is_number, wanted)) and not is_prose:
            self._has_numbers = True
            return False
        text = " ".join(cells).strip()
        if not self._has_numbers or len(self.footer) > _MOST_FOOTER_LINES or _holds_a_row(text):
            return False
        if self._columns.never_has_footer.intersection(self.layout.places) and not is_short:
            return False
        if any(wanted) and all(map(is_blank, wanted)) and not is_short:
            return False
        is_sentence = " " in text and (is_prose or (is_short and not self._has_bare_names))
        is_set_apart = self._after_gap and (is_short or text.count(" ") > 2)
        return len(self.footer) > 1 or is_sentence or is_set_apart or bool(_REMARK.fullmatch(text[:300]))

    def _checked(self, line: int, cells: list[str]) -> Row:
        try:
            self._check_row(cells)
        except csv.Error as error:
            raise LineError(str(error), line) from None
        self._has_bare_names |= len(cells) == 1
        return line, cells + [""] * (self.layout.width - len(cells))

    def _check_row(self, cells: list[str]) -> None:
        """Numbers must not slip into another column, or into a name."""
        separator, width = self.layout.separator, self.layout.width
        if "\n" in cells[-1] and (len(cells) < width or cells[-1].count(separator) > 2):
            raise csv.Error(f"a quote is left open before {cells[-1][:20]!r}")
        if len(cells) == 1 < width and _holds_a_row(cells[0]):
            raise csv.Error("the row has another separator than the table")
        if any(cell.strip() for cell in cells[width + self._columns.spare :]):
            hint = "; decimal commas need semicolons between cells" if separator == "," else ""
            raise csv.Error(f"the row has {len(cells)} cells, and the table {width} columns{hint}")

    def _block_by_cells(self, text: str, lines_before: int) -> Floats:
        values = []
        for line, cells in self._rows(_lines(text), lines_before):
            for key in self._columns.required:
                cell = cells[self.layout.places[key]]
                try:
                    values.append(self.numbers.read(cell))
                except ValueError as error:
                    raise LineError(
                        f"in {key}, {error}" if cell.strip() else f"{key} is empty", line
                    ) from None
        return np.reshape(values, (-1, len(self._columns.required)))


def table_of(text: str, columns: Columns, numeric: Iterable[str] | None = None) -> Table:
    return Table([text], columns, numeric)


def _whole_lines(texts: Iterable[str]) -> Iterator[str]:
    """The same text, cut only at line ends."""
    rest = ""
    for text in texts:
        text = rest + text
        end = (text.rfind("\n") + 1) or (text.rfind("\r", 0, -1) + 1)
        if len(rest := text[end:]) >= _LONGEST_LINE:
            raise ValueError("it is not a table: a line runs on for more than a million characters")
        if end:
            yield text[:end]
    yield rest


def _holds_no_data(cells: list[str]) -> bool:
    """An empty row, a comment, a rule, or the units under a header."""
    if not any(map(str.strip, cells)) or f"{cells[0]} ".startswith(COMMENT):
        return True
    return is_markup(cells) or is_row_of_units(cells)


def _holds_a_row(text: str) -> bool:
    """Three numbers on end, whatever parts them."""
    return bool(re.search(r"([,;|\s]++[-+]?\d[\d.eE+-]*+){3}", text[:1000]))


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")
