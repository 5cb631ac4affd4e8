"""Hits and lengths as text, with as many digits as their scale calls for."""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from viewer.geometry.bounds import diagonal_of, is_empty
from viewer.picking.hits.hit import Hit
from viewer.picking.measuring.reading import Reading
from viewer.scene.scene import Scene
from viewer.scene.shapes.material import Color
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.units import conversion, readout_unit_of
from viewer.scene.visibility.strays import world_bulk_of

_DIGITS = 6

Row: TypeAlias = tuple[str, str] | tuple[str, str, Color]
"""A label and its text, and perhaps a colour to show beside them."""


class Scale(Struct, frozen=True):
    """Writes lengths to about a millionth of `size`. It takes them in the scene's unit, and shows `unit`."""

    size: float
    unit: str | None = None
    factor: float = 1.0
    """From the scene's unit to the one shown. Divide a typed length by it."""

    @classmethod
    def of(cls, scene: Scene, hit: Hit | None = None) -> "Scale":
        size = diagonal_of(world_bulk_of(scene, hit.object_id)) if hit else 0
        unit = readout_unit_of(scene)
        return cls(size or diagonal_of(scene.bulk) or 1.0, unit, conversion(scene.unit, unit))

    def number(self, value: float) -> str:
        value, power = value * self.factor, math.floor(math.log10(self.size * self.factor))
        decimals = _DIGITS - 1 - power
        if power < -4:
            return f"{value / 10.0**power:z.{_DIGITS - 1}f}e{power}"
        return f"{value:z.{max(decimals, 0)}f}"

    def numbers(self, values: Iterable[float]) -> str:
        return " ".join(map(self.number, values))

    def length(self, value: float) -> str:
        """A length far below the scale keeps its own digits: a thin wall is not shown as nothing."""
        small = self.size * 1e-12 < abs(value) < self.size / 1000
        return f"{f'{value * self.factor:.4g}' if small else self.number(value)} {self.unit or ''}".rstrip()

    def area(self, value: float) -> str:
        return f"{value * self.factor**2:.{_DIGITS}g} {self.unit + '²' if self.unit else ''}".rstrip()

    def volume(self, value: float) -> str:
        return f"{value * self.factor**3:.{_DIGITS}g} {self.unit + '³' if self.unit else ''}".rstrip()


def fractions(values: Iterable[float]) -> str:
    return " ".join(f"{value:z.5f}" for value in values)


def reading_rows(reading: Reading, scale: Scale) -> list[tuple[str, str]]:
    """Label and text of each value of a measurement, the main one first."""
    rows = []
    for key, value in reading.values.items():
        if isinstance(value, bool):
            rows.append(("Line of sight", "clear" if value else "blocked"))
        elif key.endswith("degrees"):
            rows.append((key.removesuffix("degrees").strip("_").capitalize() or "Angle", f"{value:.3f}°"))
        elif key in ("area", "volume"):
            rows.append((key.title(), scale.area(value) if key == "area" else scale.volume(value)))
        elif key == "rms":
            rows.append(("RMS", scale.length(value)))
        else:
            text = fractions([value]) if key.startswith(("normal", "axis")) else scale.length(value)
            rows.append((key if len(key) == 2 else key.replace("_", " ").capitalize(), text))
    return rows


def scene_rows(scene: Scene) -> list[tuple[str, str]]:
    uses = np.bincount(scene.shape_ids[scene.shape_ids >= 0], minlength=len(scene.shapes)).tolist()
    meshes = [
        (shape, used) for shape, used in zip(scene.shapes, uses, strict=True) if isinstance(shape, Mesh)
    ]
    rows = [("File", str(scene.files[0]))] if scene.files else []
    rows.append(("Objects", f"{len(scene):,}"))
    for kind in ("triangles", "lines", "points"):
        if count := sum(used * len(getattr(mesh, kind)) for mesh, used in meshes):
            rows.append((kind.title(), f"{count:,}"))
    if not is_empty(scene.bounds):
        scale, (low, high) = Scale.of(scene), scene.bounds
        rows += [
            ("From", scale.numbers(low)),
            ("To", scale.numbers(high)),
            ("Size", scale.numbers(high - low)),
        ]
    return [*rows, ("Unit", scene.unit or "not stated")]
