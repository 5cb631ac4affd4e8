"""Clouds as columns of numbers, by name."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Columns: TypeAlias = dict[str, NDArray[Any]]


def take_table(columns: Columns, names: tuple[str, ...]) -> NDArray[Any] | None:
    """If all of these are there, removes them and gives them side by side."""
    if not all(name in columns and columns[name].ndim == 1 for name in names):
        return None
    return np.column_stack([columns.pop(name) for name in names])


def check_count(declared: int, held: int) -> None:
    if held < declared:
        raise ValueError(f"it is cut short: it declares {declared:,} points, and holds {held:,}")
