"""The few facts that are read from a STEP file's own text, since the mesher does not pass them on."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from viewer.formats.models.cad.nurbs import Knots, surface_samples
from viewer.geometry.arrays import Floats

_STRING = rb"'(?:[^']++|'')*+'"
REFERENCE = re.compile(rb"%s|/\*.*?\*/|#(\d++)" % _STRING, re.DOTALL)
"""Its group is empty for a string or a comment, which may hold what looks like one."""
DEFINITIONS = rb"PRODUCT_DEFINITION(?:_WITH_ASSOCIATED_DOCUMENTS)?"
_USE = re.compile(
    rb"(NEXT_ASSEMBLY_USAGE_OCCURRENCE\s*\(\s*(%s)\s*,\s*(%s)\s*,)\s*(%s|\$)(\s*,\s*#\d+\s*,\s*#(\d+))"
    % (_STRING, _STRING, _STRING)
)
_SERIAL_NAME = re.compile(rb"'(NAUO)?\d*'|'=>.*")
_NUMBER = rb"\s*+([-+]?+\d++\.?+\d*+(?:[Ee][-+]?+\d++)?+)\s*+"
_POINT = re.compile(
    rb"#(\d+)\s*=\s*CARTESIAN_POINT\s*\(\s*%s\s*,\s*\(%s,%s,%s\)" % (_STRING, _NUMBER, _NUMBER, _NUMBER)
)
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
_SPLINE_SURFACE = re.compile(rb"B_SPLINE_SURFACE(?:_WITH_KNOTS)?\s*\([^;]*+")
# These three are for an entity without its strings, blanks and number signs.
_NET = re.compile(rb"\w+\(,?(\d+),(\d+),\(\((.*?)\)\)")
_KNOTS = re.compile(rb"(?:\.,|KNOTS\()\(([\d,]+)\),\(([\d,]+)\),\(([^()]+)\),\(([^()]+)\)")
_WEIGHTS = re.compile(rb"RATIONAL_B_SPLINE_SURFACE\(\(\((.*?)\)\)")
_HIGHEST_DEGREE = 25
_CONTEXTS_ASKED = 20
_MILLIMETRE = 1e-3


def unit_length(text: bytes) -> float:
    """The metres in the unit that most of the file's shapes use."""
    units = Counter(unit for listed in _CONTEXT.findall(text) for unit in re.findall(rb"#(\d+)", listed))
    for unit, _ in units.most_common(_CONTEXTS_ASKED):
        if b"LENGTH_UNIT" in _entity(text, unit) and 1e-12 < (metres := _metres(text, unit)) < 1e12:
            return metres
    return _MILLIMETRE


def points_of(text: bytes) -> Floats:
    """The entity number and the coordinates of each of the file's points (n, 4), by rising number."""
    points = np.array(_POINT.findall(text), np.float64).reshape(-1, 4)
    return points[points[:, 0].argsort()]


def spline_samples(text: bytes, points: Floats) -> Iterator[Floats]:
    """A grid of points on each B-spline surface."""
    numbers = np.ascontiguousarray(points[:, 0])
    for found in _SPLINE_SURFACE.finditer(text):
        entity = re.sub(rb"%s|[\s#]+" % _STRING, b"", found[0])
        net, knots, weights = _NET.match(entity), _KNOTS.search(entity), _WEIGHTS.search(entity)
        if net and knots:
            with suppress(ValueError, IndexError):  # The mesher judges what is broken.
                controls = points[np.searchsorted(numbers, _table(net[3])), 1:]
                rows, columns = (_knots(net[axis], knots[axis], knots[axis + 2]) for axis in (1, 2))
                given = _table(weights[1]) if weights else np.ones(controls.shape[:2])
                yield surface_samples(controls, given, rows, columns)


def face_count(text: bytes) -> int:
    return len(re.findall(rb"ADVANCED_FACE\s*\(", text))


def without_external_files(text: bytes) -> bytes:
    """Renames the entities that would make the mesher open other files, wherever those may lie."""
    return _EXTERNAL.sub(rb"\1_SKIPPED", text)


def entities_of(text: bytes, kinds: bytes) -> Iterator[tuple[int, list[bytes], list[int]]]:
    """The number, the strings and the references of each entity of some kinds."""
    for number, rest in re.findall(rb"#(\d+)\s*=\s*(?:%s)\s*\(((?:[^';]++|%s)*+);" % (kinds, _STRING), text):
        references = [int(each) for each in REFERENCE.findall(rest) if each]
        yield int(number), re.findall(_STRING, rest), references


def with_named_instances(text: bytes) -> bytes:
    """Gives an instance that has only a serial number its product's name, which the mesher would drop."""
    if b"NEXT_ASSEMBLY_USAGE_OCCURRENCE" not in text:
        return text
    names = {number: _first_given(strings[1::-1]) for number, strings, _ in entities_of(text, rb"PRODUCT")}
    for kinds in (rb"PRODUCT_DEFINITION_FORMATION\w*", DEFINITIONS):  # Each refers first to the one before.
        names = {number: names.get(uses[0], b"''") for number, _, uses in entities_of(text, kinds) if uses}

    def named(use: re.Match[bytes]) -> bytes:
        # The mesher takes the description, else the name, else the id.
        if not _SERIAL_NAME.fullmatch(_first_given([use[4], use[3], use[2]])):
            return use[0]
        return use[1] + names.get(int(use[6]), b"''") + use[5]

    return _USE.sub(named, text)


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


def _first_given(strings: list[bytes]) -> bytes:
    return next((each for each in strings if each.strip(b"' $")), b"''")


def _table(text: bytes) -> Floats:
    return np.array([row.split(b",") for row in text.split(b"),(")], np.float64)


def _knots(degree: bytes, multiplicities: bytes, values: bytes) -> Knots:
    repeats = np.minimum(_table(multiplicities)[0], _HIGHEST_DEGREE + 1).astype(int)
    return Knots(min(int(degree), _HIGHEST_DEGREE), np.repeat(_table(values)[0], repeats))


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
