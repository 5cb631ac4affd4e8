"""CSV in UTF-8, with every digit, and with names that stay text."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import msgspec
import numpy as np

from viewer import progress
from viewer.formats.common.atomic import PathLike, write_atomically
from viewer.formats.tables.cells import guarded

TableColumns: TypeAlias = Mapping[str, Any]
"""Each heading with its list or array. None and NaN give an empty cell."""

_BLOCK_ROWS = 2**12
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^\s')


def write_table(path: PathLike, columns: TableColumns, sources: Iterable[PathLike] = ()) -> None:
    """Raises SaveError. `sources` are files that must not be replaced."""
    with write_atomically(path, sources) as file:
        file.writelines(_blocks(columns))


def table_text(columns: TableColumns) -> str:
    return "".join(block.decode() for block in _blocks(columns))


def table_bytes(columns: TableColumns, header: bool = True) -> bytes:
    lines = [b",".join(map(_cell, columns))] if header else []
    lines += map(b",".join, zip(*map(_cells, columns.values()), strict=True))
    return b"\n".join([*lines, b""])


def quoted(text: str) -> str:
    """Quoted also for other separators, so that no locale's spreadsheet starts a cell within it."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _blocks(columns: TableColumns) -> Iterator[bytes]:
    count = max([1, *map(len, columns.values())])
    for start in range(0, count, _BLOCK_ROWS):
        progress.report("Writing rows", start / count)
        block = {heading: values[start : start + _BLOCK_ROWS] for heading, values in columns.items()}
        yield table_bytes(block, header=start == 0)


def _cells(values: Any) -> list[bytes]:
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "biuf" and len(values):
            return _numeric_cells(values)
        values = values.tolist()
    if set(map(type, values)) <= {str, type(None)}:
        return list(map({text: _cell(text) for text in set(values)}.__getitem__, values))
    return list(map(_cell, values))


def _numeric_cells(values: np.ndarray) -> list[bytes]:
    # JSON's encoder writes the shortest exact digits ten times as fast as repr, and null if not finite.
    cells = msgspec.json.encode(values.tolist())[1:-1].replace(b"null", b"").split(b",")
    if not np.isinf(values).any():
        return cells
    table = np.array(cells, object)
    table[values == math.inf], table[values == -math.inf] = b"inf", b"-inf"
    return table.tolist()


def _cell(value: Any) -> bytes:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or value != value:
        return b""
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return repr(value).encode() if isinstance(value, int | float) else quoted(guarded(str(value))).encode()
