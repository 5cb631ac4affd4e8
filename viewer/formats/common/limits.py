"""How much a file may ask for. Each limit lies well above real use, and past it a file is refused."""

MAX_DEPTH = 1_000
"""Levels in a hierarchy of objects."""
MAX_OBJECTS = 2_000_000
"""Objects, once instances and components are expanded."""
MAX_UNPACKED_BYTES = 4 * 2**30
"""Bytes that one file's compressed data may unpack to."""
MAX_TEXTURE_PIXELS = 16_384 * 16_384
"""Pixels in one image."""
MAX_TEXTURE_BYTES = 8 * 2**30
"""Bytes in all of one model's decoded images."""
MAX_NOTICES = 50
"""Notices kept for one file; the rest are counted."""


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"its objects nest deeper than the limit of {MAX_DEPTH:,} levels")


def check_objects(count: int) -> None:
    if count > MAX_OBJECTS:
        raise ValueError(f"it expands to more than the limit of {MAX_OBJECTS:,} objects")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GiB")
