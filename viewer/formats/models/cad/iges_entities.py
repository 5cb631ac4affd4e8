"""The few facts that are read from an IGES file's own text. Sections and types are those of IGES 5.3."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from viewer.formats.models.cad.nurbs import SAMPLES, Knots, curve_samples, surface_samples
from viewer.geometry.arrays import Floats, unit

_UNIT_NAMES = {1: "INCH", 2: "MM", 4: "FT", 5: "MI", 6: "M", 7: "KM", 8: "MIL", 9: "UM", 10: "CM", 11: "UIN"}
_METRES = {"IN": 0.0254, "INCH": 0.0254, "MM": 1e-3, "FT": 0.3048, "MI": 1609.344, "M": 1.0, "KM": 1e3}
_METRES |= {"MIL": 2.54e-5, "UM": 1e-6, "CM": 1e-2, "UIN": 2.54e-8}
_UNIT_FLAG, _UNIT_NAME = 13, 14
_REAL = re.compile(rb"[-+]?(?:\d++\.\d*+|\.\d++)(?:E[-+]?\d{1,3})?")
_ARC, _LINE, _REVOLUTION, _EXTRUSION, _SPLINE, _SPLINE_SURFACE = 100, 110, 120, 122, 126, 128
_FACES = (b"143", b"144", b"510")
_LONGEST_CHAIN = 16
_SHARES = np.linspace(0, 1, SAMPLES)


class IgesFile:
    def __init__(self, text: bytes) -> None:
        self._sections = _sections(text)
        self._global = b"".join(line[:72] for line in self._sections[b"G"]).decode("latin-1").lstrip()
        self._delimiter = self._global[2:3] if self._global.startswith("1H") else ","

    @property
    def text(self) -> bytes:
        """In lines of 80 bytes."""
        return b"".join(line + b"\n" for lines in self._sections.values() for line in lines)

    def unit_length(self) -> float:
        """In metres."""
        fields = [*self._global_fields(), *[""] * (_UNIT_NAME + 1)]
        flag = int(fields[_UNIT_FLAG]) if fields[_UNIT_FLAG].isdecimal() else 1
        return _METRES.get(_UNIT_NAMES.get(flag, fields[_UNIT_NAME].upper()), _METRES["MM"])

    def coordinates(self) -> Floats:
        """Every real number that stands in an entity, sorted."""
        return np.unique(np.array(_REAL.findall(_parameter_text(self._sections[b"P"])), np.float64))

    def face_count(self) -> int:
        """Of trimmed surfaces and the faces of solids. A surface that stands alone is a face too."""
        return sum(line[:8].strip() in _FACES for line in self._sections[b"D"][::2])

    def surface_samples(self) -> Iterator[Floats]:
        """A grid of points on each spline surface and each swept curve."""
        for pointer in range(1, len(self._sections[b"D"]), 2):
            with suppress(ValueError, IndexError, OverflowError):  # The mesher judges what is broken.
                if self._field(pointer, 0) in (_REVOLUTION, _EXTRUSION, _SPLINE_SURFACE):
                    yield self._samples(pointer, self._surface)

    def _global_fields(self) -> list[str]:
        """A string is its length, an H and its letters."""
        string, fields, at = re.compile(r"\s*(\d{1,6})H"), list[str](), 0
        while len(fields) <= _UNIT_NAME:
            found = string.match(self._global, at)
            start, length = (found.end(), int(found[1])) if found else (at, 0)
            if (stop := self._global.find(self._delimiter, start + length)) < 0:
                break
            fields.append(self._global[start:stop].strip())
            at = stop + 1
        return fields

    def _field(self, pointer: int, place: int) -> int:
        """Of the directory entry that starts on the line `pointer`."""
        line, column = divmod(place, 10)
        return int(self._sections[b"D"][pointer - 1 + line][8 * column : 8 * column + 8].strip() or 0)

    def _parameters(self, pointer: int) -> Floats:
        first = self._field(pointer, 1) - 1
        text = _parameter_text(self._sections[b"P"][first : first + self._field(pointer, 13)])
        words = text.partition(b";")[0].split(self._delimiter.encode("latin-1"))
        return np.array([word.strip() or b"0" for word in words[1:]], np.float64)

    def _samples(self, pointer: int, evaluate: Callable[[int, Floats], Floats]) -> Floats:
        """An entity's points, moved by its chain of transformation matrices."""
        points = evaluate(self._field(pointer, 0), self._parameters(pointer))
        for _ in range(_LONGEST_CHAIN):
            if not (pointer := self._field(pointer, 6)):
                break
            matrix = self._parameters(pointer)[:12].reshape(3, 4)
            points = points @ matrix[:, :3].T + matrix[:, 3]
        return points

    def _surface(self, kind: int, given: Floats) -> Floats:
        if kind == _SPLINE_SURFACE:
            across, along, *degrees = map(int, np.add(given[:4], (1, 1, 0, 0)))
            sizes = [9, across + degrees[0] + 1, along + degrees[1] + 1, across * along, 3 * across * along]
            _, first, second, weights, points, _ = np.split(given, np.cumsum(sizes))
            net = points.reshape(along, across, 3), weights.reshape(along, across)
            return surface_samples(*net, Knots(degrees[1], second), Knots(degrees[0], first))
        curve = self._samples(int(given[0]), _curve)
        if kind == _EXTRUSION:
            return curve + _SHARES[:, None, None] * (given[1:4] - curve[0])
        origin, axis = curve[0], unit(curve[-1] - curve[0])
        offsets = self._samples(int(given[1]), _curve) - origin
        along_axis = np.outer(offsets @ axis, axis)
        angles = (given[2] + _SHARES * (given[3] - given[2]))[:, None, None]
        turned = np.cos(angles) * (offsets - along_axis) + np.sin(angles) * np.cross(axis, offsets)
        return origin + along_axis + turned


def _curve(kind: int, given: Floats) -> Floats:
    if kind == _LINE:
        return given[:3] + _SHARES[:, None] * (given[3:6] - given[:3])
    if kind == _ARC:
        center, start, end = given[1:7].view(np.complex128)
        sweep = np.angle((end - center) / (start - center)) % (2 * np.pi) or 2 * np.pi
        flat = center + (start - center) * np.exp(1j * sweep * _SHARES)
        return np.column_stack([flat.real, flat.imag, np.full(SAMPLES, given[0])])
    if kind == _SPLINE:
        count, degree = int(given[0]) + 1, int(given[1])
        _, knots, weights, points, _ = np.split(given, np.cumsum([6, count + degree + 1, count, 3 * count]))
        return curve_samples(points.reshape(count, 3), weights, Knots(degree, knots))
    raise ValueError(f"a curve of type {kind} is not read")


def _parameter_text(lines: list[bytes]) -> bytes:
    return b" ".join(line[:64] for line in lines).upper().replace(b"D", b"E")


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
