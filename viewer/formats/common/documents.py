"""JSON files, checked against msgspec types."""

import re
from typing import Any, TypeVar, get_args, get_type_hints

import msgspec

from viewer.formats.common.errors import LineError
from viewer.formats.common.text import decode

_LARGEST_LAID_OUT = 2**21

T = TypeVar("T")


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    pass


class _Versioned(msgspec.Struct):
    version: Any = None


def parse(data: bytes, kind: type[T]) -> T:
    """Raises a ValueError that names the key or the line."""
    text = decode(data).encode()
    try:
        try:
            return msgspec.json.decode(text, type=kind)
        except msgspec.ValidationError:
            # A newer file is bound to hold unknown keys, but they are not the cause.
            if versions := get_args(get_type_hints(kind).get("version")):
                _check_version(msgspec.json.decode(text, type=_Versioned).version, max(versions))
            raise
    except msgspec.ValidationError as error:
        raise ValueError(_in_plain_words(str(error))) from None
    except msgspec.DecodeError as error:
        found = re.fullmatch(r"JSON is malformed: (.*) \(byte (\d+)\)", str(error))
        cause, end = (found[1], int(found[2])) if found else ("it ends too early", len(text))
        raise LineError(f"it is not valid JSON: {cause}", text.count(b"\n", 0, end) + 1) from None
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def to_bytes(document: object) -> bytes:
    """Indented, with each list of numbers on one line, unless it is too large for anyone to read."""
    text = msgspec.json.encode(document, enc_hook=lambda numpy_value: numpy_value.tolist())
    if len(text) <= _LARGEST_LAID_OUT:
        # No string holds a raw line break, so only lists can match.
        numbers = rb"\[\n[-+\d.e,\s]+\]"
        text = msgspec.json.format(text, indent=2)
        text = re.sub(numbers, lambda found: b"[%s]" % b" ".join(found[0][1:-1].split()), text)
    return text + b"\n"


def _check_version(version: Any, newest: int) -> None:
    if isinstance(version, int | float) and version > newest:
        raise ValueError(f"it has version {version}, and this pickview reads up to {newest}; update pickview")


def _in_plain_words(message: str) -> str:
    message = message.replace("Object contains unknown field", "unknown key")
    message = message.replace("Object missing required field", "missing key").replace(" | null`", "`")
    message = re.sub(r"`str` matching regex '\^#.*'", 'a colour such as "#rrggbb" or "#rrggbbaa"', message)
    return (message[0].lower() + message[1:]).replace(" - at `$.", " at `")
