"""Text that holds nothing but rows of numbers."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.scanning.block import Block, keyword
from viewer.formats.models.scanning.numbers import read_floats
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Floats, Ints

Columns = TypeVar("Columns", bound=tuple[Any, ...])

_ZERO = np.zeros((), np.int32)


class Rows(NamedTuple):
    values: Floats
    """All numbers, end to end."""
    sizes: Ints
    offsets: Ints
    """Where each row starts in the file."""


def read_rows(file: TextFile, offset: int, comment_words: tuple[str, ...] = ()) -> Rows:
    """Lines that start with one of `comment_words` are left out."""
    return joined(file.scan(partial(_rows_of, comment_words=comment_words), offset))


def joined(pieces: Sequence[Columns]) -> Columns:
    """Named tuples of arrays as one."""
    return type(pieces[0])(*map(_concatenated, zip(*pieces, strict=True)))


def zeros(count: int) -> Ints:
    """A column that takes no memory, also once joined."""
    return np.broadcast_to(_ZERO, count)


def _concatenated(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if all(array.base is _ZERO for array in arrays):
        return zeros(sum(map(len, arrays)))
    return np.concatenate(arrays)


def _rows_of(block: Block, comment_words: tuple[str, ...] = ()) -> Rows:
    firsts, counts = block.firsts, block.counts
    starts = block.token_offsets.take(firsts)
    if comment_words and block.chars.take(starts).max(initial=0) >= ord("A"):
        kept = ~np.isin(block.keywords(starts), np.array([*map(keyword, comment_words)], np.uint64))
        firsts, counts, starts = firsts[kept], counts[kept], starts[kept]
    return Rows(
        read_floats(block, block.words(firsts, counts)), counts.astype(np.int32), starts + block.offset
    )
