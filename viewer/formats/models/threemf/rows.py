"""The vertices or triangles of a mesh, as a table with a column for each attribute."""

from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.common.errors import LineError
from viewer.formats.models.scanning.block import SPACE, Block
from viewer.formats.models.scanning.numbers import read_floats, read_integers
from viewer.geometry.arrays import Ints

ABSENT = -1
_REQUIRED = 3
_LARGEST_INDEX = 2**31 - 1


class RowKind(NamedTuple):
    tag: str
    columns: tuple[str, ...]
    """The first three are required."""
    typecode: str


VERTEX = RowKind("vertex", ("x", "y", "z"), "d")
TRIANGLE = RowKind("triangle", ("v1", "v2", "v3", "pid", "p1", "p2", "p3"), "i")


class ElementRows:
    __slots__ = ("_layout", "_optional", "_required")

    def __init__(self, layout: RowKind) -> None:
        self._layout = layout
        self._required: array[Any] = array(layout.typecode)
        self._optional = array("i")  # Stays short of `_required` until a row gives a property.

    def __len__(self) -> int:
        return len(self._required) // _REQUIRED

    def required(self) -> NDArray[Any]:
        """Coordinates or vertex numbers (n, 3)."""
        return np.frombuffer(self._required, self._layout.typecode).reshape(-1, _REQUIRED)

    def optional(self) -> Ints | None:
        """Each triangle's pid, p1, p2 and p3 (n, 4), or ABSENT. None if no triangle has any."""
        if not self._optional:
            return None
        self._fill_optional()
        return np.frombuffer(self._optional, "i").reshape(-1, 4)

    def append(self, attributes: dict[str, str]) -> None:
        """Add the row of one element."""
        tag, (first, second, third, *others), _ = self._layout
        number = _coordinate if self._layout is VERTEX else int
        try:
            if others and len(attributes) > _REQUIRED:
                self._fill_optional()
                self._optional.extend([int(attributes.get(name) or ABSENT) for name in others])
            self._required.extend(map(number, (attributes[first], attributes[second], attributes[third])))
        except KeyError as error:
            raise ValueError(f"a {tag} has no {error.args[0]}") from None
        except (ValueError, OverflowError):
            given = " ".join(f'{name}="{value[:40]}"' for name, value in list(attributes.items())[:7])
            raise ValueError(f"a {tag} holds something other than the numbers it should: {given}") from None

    def extend(self, text: bytes) -> bool:
        """Add the rows of many whole elements at once.

        Anything but plain tags with double-quoted numbers adds nothing and gives False: that text is
        left to the XML parser.
        """
        try:
            columns = _scan(text, self._layout)
        except ValueError:
            return False
        if (columns[_REQUIRED:] != ABSENT).any():
            self._fill_optional()
            self._optional.frombytes(columns[_REQUIRED:].T.tobytes())
        self._required.frombytes(columns[:_REQUIRED].T.tobytes())
        return True

    def _fill_optional(self) -> None:
        self._optional.extend(array("i", [ABSENT]) * (4 * len(self) - len(self._optional)))


def _coordinate(text: str) -> float:
    return float(text.replace(",", "."))


def _scan(text: bytes, layout: RowKind) -> NDArray[Any]:
    """The columns (k, n). Raises ValueError where the text is not plain."""
    _expect(b"&" not in text and b"'" not in text)
    chars = np.frombuffer(text, np.uint8)
    quoted = chars == ord('"')
    # A quote less two is a blank, which is what ends a number for the scanner.
    block = Block((chars - quoted.view(np.uint8) * np.uint8(2)).tobytes(), 0, LineError, comments=False)
    tags, quotes = np.flatnonzero(chars == ord("<")) - block.offset, np.flatnonzero(quoted) - block.offset
    empty_tags = np.count_nonzero((chars[:-1] == ord("/")) & (chars[1:] == ord(">")))
    opening, closing = (_starts_with(block, tags, f"<{slash}{layout.tag}") for slash in ("", "/"))
    starts, values, ends = tags[opening], quotes[::2] + 1, quotes[1::2]
    _expect((opening | closing).all() and len(values) == len(ends) and len(starts) > 0)
    _expect((block.chars[starts + 1 + len(layout.tag)] <= SPACE).all())
    _expect(empty_tags + np.count_nonzero(closing) == len(starts) and values.min(initial=9) > 8)
    # The bytes before a value are a blank, its name, "=" and the quote.
    before = block.eights[values - 8]
    _expect((before >> 48 == int.from_bytes(b"= ", "little")).all())
    columns = np.full((len(layout.columns), len(starts)), ABSENT, layout.typecode)
    for number, name in enumerate(layout.columns):
        lead = before >> 8 * (5 - len(name))
        named = (lead >> 8) & (256 ** len(name) - 1) == int.from_bytes(name.encode(), "little")
        found = np.flatnonzero(named & (lead & 0xFF <= SPACE))
        at, rows = values[found], slice(None)
        if number < _REQUIRED:
            _expect(len(at) == len(starts) and (at > starts).all() and (at[:-1] < starts[1:]).all())
        elif len(at):
            rows = np.searchsorted(starts, at) - 1  # type: ignore[assignment]
        else:
            continue
        if layout is VERTEX:
            columns[number] = read_floats(block, at)
        else:
            indices, after = read_integers(block, at)
            _expect(((after == ends[found]) & (after > at) & (abs(indices) <= _LARGEST_INDEX)).all())
            columns[number, rows] = indices
    return columns


def _starts_with(block: Block, positions: Ints, word: str) -> NDArray[np.bool_]:
    start = word.encode()[:8]
    return block.eights[positions] & (256 ** len(start) - 1) == int.from_bytes(start, "little")


def _expect(condition: object) -> None:
    if not condition:
        raise ValueError("not plain")
