"""Bytes into text. chardetng, Firefox's detector, names the encoding where no byte order mark does."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import chain
from typing import BinaryIO

import chardetng_py
import webencodings

_BLOCK_BYTES = 2**22
_LONG_ASCII = re.compile(rb"(?<=[\0-\x7f]{16})[\0-\x7f]+(?=[\0-\x7f]{16})")
"""The middle of a run of ASCII says nothing of the encoding, and the detector reads only 10 MB a second."""
_assumed: ContextVar[set[str] | None] = ContextVar("assumed", default=None)


def decode(data: bytes) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    text, encoding = webencodings.decode(data, _detected(data))
    note_encodings([encoding.name])
    return text


def decoded_blocks(file: BinaryIO) -> Iterator[str]:
    """A large file's text, a few megabytes at a time. The encoding is that of its first lines."""
    head = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
    blocks = chain([head], iter(partial(file.read, _BLOCK_BYTES), b""))
    return webencodings.iter_decode(blocks, _detected(head))[0]


def _detected(data: bytes) -> str:
    label = chardetng_py.detect(_LONG_ASCII.sub(b" ", data), allow_utf8=True)
    return label.replace("cp874", "windows-874")  # The one label that the two libraries spell differently.


def decode_file_name(name: str) -> str:
    """A name or path fit to be written into a file, which Python's escapes for legacy bytes are not."""
    with assumed_encodings():  # No notice: the file itself may well be Unicode.
        return "/".join(decode(os.fsencode(part)) for part in name.split("/"))


def decode_names(names: list[bytes]) -> list[str]:
    """Names from one file, decoded together. None holds a line end."""
    # The leading line keeps a first name from passing for a byte order mark.
    return decode(b"\n".join([b"", *names])).split("\n")[1:]


@contextmanager
def assumed_encodings() -> Iterator[set[str]]:
    """Collects the encodings other than Unicode's that text is decoded with meanwhile."""
    token = _assumed.set(names := set[str]())
    try:
        yield names
    finally:
        _assumed.reset(token)


def note_encodings(names: Iterable[str]) -> None:
    if (assumed := _assumed.get()) is not None:
        assumed.update(name for name in names if not name.startswith("utf-"))


def encoding_notices(names: Iterable[str]) -> list[str]:
    return [
        f"Its text is not Unicode, and was read as {name}. If names look wrong, save it as UTF-8."
        for name in sorted(names)
    ]
