"""The comment in which Materialise's Mimics and 3-matic state the unit of an OBJ."""

import re

from viewer.scene.units import unit_name

HEAD_BYTES = 4096
_COMMENT = re.compile(rb"^#.{0,200}?\b1 unit = (\d{1,12}(?:\.\d{0,12})?) mm", re.MULTILINE)


def unit_in_comment(data: bytes) -> str | None:
    found = _COMMENT.search(data[:HEAD_BYTES])
    return unit_name(float(found[1]) / 1000) if found else None
