"""The few facts that are read from a STEP file's own text, since the mesher does not pass them on."""

import re
from collections import Counter

import numpy as np

from viewer.geometry.arrays import Floats

_STRING = rb"'(?:[^']|''){0,1000}+'"
_NUMBER = rb"\s*+([-+]?+\d++\.?+\d*+(?:[Ee][-+]?+\d++)?+)\s*+"
_POINT = re.compile(rb"CARTESIAN_POINT\s*\(\s*%s\s*,\s*\(%s,%s,%s\)" % (_STRING, _NUMBER, _NUMBER, _NUMBER))
_CONTEXT = re.compile(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^()]{0,500})\)")
# The number may have its type around it, as in LENGTH_MEASURE(25.4), or stand bare.
_MEASURE = re.compile(rb"\(%s\)?\s*,\s*#(\d+)" % _NUMBER)
_SI_LENGTH = re.compile(rb"SI_UNIT\s*\(\s*(?:\.(\w+)\.|[$*])\s*,\s*\.METRE\.")
_CONVERSION = re.compile(rb"CONVERSION_BASED_UNIT\s*\(\s*%s\s*,\s*#(\d+)" % _STRING)
_PREFIXES = {None: 1.0, b"KILO": 1e3, b"DECI": 0.1, b"CENTI": 1e-2, b"MILLI": 1e-3, b"MICRO": 1e-6}
_PREFIXES |= {b"NANO": 1e-9}
_EXTERNAL = re.compile(rb"(DOCUMENT_FILE|EXTERNAL_SOURCE|EXTERNAL_IDENTIFICATION_ASSIGNMENT)(?=\s*\()")
_CURVES = rb"GEOMETRIC_(?:CURVE_)?SET|(?:EDGE|SHELL)_BASED_WIREFRAME_MODEL"
_STYLED = re.compile(rb"STYLED_ITEM\s*\(\s*%s\s*,\s*\([^()]*\)\s*,\s*#(\d+)" % _STRING)
_COLOR = re.compile(rb"COLOUR_RGB\s*\(\s*%s([^()]*)|DEFINED_COLOUR\s*\(([^()]*)" % _STRING)
_CONTEXTS_ASKED = 20
_MILLIMETRE = 1e-3


def unit_length(text: bytes) -> float:
    """The metres in the unit that most of the file's shapes use."""
    units = Counter(unit for listed in _CONTEXT.findall(text) for unit in re.findall(rb"#(\d+)", listed))
    for unit, _ in units.most_common(_CONTEXTS_ASKED):
        if b"LENGTH_UNIT" in _entity(text, unit) and 1e-12 < (metres := _metres(text, unit)) < 1e12:
            return metres
    return _MILLIMETRE


def coordinates(text: bytes) -> Floats:
    """Every value that stands in one of the file's points, sorted."""
    return np.unique(np.array(_POINT.findall(text), np.float64))


def face_count(text: bytes) -> int:
    return len(re.findall(rb"ADVANCED_FACE\s*\(", text))


def without_external_files(text: bytes) -> bytes:
    """Renames the entities that would make the mesher open other files, wherever those may lie."""
    return _EXTERNAL.sub(rb"\1_SKIPPED", text)


def has_mixed_parts(text: bytes) -> bool:
    """Whether a part is likely to hold curves, or faces of several colours."""
    if re.search(_CURVES, text):
        return True
    if len(set(_COLOR.findall(text))) < 2:
        return False
    return not set(_STYLED.findall(text)).isdisjoint(re.findall(rb"#(\d+)\s*=\s*ADVANCED_FACE", text))


def only_surfaces(text: bytes) -> bytes:
    """Renames the entities that give colours and curves, so that the mesher skips them."""
    return re.sub(rb"(STYLED_ITEM|%s)(?=\s*\()" % _CURVES, rb"\1_SKIPPED", text)


def _entity(text: bytes, number: bytes) -> bytes:
    found = re.search(rb"#%s\s*=([^;]{0,2000})" % number, text)
    return found[1] if found else b""


def _metres(text: bytes, unit: bytes) -> float:
    factor = 1.0
    for _ in range(4):  # A foot may be given in inches, and those in millimetres.
        entity = _entity(text, unit)
        if found := _SI_LENGTH.search(entity):
            return factor * _PREFIXES.get(found[1], 0)
        conversion = _CONVERSION.search(entity)
        if not (measure := conversion and _MEASURE.search(_entity(text, conversion[1]))):
            break
        factor, unit = factor * float(measure[1]), measure[2]
    return 0.0
