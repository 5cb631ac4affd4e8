"""DXF, with a layer for each object."""

import io
import re

import numpy as np

from viewer.formats.outlines.parts import OutlinedPart
from viewer.scene.units import conversion, metres_in

_INSUNITS = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6}
"""The codes of the units that CAD programs commonly read. Any other unit is converted to millimetres."""
_NOT_IN_LAYER_NAMES = re.compile(r'[<>/\\":;?*|=`,]')
_LONGEST_NAME = 240


def dxf_bytes(parts: list[OutlinedPart], unit: str | None) -> bytes:
    from ezdxf.filemanagement import new
    from ezdxf.zoom import window

    written = unit if unit in _INSUNITS or not metres_in(unit) else "mm"
    document, factor = new("R2010", units=_INSUNITS.get(written or "", 0)), conversion(unit, written)
    space = document.modelspace()
    for number, part in enumerate(parts, 1):
        layer = _NOT_IN_LAYER_NAMES.sub("_", part.name)[-_LONGEST_NAME:].strip() or "part"
        while layer in document.layers:  # It ignores case.
            layer = f"{layer} {number}"
        document.layers.add(layer)
        for lines, closed in ((part.loops, True), (part.curves, False)):
            for line in lines:
                # Appended one by one, the points would take time that grows with their square.
                polyline = space.add_lwpolyline([], close=closed, dxfattribs={"layer": layer})
                polyline.lwpoints.set(np.pad(line * factor, ((0, 0), (0, 3))))
    points = np.concatenate([line for part in parts for line in part.loops + part.curves]) * factor
    window(space, points.min(axis=0).tolist(), points.max(axis=0).tolist())
    document.write(text := io.StringIO())
    return document.encode(text.getvalue())
