"""The unit that a LAS file's coordinate system states, as well-known text or as GeoTIFF keys."""

import math
import re
from typing import Any

from viewer.formats.common.units import unit_name
from viewer.scene.scene import Scene

_MODEL_TYPE_KEY, _GEOGRAPHIC = 1024, 2
_HORIZONTAL_UNIT_KEY, _VERTICAL_UNIT_KEY = 3076, 4099
_EPSG_METRES = {9001: 1.0, 9002: 0.3048, 9003: 1200 / 3937}
_UNIT = re.compile(r'(?<![A-Z])(?:LENGTH)?UNIT\s*\[\s*"([^"]{0,80})"\s*,\s*(\d+\.?\d*(?:[eE][-+]?\d+)?)')
_VERTICAL_SYSTEM = re.compile(r"\bVERT(?:_CS|CS|CRS)\b")
_DEGREES = math.nan


def note_unit(scene: Scene, header: Any) -> None:
    """Where the axes differ in unit, the scene has none and says why."""
    records = [*header.vlrs, *(header.evlrs or ())]
    texts = [each.string for each in records if each.record_id == 2112 and hasattr(each, "string")]
    keys = {key.id: key.value_offset for each in records for key in getattr(each, "geo_keys", ())}
    horizontal, vertical = _of_text(texts[0]) if texts else _of_keys(keys)
    if horizontal is _DEGREES:
        scene.notices.append("Its x and y are degrees, so shapes are distorted and distances mean nothing.")
    elif horizontal and vertical and not math.isclose(horizontal, vertical, rel_tol=1e-5):
        scene.notices.append(
            f"Its x and y are in {unit_name(horizontal)} but its z is in {unit_name(vertical)}, "
            "so sloping distances are wrong."
        )
    elif horizontal:
        scene.unit = unit_name(horizontal)


def _of_text(text: str) -> tuple[float | None, float | None]:
    """A system's own unit comes last in it, after those of its datum and parameters."""
    plan, *height = _VERTICAL_SYSTEM.split(text, maxsplit=1)
    if re.search(r"\bGEOG(CS|CRS)\b", plan) and not re.search(r"\bPROJ(CS|CRS)\b", plan):
        return _DEGREES, None
    return _last_unit(plan), _last_unit("".join(height))


def _last_unit(text: str) -> float | None:
    """None if it contradicts itself, as where a program gives a foot the length 1."""
    for name, metres in _UNIT.findall(text)[-1:]:
        if not (re.search("f(oo|ee)?t", name.lower()) and float(metres) == 1):
            return float(metres)
    return None


def _of_keys(keys: dict[int, int]) -> tuple[float | None, float | None]:
    if keys.get(_MODEL_TYPE_KEY) == _GEOGRAPHIC:
        return _DEGREES, None
    horizontal, vertical = keys.get(_HORIZONTAL_UNIT_KEY, 0), keys.get(_VERTICAL_UNIT_KEY, 0)
    return _EPSG_METRES.get(horizontal), _EPSG_METRES.get(vertical)
