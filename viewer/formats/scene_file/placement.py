"""An entry's place and colour, to and from the scene's arrays."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from viewer.formats.scene_file.schema import Entry, Paint
from viewer.geometry.arrays import Floats
from viewer.geometry.transforms import IDENTITY, rotation

NO_COLOR = (math.nan,) * 4


def placements(entries: Sequence[Entry]) -> Floats:
    """Each entry's matrix (n, 4, 4)."""
    matrices = np.tile(IDENTITY, (len(entries), 1, 1))

    def having(key: str) -> tuple[list[int], list[Any]]:
        values = [getattr(entry, key) for entry in entries]
        rows = [row for row, value in enumerate(values) if value is not None]
        return rows, [values[row] for row in rows]

    rows, turns = having("rotation")
    if rows:
        matrices[rows] = rotation([turn.axis for turn in turns], [turn.degrees for turn in turns])
    rows, scales = having("scale")
    factors = [scale if isinstance(scale, tuple) else (scale,) * 3 for scale in scales]
    matrices[rows, :3, :3] *= np.reshape(factors, (-1, 1, 3))
    rows, positions = having("position")
    matrices[rows, :3, 3] = np.reshape(positions, (-1, 3))
    rows, given = having("matrix")
    matrices[rows] = np.reshape(given, (-1, 4, 4))
    return matrices + 0.0


def placement_fields(rows: list[list[float]]) -> dict[str, Any]:
    """The plainest keys that give this matrix back to the last digit."""
    (xx, xy, xz, x), (yx, yy, yz, y), (zx, zy, zz, z), last = rows
    fields: dict[str, Any] = dict.fromkeys(("position", "rotation", "scale", "matrix"))
    if xy or xz or yx or yz or zx or zy or last != [0, 0, 0, 1]:
        fields["matrix"] = rows
    else:
        fields["position"] = (x, y, z) if x or y or z else None
        fields["scale"] = None if xx == yy == zz == 1 else (xx, yy, zz)
    return fields


@lru_cache(4096)
def rgba_of(paint: Paint | None) -> tuple[float, ...]:
    if paint is None:
        return NO_COLOR
    shares = [byte / 255 for byte in bytes.fromhex(paint[1:])] if isinstance(paint, str) else paint
    return (*shares, 1.0)[:4]


def paint_of(rgba: Sequence[float]) -> Paint | None:
    """Hexadecimal where that loses nothing."""
    if any(map(math.isnan, rgba)):
        return None
    shares = tuple(min(max(share, 0.0), 1.0) for share in rgba[: 3 if rgba[3] == 1 else 4])
    octets = bytes(round(share * 255) for share in shares)
    return f"#{octets.hex()}" if all(a / 255 == b for a, b in zip(octets, shares, strict=True)) else shares
