"""STL. It has no shared vertices, so the corners of facet f are numbered 3f, 3f + 1 and 3f + 2."""

import re
from pathlib import Path

from viewer.formats.models.stl.binary import HEADER_BYTES, declared_size, read_binary
from viewer.scene.scene import Scene


def read(path: Path) -> Scene:
    with path.open("rb") as file:
        start = file.read(4096)
    if not _is_text(start, path.stat().st_size):
        return read_binary(path)
    from viewer.formats.models.stl.ascii import read_ascii

    return read_ascii(path)


def _is_text(start: bytes, size: int) -> bool:
    """The first word cannot tell, as many binary headers begin with "solid" too."""
    if len(start) >= HEADER_BYTES and declared_size(start) == size:
        return False
    letters = start.replace(b"\0", b"")  # Of UTF-16 too.
    return b"\0" not in start or bool(re.search(rb"outer\s+loop\s+vertex\s", letters, re.IGNORECASE))
