"""An IGES file into a scene of one object. Sections and fields are those of IGES 5.3, chapter 2."""

import re
from pathlib import Path

import numpy as np

from viewer.formats.common.extras import require
from viewer.formats.common.text import decode_file_name
from viewer.formats.models.cad.mesher import Tessellation
from viewer.formats.models.cad.parts import Lengths, scene_of
from viewer.formats.models.cad.surfaces import ExactSurfaces
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Floats
from viewer.scene.scene import Scene

_MILLIMETRE = 1e-3
_UNIT_NAMES = {1: "INCH", 2: "MM", 4: "FT", 5: "MI", 6: "M", 7: "KM", 8: "MIL", 9: "UM", 10: "CM", 11: "UIN"}
_METRES = {"IN": 0.0254, "INCH": 0.0254, "MM": 1e-3, "FT": 0.3048, "MI": 1609.344, "M": 1.0, "KM": 1e3}
_METRES |= {"MIL": 2.54e-5, "UM": 1e-6, "CM": 1e-2, "UIN": 2.54e-8}
_UNIT_FLAG, _UNIT_NAME = 13, 14
_REAL = re.compile(rb"[-+]?(?:\d++\.\d*+|\.\d++)(?:[DE][-+]?\d{1,3})?")


@np.errstate(all="ignore")
def read(path: Path) -> Scene:
    require("cascadio", "IGES")
    with TextFile(path).open() as file:
        sections = _sections(file.read())
    text = b"".join(line + b"\n" for lines in sections.values() for line in lines)
    metres = _unit_length(b"".join(line[:72] for line in sections[b"G"]))
    lengths = Lengths(metres, metres / _MILLIMETRE, _reals(sections[b"P"]))
    meshed = Tessellation(text, "IGES", merged=True)
    # The triangles are in millimetres. The surfaces are in those or in metres, as cascadio guesses.
    surfaces = ExactSurfaces(meshed.face_lists(), lengths.per_unit, scales=(1 / _MILLIMETRE, 1.0))
    if not meshed.lists_every_face():
        meshed = Tessellation(text, "IGES", merged=False)
    scene = scene_of(meshed, surfaces, lengths, decode_file_name(path.stem))
    if not scene.shapes:
        raise ValueError("it holds no surface that can be shown")
    return scene


def _sections(text: bytes) -> dict[bytes, list[bytes]]:
    """The lines of each section, whose letter stands in column 73."""
    lines = [line for line in text.rstrip(b"\x1a\0 \r\n").splitlines() if line.strip()]
    if len(lines) == 1:  # Records of 80 characters need no line ends.
        lines = [lines[0][start : start + 80] for start in range(0, len(lines[0]), 80)]
    if lines and lines[0][72:73] in (b"B", b"C"):
        raise ValueError("binary and compressed IGES are not read; save it as plain IGES")
    sections: dict[bytes, list[bytes]] = {letter.encode(): [] for letter in "SGDPT"}
    for line in lines:
        line = line.rstrip()
        # Counted from the right, since a name that is not ASCII may have more bytes than letters.
        if (letter := line[-8:-7]) in sections:
            sections[letter].append(line[:-8][:72].ljust(72) + line[-8:])
    if not sections[b"G"]:
        raise ValueError("it is not an IGES file: it has no Global section")
    if not sections[b"T"]:
        raise ValueError("it is cut short: its Terminate line is missing")
    declared = dict(re.findall(rb"([DP])\s*(\d+)", sections[b"T"][0][:32]))
    if any(len(sections[letter]) < int(count) for letter, count in declared.items()):
        raise ValueError("it is damaged: it has fewer lines than its Terminate line counts")
    return sections


def _unit_length(section: bytes) -> float:
    fields = [*_fields(section.decode("latin-1")), *[""] * (_UNIT_NAME + 1)]
    flag = int(fields[_UNIT_FLAG]) if fields[_UNIT_FLAG].isdecimal() else 1
    return _METRES.get(_UNIT_NAMES.get(flag, fields[_UNIT_NAME].upper()), _MILLIMETRE)


def _fields(section: str) -> list[str]:
    """A string is its length, an H and its letters. The first field may name another delimiter."""
    section = section.lstrip()
    delimiter = section[2:3] if section.startswith("1H") else ","
    string, fields, at = re.compile(r"\s*(\d{1,6})H"), list[str](), 0
    while len(fields) <= _UNIT_NAME:
        found = string.match(section, at)
        start, length = (found.end(), int(found[1])) if found else (at, 0)
        if (stop := section.find(delimiter, start + length)) < 0:
            break
        fields.append(section[start:stop].strip())
        at = stop + 1
    return fields


def _reals(lines: list[bytes]) -> Floats:
    parameters = b" ".join(line[:64] for line in lines).upper().replace(b"D", b"E")
    return np.unique(np.array(_REAL.findall(parameters), np.float64))
