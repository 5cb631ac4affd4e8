"""Units of length: their names, and the factors between them."""

import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.scene.scene import Scene

METRES = {"nm": 1e-9, "µm": 1e-6, "mm": 1e-3, "cm": 1e-2, "dm": 0.1, "m": 1.0, "km": 1e3}
METRES |= {"in": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344, "ftUS": 1200 / 3937}

_PREFIXES = {"nano": "n", "micro": "µ", "milli": "m", "centi": "c", "deci": "d", "": "", "kilo": "k"}
_SPELLINGS = {name.casefold(): name for name in METRES}
_SPELLINGS |= {f"{word}{end}": f"{sign}m" for word, sign in _PREFIXES.items() for end in ("metre", "meter")}
_SPELLINGS |= {"um": "µm", "micron": "µm", "inch": "in", "inches": "in", "foot": "ft", "feet": "ft"}
_SPELLINGS |= {"yard": "yd", "mile": "mi"}
_MULTIPLE = re.compile(r"\N{MULTIPLICATION SIGN} (\d+\.?\d*(?:e[-+]?\d{1,2})?) m")


def unit_name(metres: float) -> str | None:
    """For a unit of this many metres. Files often round it to float32."""
    for name, length in METRES.items():
        if math.isclose(metres, length, rel_tol=1e-6):
            return name
    return f"\N{MULTIPLICATION SIGN} {metres:.12g} m" if 0 < metres < math.inf else None


def metres_in(unit: str | None) -> float | None:
    """None for no unit, or for a label that names no known one."""
    word = (unit or "").strip().casefold()
    if name := _SPELLINGS.get(word) or (len(word) > 3 and _SPELLINGS.get(word.removesuffix("s"))):
        return METRES[name]
    multiple = _MULTIPLE.fullmatch(word)
    return (float(multiple[1]) or None) if multiple else None


def parse_unit(text: str) -> str:
    """The usual name of a unit that a user typed, such as "µm" for "um". Raises ValueError."""
    metres = metres_in(str(text))
    if metres is None or (name := unit_name(metres)) is None:
        raise ValueError(f"{text!r} is not a unit of length; these are: {', '.join(METRES)}")
    return name


def conversion(source: str | None, target: str | None) -> float:
    """What a length in `source` is multiplied by to give it in `target`. It is 1 if either is not known."""
    given, wanted = metres_in(source), metres_in(target)
    if given is None or wanted is None or given == wanted:
        return 1.0
    from fractions import Fraction  # Only now, as it takes 5 ms.

    # As decimals, so that an inch is 25.4 mm to the last digit.
    return float(Fraction(repr(given)) / Fraction(repr(wanted)))


def readout_unit_of(scene: "Scene") -> str | None:
    """The unit that lengths are shown in. Those of a scene with no known unit cannot be converted."""
    return (metres_in(scene.unit) and scene.readout_unit) or scene.unit
