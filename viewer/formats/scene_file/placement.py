"""An entry's place and colour, to and from the scene's arrays."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from viewer.formats.scene_file.schema import Entry, Opacity, Paint
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.transforms import IDENTITY, rotation


def placements(entries: Sequence[Entry]) -> Floats:
    """Each entry's matrix (n, 4, 4)."""
    matrices = np.tile(IDENTITY, (len(entries), 1, 1))

    def having(key: str) -> tuple[Ints, list[Any]]:
        values = list(map(attrgetter(key), entries))
        rows = [row for row, value in enumerate(values) if value is not None]
        return np.array(rows, np.intp), [value for value in values if value is not None]

    rows, turns = having("rotation")
    if turns:
        matrices[rows] = rotation(_table([turn.axis for turn in turns]), [turn.degrees for turn in turns])
    rows, scales = having("scale")
    factors = [scale if isinstance(scale, tuple) else (scale,) * 3 for scale in scales]
    matrices[rows, :3, :3] *= _table(factors)[:, None]
    rows, positions = having("position")
    matrices[rows, :3, 3] = _table(positions)
    rows, given = having("matrix")
    matrices[rows] = _table(chain.from_iterable(given), 4).reshape(-1, 4, 4)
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


def colors_of(paints: Sequence[Paint | None]) -> Floats:
    """sRGB and alpha (n, 4); NaN for None."""
    colors = np.full((len(paints), 4), np.nan)
    rows = [row for row, paint in enumerate(paints) if isinstance(paint, str)]
    digits = "".join([f"{paints[row]}ff"[1:9] for row in rows])
    colors[rows] = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4) / 255
    listed = {row: (*paint, 1.0)[:4] for row, paint in enumerate(paints) if isinstance(paint, tuple)}
    colors[list(listed)] = _table(listed.values(), 4)
    faded = {row: paint.opacity for row, paint in enumerate(paints) if isinstance(paint, Opacity)}
    colors[list(faded), 3] = list(faded.values())
    return colors


def paint_of(rgba: Sequence[float]) -> Paint | None:
    """Hexadecimal where that loses nothing."""
    if any(map(math.isnan, rgba)):
        return None if math.isnan(rgba[3]) else Opacity(rgba[3])
    shares = tuple(min(max(share, 0.0), 1.0) for share in rgba[: 3 if rgba[3] == 1 else 4])
    octets = bytes(round(share * 255) for share in shares)
    return f"#{octets.hex()}" if all(a / 255 == b for a, b in zip(octets, shares, strict=True)) else shares


def _table(rows: Iterable[Sequence[float]], width: int = 3) -> Floats:
    return np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, width)
