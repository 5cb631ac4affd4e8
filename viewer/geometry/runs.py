"""Runs of different lengths, stored end to end in one array."""

from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Bools, Ints


def starts_of(sizes: Ints) -> Ints:
    """Where each run begins."""
    return np.cumsum(sizes, dtype=np.int64) - sizes


def ranges(starts: Ints, sizes: Ints, step: int = 1) -> Ints:
    """The runs start, start + step, ... of each size, end to end."""
    numbers = np.repeat(starts - starts_of(sizes) * step, sizes)
    numbers += np.arange(0, len(numbers) * step, step)
    return numbers


def groups_of(keys: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct key in order, with the positions that hold it."""
    order = np.argsort(keys, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ():
        yield int(keys[rows[0]]), rows


def distinct(numbers: Ints) -> Ints:
    """As `np.unique`, whose hash table takes a hundred times as long as sorting for a million numbers."""
    ordered = np.sort(numbers, axis=None)
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return ordered[is_first]


def find_sorted(ordered: Ints, keys: Ints) -> tuple[Ints, Bools]:
    """Where each key lies among the ordered ones, and whether it does. With keys, `ordered` is not empty."""
    at = np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)
    return at, ordered[at] == keys


def run_of(position: int, sizes: Ints) -> int:
    """The run that holds a position."""
    return int(np.searchsorted(np.cumsum(sizes), position, side="right"))
