"""An element's text into numbers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.common.errors import LineError
from viewer.formats.models.scanning.block import SPACE, Block
from viewer.formats.models.scanning.numbers import read_floats, read_integers
from viewer.geometry.arrays import Floats, Ints
from viewer.progress import report

_SHORT, _CHUNK = 4096, 2**18
_BLANK = re.compile(r"\s|$")


def floats_in(text: str | None) -> Floats:
    text = text or ""
    if len(text) < _SHORT:
        with suppress(ValueError):  # The scanner knows more spellings, but takes longer to start.
            return np.array(text.split(), np.float64)
    return np.concatenate([read_floats(block, starts) for block, starts in _words(text)])


def integers_in(text: str | None) -> Ints:
    text = text or ""
    if len(text) < _SHORT:
        with suppress(ValueError, OverflowError):
            return np.array(text.split(), np.int64)
    pieces = []
    for block, starts in _words(text):
        values, ends = read_integers(block, starts)
        if (wrong := starts[block.chars[ends] > SPACE]).size:
            raise ValueError(f"{block.quoted(wrong[0])} is not a whole number")
        pieces.append(values.astype(np.int32) if abs(values).max(initial=0) < 2**31 else values)
    return np.concatenate(pieces)


def exactly(count: int, element: Element) -> Floats:
    numbers = floats_in(element.text)
    if len(numbers) != count:
        raise ValueError(f"a <{element.tag}> holds {len(numbers)} numbers, where {count} are needed")
    return numbers


def count_in(element: Element, name: str, default: int) -> int:
    """An attribute that is a count or an offset."""
    text = element.get(name, "").strip() or str(default)
    if not (text.isdecimal() and len(text) <= 12):
        raise ValueError(f"the {name} of a <{element.tag}> must be a whole number, not {text[:40]!r}")
    return int(text)


def _words(text: str) -> Iterator[tuple[Block, Ints]]:
    start = 0
    while start < len(text):
        report("Reading meshes", start / len(text))
        blank = _BLANK.search(text, start + _CHUNK)
        stop = blank.end() if blank else len(text)
        block = Block(text[start:stop].encode(), 0, _fault, comments=False)
        yield block, block.words(block.firsts, block.counts)
        start = stop


def _fault(cause: str, _: int) -> LineError:
    raise ValueError(cause)  # The tree does not keep line numbers.
