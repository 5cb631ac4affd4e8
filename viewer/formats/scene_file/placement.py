"""An entry's place and colour, to and from the scene's arrays."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np

from viewer.formats.scene_file.schema import ColorValue, Entry, Paint, PaintOptions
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


def paint_rows(paints: Sequence[Paint | None]) -> Floats:
    """As `Scene.paints` has them (n, 5)."""
    options = {row: paint for row, paint in enumerate(paints) if isinstance(paint, PaintOptions)}
    colors = [paint.solid if isinstance(paint, PaintOptions) else paint for paint in paints]
    table = np.full((len(paints), 5), np.nan)
    rows = [row for row, color in enumerate(colors) if isinstance(color, str)]
    digits = "".join([f"{colors[row]}ff"[1:9] for row in rows])
    table[rows, :4] = np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4) / 255
    listed = {row: (*color, 1.0)[:4] for row, color in enumerate(colors) if isinstance(color, tuple)}
    table[list(listed), :4] = _table(listed.values(), 4)
    faded = {row: each.opacity for row, each in options.items() if each.opacity is not None}
    table[list(faded), 3] = list(faded.values())
    table[[row for row, each in options.items() if each.solid], 4] = 1
    return table


def paint_of(row: Sequence[float]) -> Paint | None:
    """From a row of `Scene.paints`."""
    *rgba, solid = row
    if any(map(math.isnan, rgba)):
        return None if math.isnan(rgba[3]) else PaintOptions(opacity=rgba[3])
    return PaintOptions(solid=_color_value(rgba)) if solid == 1 else _color_value(rgba)


def _color_value(rgba: Sequence[float]) -> ColorValue:
    """Hexadecimal where that loses nothing."""
    shares = tuple(min(max(share, 0.0), 1.0) for share in rgba[: 3 if rgba[3] == 1 else 4])
    octets = bytes(round(share * 255) for share in shares)
    return f"#{octets.hex()}" if all(a / 255 == b for a, b in zip(octets, shares, strict=True)) else shares


def _table(rows: Iterable[Sequence[float]], width: int = 3) -> Floats:
    return np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, width)
