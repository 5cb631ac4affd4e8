"""A PLY body. Text is parsed into float64 first, and then read as a binary body of that one type."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.ply.header import Element, PlyHeader
from viewer.formats.models.ply.records import Records
from viewer.formats.models.scanning.rows import Rows, read_rows
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import run_of

_NUMBER = np.dtype(np.float64)


class Body:
    def __init__(self, file: TextFile, header: PlyHeader) -> None:
        self._file = file
        self._rows: Rows | None = None
        self.notices: list[str] = []
        elements = [element for element in header.elements if element.count and element.properties]
        read = self._read_binary if header.byte_order else self._read_text
        self.elements = {records.element.name: records for records in reversed(read(elements, header.size))}
        """Those that have records."""

    def fault(self, cause: str, records: Records, record: int) -> ValueError:
        if self._rows is None:
            return ValueError(f"in {records.element.name} {record}, {cause}")
        line = run_of(records.start_of(record) // _NUMBER.itemsize, self._rows.sizes)
        return self._file.fault(cause, self._rows.offsets[line])

    def _read_binary(self, elements: list[Element], offset: int) -> list[Records]:
        data = np.empty(self._file.size - offset, np.uint8)
        with self._file.open(offset) as stream:
            data = data[: stream.readinto(data)]  # type: ignore[attr-defined]
        found, stop = _packed(data, elements)
        if len(data) - stop > len(b"\r\n"):
            self.notices.append(f"{len(data) - stop:,} bytes after the declared elements were skipped.")
        return found

    def _read_text(self, elements: list[Element], offset: int) -> list[Records]:
        """A record has a line of its own. Another layout is read only if its numbers come out even."""
        rows = self._rows = read_rows(self._file, offset, ("comment", "obj_info"))
        data, elements = rows.values.view(np.uint8), [_as_numbers(element) for element in elements]
        if sum(element.count for element in elements) != len(rows.sizes):
            with suppress(ValueError):
                found, stop = _packed(data, elements)
                if stop == len(data):
                    return found
        found, line, edges = [], 0, np.append(0, np.cumsum(rows.sizes)) * _NUMBER.itemsize
        surplus, is_exact = len(rows.sizes) - sum(element.count for element in elements), True
        for element in elements:
            name, count, properties = element
            if line + count > len(rows.sizes):
                raise ValueError(f"the file is cut short: it lacks the {count:,} {name} lines declared")
            found.append(Records(data, element))
            spare = rows.sizes[line : line + count] - len(properties)
            if spare.min() >= 0:  # Only now is it safe to make a column for each property.
                spare = edges[line + 1 : line + count + 1] - found[-1].place(edges[line : line + count])
            if spare.min() < 0:
                cause = f"these numbers are not the {name} that the header declares"
                raise self._file.fault(cause, rows.offsets[line + (spare < 0).argmax()])
            if spare.any():
                self.notices.append(f"Some {name} lines hold more numbers than declared; those were skipped.")
                is_exact = False
            line += count
            if surplus > 0 and _ends_a_run(rows.sizes, line, surplus) and element is not elements[-1]:
                self.notices.append(f"Lines after the declared {name} records were skipped: {surplus:,}.")
                line, surplus = line + surplus, 0
        if line < len(rows.sizes):
            if not is_exact:  # The spare lines are then likely to stand earlier, and to shift the rest.
                raise self._file.fault("it holds more lines than its header declares", rows.offsets[line])
            self.notices.append(f"Lines after the declared {name} records were skipped: {surplus:,}.")
        return found


def _ends_a_run(sizes: Ints, line: int, count: int) -> bool:
    """Whether `count` lines from `line` on are as long as the one before them, and the next is not."""
    return bool(
        (sizes[line : line + count] == sizes[line - 1]).all()
        and sizes[line - 1] not in sizes[line + count :][:1]
    )


def _packed(data: NDArray[np.uint8], elements: list[Element]) -> tuple[list[Records], int]:
    found, at = [Records(data, element) for element in elements], 0
    for records in found:
        at = records.pack(at)
    return found, at


def _as_numbers(element: Element) -> Element:
    properties = [
        each._replace(type=_NUMBER, count_type=each.count_type and _NUMBER) for each in element.properties
    ]
    return element._replace(properties=properties)
