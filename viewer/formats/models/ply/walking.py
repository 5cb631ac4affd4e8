"""Records with lists of mixed lengths, where only each one tells where the next starts."""

import struct
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.models.ply.header import Element, Property
from viewer.geometry.arrays import Ints
from viewer.progress import report

_BLOCK_RECORDS = 65_536


class _Hop(NamedTuple):
    """Over some single values and then a list."""

    gap: int
    unpack_length: Callable[[memoryview, int], tuple[Any, ...]]
    length_size: int
    item_size: int


def record_starts(data: memoryview, at: int, element: Element) -> Ints | None:
    """None if they run past the data."""
    hops, tail = _hops(element.properties)
    lead, _, length_size, item_size = hops[0]
    # Nearly every file has one list, with a byte for its length. A table does that five times faster.
    is_usual = len(hops) == 1 and length_size == 1
    strides = [lead + 1 + length * item_size + tail for length in range(256)]
    starts = array("q")
    try:
        for done in range(0, element.count, _BLOCK_RECORDS):
            report("Reading faces", done / element.count)
            for _ in range(min(_BLOCK_RECORDS, element.count - done)):
                starts.append(at)
                if is_usual:
                    at += strides[data[at + lead]]
                    continue
                for gap, unpack_length, length_size, item_size in hops:
                    at += gap + length_size + abs(int(unpack_length(data, at + gap)[0])) * item_size
                at += tail
    except (IndexError, OverflowError, ValueError, struct.error):
        return None
    return np.frombuffer(starts, np.int64) if at <= len(data) else None


def _hops(properties: list[Property]) -> tuple[list[_Hop], int]:
    """The hops over a record, and the bytes after its last list."""
    hops, gap = [], 0
    for each in properties:
        if kind := each.count_type:
            code = {"i8": "q", "u8": "Q", "i4": "i", "u4": "I"}.get(kind.str[1:], kind.char)
            unpack = struct.Struct(kind.str[0].replace("|", "<") + code).unpack_from
            hops.append(_Hop(gap, unpack, kind.itemsize, each.type.itemsize))
        gap = 0 if kind else gap + each.type.itemsize
    return hops, gap
