"""The records of one PLY element, as columns over the bytes that hold them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.models.ply.header import Element
from viewer.formats.models.ply.walking import record_starts
from viewer.geometry.arrays import Ints
from viewer.geometry.runs import ranges

_BLOCK_RECORDS = 8192


class Records:
    """Lay them out with `pack` or `place` before reading them."""

    def __init__(self, data: NDArray[np.uint8], element: Element) -> None:
        self.element, self._data = element, data
        self._types = {each.name: each.type for each in element.properties}
        # While all records are alike, `_stride` is their size, and a place is that in the first of them.
        self._stride = 0
        self._starts: Any = None
        self._places: dict[str, Any] = {}
        self._lengths: dict[str, Ints] = {}

    def pack(self, start: int) -> int:
        """Find the records end to end from `start`, and return where they stop."""
        name, count, properties = self.element
        room = len(self._data) - start
        if count * sum((each.count_type or each.type).itemsize for each in properties) <= room:
            size = int(self.place(np.array([start]))[0]) - start
            if count * size <= room and self._all_like_first(size):
                return start + count * size
            starts = record_starts(self._data.data, start, self.element)
            if starts is not None and (stop := int(self.place(starts).max())) <= len(self._data):
                return stop
        raise ValueError(f"the file is cut short or damaged: it lacks the {count:,} {name} records declared")

    def place(self, starts: Ints) -> Ints:
        """Take the records to start here, and return where each stops: past the data if it is broken."""
        self._stride, self._starts, at, size = 0, starts, starts, len(self._data)
        for each in self.element.properties:
            lengths: Any = 1
            if kind := each.count_type:
                lengths = self._column(np.minimum(at, size - kind.itemsize), kind).astype(np.float64)
                sound = (lengths >= 0) & (lengths <= size) & (lengths == np.floor(lengths))
                lengths = self._lengths[each.name] = np.where(sound, lengths, size).astype(np.int64)
                at = at + kind.itemsize
            self._places[each.name] = at
            at = at + lengths * each.type.itemsize
        return at

    def has_single(self, name: str) -> bool:
        return name in self._places and name not in self._lengths

    def has_list(self, name: str) -> bool:
        return name in self._lengths

    def start_of(self, record: int) -> int:
        return int(self._starts[0] + record * self._stride if self._stride else self._starts[record])

    def table(self, names: Sequence[str]) -> NDArray[Any]:
        """Single values (count, len(names)), as a copy."""
        kind, places = self._types[names[0]], [self._places[name] for name in names]
        alike = all(self._types[name] == kind for name in names)
        if alike and self._stride and (np.diff(np.ravel(places)) == kind.itemsize).all():
            return self._runs(places[0], kind, len(names))
        return np.stack([self._column(self._places[name], self._types[name]) for name in names], axis=1)

    def columns(self, names: Sequence[str]) -> list[NDArray[Any]]:
        """Single values (count,) for each name, as copies."""
        sources = [self._column(self._places[name], self._types[name]) for name in names]
        copies = [np.empty(len(source), source.dtype.newbyteorder("=")) for source in sources]
        # A block of records stays in the cache while all its columns are taken.
        for start in range(0, self.element.count if names else 0, _BLOCK_RECORDS):
            for copy, source in zip(copies, sources, strict=True):
                copy[start : start + _BLOCK_RECORDS] = source[start : start + _BLOCK_RECORDS]
        return copies

    def lists(self, name: str) -> tuple[NDArray[Any], Ints]:
        """The lists' values end to end, as a copy, and the length of each."""
        kind, place, lengths = self._types[name], self._places[name], self._lengths[name]
        if self._stride:
            return self._runs(place, kind, int(lengths[0])).ravel(), np.broadcast_to(
                lengths, self.element.count
            )
        return _native(self._column(ranges(place, lengths, kind.itemsize), kind)), lengths

    def _all_like_first(self, size: int) -> bool:
        self._stride = size
        return all(
            (self._column(self._places[name] - kind.itemsize, kind) == int(self._lengths[name][0])).all()
            for name, _, kind, _ in self.element.properties
            if kind
        )

    def _runs(self, place: Ints, kind: np.dtype, width: int) -> NDArray[Any]:
        if width == 0:
            return np.empty((self.element.count, 0), np.int32)
        # Copied as one item, a run goes several times faster than as a row.
        runs = self._column(place, np.dtype(f"V{width * kind.itemsize}")).copy()
        return _native(runs.view(kind).reshape(-1, width))

    def _column(self, places: Ints, kind: np.dtype) -> NDArray[Any]:
        if self._stride:
            return np.ndarray(self.element.count, kind, self._data, int(places[0]), (self._stride,))
        return np.ndarray(max(len(self._data) - kind.itemsize + 1, 0), kind, self._data, 0, (1,))[places]


def _native(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(values.dtype.newbyteorder("="), copy=False)
