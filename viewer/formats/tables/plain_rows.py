"""The one fast path of tables: a block of plain numbers. `scripts/bench fast-paths` shows its gain."""

import io
from collections.abc import Collection
from contextlib import suppress
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from viewer.formats.tables.layout import BLANK_SEPARATED, TableLayout
from viewer.geometry.arrays import Floats


def read_plain_rows(
    text: str, layout: TableLayout, places: list[int], decimal_marks: Collection[str]
) -> Floats | None:
    """The columns at `places`. None if anything is out of the ordinary, which the csv module then reads."""
    separator, width = layout.separator, layout.width
    if "." not in decimal_marks and "." in text:
        return None
    if separator != "," and "," in text:
        if "," not in decimal_marks:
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
            table = np.loadtxt(io.StringIO(text), kinds, None, delimiter, quotechar='"', ndmin=1)
            block = np.column_stack([table[f"{place}"] for place in places])
            return block if np.isfinite(block).all() else None
    return None
