"""A PLY header: how the body is stored, and the properties of each element."""

import re
from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from viewer.formats.common.errors import LineError
from viewer.formats.models.scanning.text_file import TextFile

_BYTE_ORDERS = {"ascii": None, "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"}
_TYPES |= {"float": "f4", "double": "f8", "bool": "u1"}
_TYPES |= {np.dtype(code).name: code for code in (*_TYPES.values(), "i8", "u8")}
_BLANKS = re.compile(rb"\xc2\xa0|\0")
_LINE = re.compile(rb"([^\r\n]*)(\r\n|\r|\n|$)")


class Property(NamedTuple):
    name: str
    type: np.dtype
    count_type: np.dtype | None
    """Of a list's length; None for a single value."""
    spelling: bytes
    """The name as written; `name` is in lower case."""


class Element(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]
    properties: list[Property]


class PlyHeader(Struct):
    byte_order: str | None = None
    """None for text."""
    elements: list[Element] = field(default_factory=list)
    comments: list[bytes] = field(default_factory=list)
    size: int = 0


def read_header(file: TextFile) -> PlyHeader:
    if not re.match(rb"\s*ply\b", file.head, re.IGNORECASE):
        raise ValueError('it does not start with "ply", so it is not a PLY model')
    header, has_format, line_end = PlyHeader(), False, b""
    for number, line in enumerate(_LINE.finditer(file.head), 1):
        words = [word.lower().decode("latin-1") for word in _BLANKS.sub(b" ", line[1]).split()]
        if words[:1] == ["end_header"]:
            if not has_format:
                raise LineError("the header names no format", number)
            for element in header.elements:
                _number_repeats(element.properties)
            # A binary body may start with the byte of a line feed.
            header.size = line.end(1) + 1 if line_end == b"\r" else line.end()
            return header
        line_end = line[2]
        try:
            has_format |= _take(header, words, line[1])
        except (KeyError, IndexError, ValueError):
            if not line_end:
                break
            raise LineError(f"the header line {' '.join(words)[:60]!r} is not understood", number) from None
    raise ValueError("its header has no end_header: the file is cut short, or the header is over 1 MiB")


def _take(header: PlyHeader, words: list[str], line: bytes) -> bool:
    """Add a line to the header, and say whether it named the format."""
    match words:
        case ["format", kind, *_]:
            header.byte_order = _BYTE_ORDERS[kind]
            return True
        case ["element", name, count] if count.isdecimal():
            header.elements.append(Element(name, int(count), []))
        case ["property", "list", count_type, kind, name, *_] if _TYPES[count_type][0] != "f":
            header.elements[-1].properties.append(
                Property(name, _type(header, kind), _type(header, count_type), _spelling(line, 4))
            )
        case ["property", kind, name, *_]:
            header.elements[-1].properties.append(
                Property(name, _type(header, kind), None, _spelling(line, 2))
            )
        case ["format" | "element" | "property", *_]:
            raise ValueError
        case _:  # Some programs leave out the word "comment".
            header.comments.append(line.strip())
    return False


def _spelling(line: bytes, place: int) -> bytes:
    """A name runs to the end of its line or to a comment, since some programs leave spaces in it."""
    return re.split(rb"\s+[#{]", _BLANKS.sub(b" ", line).split(maxsplit=place)[place])[0].rstrip()


def _type(header: PlyHeader, name: str) -> np.dtype:
    return np.dtype((header.byte_order or "=") + _TYPES[name])


def _number_repeats(properties: list[Property]) -> None:
    """Programs repeat names, above all for padding. The first keeps its name."""
    seen = set()
    for number, each in enumerate(properties):
        if each.name in seen:
            properties[number] = each._replace(name=f"{each.name} {number}")
        seen.add(each.name)
