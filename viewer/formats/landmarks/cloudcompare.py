"""CloudCompare's list of picked points: `name,x,y,z` with no header."""

import re

from viewer.formats.anchors.stored import stored_landmarks
from viewer.formats.landmarks import spreadsheet
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.formats.landmarks.escaping import escaped, unescaped
from viewer.formats.tables.cells import is_number
from viewer.formats.tables.writing import table_bytes
from viewer.scene.scene import Scene

# CloudCompare knows no quotes, and takes a line that starts with two slashes for a comment.
_UNREADABLE = r"[,\r\n]|^/(?=/)"


def read(data: bytes, model: ModelFacts) -> LandmarkContents:
    contents = spreadsheet.read(data, model)
    for entry in contents.landmarks:
        entry.name = unescaped(entry.name)
    return contents


def write(scene: Scene, values: PointValues) -> bytes:
    """The list has no way to say that a point is not placed."""
    rows = [
        (_readable(entry.name or str(number)), *entry.position)
        for number, entry in enumerate(stored_landmarks(scene), 1)
        if entry.position
    ]
    return table_bytes(dict(zip(("name", *"xyz"), zip(*rows, strict=True), strict=False)), header=False)


def _readable(name: str) -> str:
    # Three numbers between spaces would pass for the position.
    holds_numbers = sum(map(is_number, re.split(r"\s", name))) > 2
    return escaped(name, _UNREADABLE + "| " * holds_numbers)
