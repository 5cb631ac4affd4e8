"""Bytes into text."""

import os
from contextlib import suppress

# Free detection misreads short names, so the choice is among the encodings that editors save by default.
_ENCODINGS = ["utf_16", "utf_32", "cp1252", "latin_1"]


def decode(data: bytes) -> str:
    """The text without its byte order mark. Line ends stay as they are."""
    return data.decode(encoding_of(data))


def encoding_of(data: bytes) -> str:
    """The codec that reads `data`, which must end on a whole character, and drops its byte order mark."""
    with suppress(UnicodeDecodeError):  # Valid UTF-8 is never left to a guess.
        data.decode()
        return "utf_8_sig"
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    assert match is not None  # Latin-1 reads any bytes.
    return match.encoding


def decode_file_name(name: str) -> str:
    """A name or path fit to be written into a file. Python keeps legacy bytes as stand-ins that are not."""
    return "/".join(decode(os.fsencode(part)) for part in name.split("/"))


def decode_names(names: list[bytes]) -> list[str]:
    """Names from one file, decoded together. None holds a line end."""
    # The leading line keeps a first name from passing for a byte order mark.
    return decode(b"\n".join([b"", *names])).split("\n")[1:]
