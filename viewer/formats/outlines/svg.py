"""SVG, in millimetres on the page."""

from xml.etree import ElementTree

import numpy as np

from viewer.formats.outlines.parts import OutlinedPart
from viewer.geometry.arrays import Floats
from viewer.scene.units import conversion

_MARGIN, _STROKE = 0.02, 0.002
"""Of the drawing's longer side."""


def svg_bytes(parts: list[OutlinedPart], unit: str | None) -> bytes:
    """A model with no known unit is taken to be in millimetres."""
    to_page = conversion(unit, "mm") * np.array([1, -1])
    points = np.concatenate([line for part in parts for line in part.loops + part.curves]) * to_page
    side = np.ptp(points, axis=0).max()
    corner, (width, height) = points.min(axis=0) - _MARGIN * side, np.ptp(points, axis=0) + 2 * _MARGIN * side

    def steps(line: Floats) -> str:
        return "M " + " L ".join(f"{x:.10g},{y:.10g}" for x, y in (line * to_page - corner).tolist())

    page = {
        "width": f"{width:.10g}mm",
        "height": f"{height:.10g}mm",
        "viewBox": f"0 0 {width:.10g} {height:.10g}",
    }
    pen = {"fill": "none", "fill-rule": "evenodd", "stroke": "black", "stroke-width": f"{_STROKE * side:.3g}"}
    root = ElementTree.Element("svg", {"xmlns": "http://www.w3.org/2000/svg", **page})
    for part in parts:
        data = " ".join([*(f"{steps(loop)} Z" for loop in part.loops), *map(steps, part.curves)])
        path = ElementTree.SubElement(root, "path", {**pen, "stroke-linejoin": "round", "d": data})
        ElementTree.SubElement(path, "title").text = part.name
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"
