"""The rows of a table, one by one as text, or in blocks as numbers."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TextIO

import msgspec
import numpy as np

from viewer.formats.errors import LineError
from viewer.formats.tables.cells import Numbers
from viewer.formats.tables.layout import BLANK_SEPARATED, COMMENT, Columns, find_layout, split_rows
from viewer.geometry.arrays import Floats

_HEAD_CHARACTERS = 2**18
_BLOCK_CHARACTERS = 2**22
_LONGEST_LINE = 2**20
_SAMPLE_ROWS = 300
_UNIT = re.compile(r"[(\[]?([mcuµ]?m|in|ft|-)[)\]]?")


class Table:
    """Reads `stream` once. Faults are ValueErrors that name their line."""

    def __init__(self, stream: TextIO, columns: Columns, numeric: Iterable[str] | None = None) -> None:
        """`numeric` names the columns that show the decimal mark; by default the required ones."""
        self._stream, self._columns = stream, columns
        lines = _lines(self._read(_HEAD_CHARACTERS)).readlines()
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

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and cells, with at least as many cells as the header."""
        return self._rows(chain(self._head, self._stream), self.layout.lines_before)

    def blocks(self) -> Iterator[Floats]:
        """The required columns as finite numbers (n, k), a few megabytes at a time."""
        text, lines_before = "".join(self._head), self.layout.lines_before
        while text := text + self._read(_BLOCK_CHARACTERS):
            if "\r" in text:
                text = text.replace("\r\n", "\n").replace("\r", "\n")
            block = self._plain_block(text)
            yield self._block_by_cells(text, lines_before) if block is None else block
            text, lines_before = "", lines_before + text.count("\n")

    def _read(self, size: int) -> str:
        text, rest = self._stream.read(size), self._stream.readline(_LONGEST_LINE)
        if len(rest) == _LONGEST_LINE:
            raise ValueError("it is not a table: a line runs on for more than a million characters")
        return text + rest

    def _rows(self, lines: Iterable[str], lines_before: int) -> Iterator[tuple[int, list[str]]]:
        reader = split_rows(lines, self.layout.separator)
        try:
            for cells in reader:
                if not _holds_no_data(cells) and cells != self.layout.header:
                    self._check_row(cells)
                    yield lines_before + reader.line_num, cells + [""] * (self.layout.width - len(cells))
        except csv.Error as error:
            raise LineError(str(error), lines_before + reader.line_num) from None

    def _check_row(self, cells: list[str]) -> None:
        """Numbers must not slip into another column, or into a name."""
        separator, width = self.layout.separator, self.layout.width
        if "\n" in cells[-1] and (len(cells) < width or cells[-1].count(separator) > 2):
            raise csv.Error(f"a quote is left open before {cells[-1][:20]!r}")
        if len(cells) == 1 < width and len(re.findall(r"[,;\s][-+]?\d", cells[0])) > 2:
            raise csv.Error("the row has another separator than the table")
        if any(cell.strip() for cell in cells[width + self._columns.spare :]):
            hint = "; decimal commas need semicolons between cells" if separator == "," else ""
            raise csv.Error(f"the row has {len(cells)} cells, and the table {width} columns{hint}")

    def _plain_block(self, text: str) -> Floats | None:
        """Many times faster than by cells. None if anything in the block is out of the ordinary."""
        separator, width = self.layout.separator, self.layout.width
        places = [self.layout.places[key] for key in self._columns.required]
        if "." not in self.numbers.decimal_marks and "." in text:
            return None
        if separator != "," and "," in text:
            if "," not in self.numbers.decimal_marks:
                return None
            text = text.replace(",", ".")
        text = text.strip("\n")
        with suppress(msgspec.DecodeError):
            # Rows of plain numbers are JSON but for their brackets, and that has the fastest exact parser.
            row: Any = tuple[(float,) * width]  # type: ignore[misc]
            nested = text.replace(separator, ",").replace("\n", "],[")
            rows = msgspec.json.decode(f"[[{nested}]]", type=list[row])
            if "[" not in text:
                return np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, width)[:, places]
        with suppress(ValueError):
            kinds = [(f"{place}", "f8" if place in places else "U1") for place in range(width)]
            delimiter = None if separator == BLANK_SEPARATED else separator
            if text.strip():
                table = np.loadtxt(_lines(text), kinds, None, delimiter, quotechar='"', ndmin=1)
                block = np.column_stack([table[f"{place}"] for place in places])
                return block if np.isfinite(block).all() else None
        return None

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
    return Table(_lines(text), columns, numeric)


def _holds_no_data(cells: list[str]) -> bool:
    """An empty row, a comment, or the units under a header."""
    filled = [text for cell in cells if (text := cell.strip())]
    if not filled or f"{cells[0]} ".startswith(COMMENT):
        return True
    return len(filled) > 2 and all(map(_UNIT.fullmatch, filled))


def _lines(text: str) -> io.StringIO:
    return io.StringIO(text, newline="")
