"""VTK's XML PolyData, which keeps each value's name, type and width. Writing it needs no VTK."""

import base64
import struct
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
from numpy.typing import NDArray

from viewer.formats.writers.columns import face_colors
from viewer.scene.shapes.attributes import COLOR, NORMAL, UV
from viewer.scene.shapes.mesh import Mesh

_ROLES = {NORMAL: ("Normals", "Normals"), UV: ("TCoords", "TCoords"), COLOR: ("Scalars", "RGBA")}
"""The attribute that makes each an active array, and the array's name."""


def write_vtp(file: BinaryIO, mesh: Mesh, notes: list[str]) -> None:
    """The format has no place for the notes."""
    root = Element("VTKFile", type="PolyData", version="1.0", byte_order="LittleEndian", header_type="UInt64")
    counts = {"Points": len(mesh.vertices), "Verts": len(mesh.points), "Polys": len(mesh.triangles)}
    piece = SubElement(
        SubElement(root, "PolyData"), "Piece", {f"NumberOf{key}": str(n) for key, n in counts.items()}
    )
    of_points, of_cells = SubElement(piece, "PointData"), SubElement(piece, "CellData")
    for name, attribute in mesh.attributes.items():
        if attribute.indices is None:
            if name in _ROLES:
                of_points.set(*_ROLES[name])
            _add_array(of_points, _ROLES[name][1] if name in _ROLES else name, attribute.values)
        elif attribute.domain == "face":  # VTK counts points before polygons.
            _add_array(of_cells, name, attribute.values[np.roll(attribute.indices, len(mesh.points))])
    if (colors := face_colors(mesh)) is not None:
        of_cells.set(*_ROLES[COLOR])
        _add_array(of_cells, "RGBA", np.pad(colors, ((len(mesh.points), 0), (0, 0)), constant_values=255))
    _add_array(SubElement(piece, "Points"), "Points", mesh.vertices)
    for tag, cells in (("Verts", mesh.points[:, None]), ("Polys", mesh.triangles)):
        holder = SubElement(piece, tag)
        _add_array(holder, "connectivity", cells.ravel())
        _add_array(holder, "offsets", np.arange(1, len(cells) + 1) * cells.shape[1])
    ElementTree(root).write(file, "utf-8", xml_declaration=True)


def _add_array(parent: Element, name: str, values: NDArray[Any]) -> None:
    kind = {"b1": "u1", "f2": "f4", "f16": "f8"}.get(values.dtype.str[1:], values.dtype.str[1:])
    data = values.astype(f"<{kind}", copy=False).tobytes()
    array = SubElement(
        parent,
        "DataArray",
        type=np.dtype(kind).name.capitalize().replace("Ui", "UI"),
        Name="".join(letter if letter.isprintable() else " " for letter in name),
        NumberOfComponents=str(values.shape[1] if values.ndim > 1 else 1),
        format="binary",
    )
    array.text = base64.b64encode(struct.pack("<Q", len(data)) + data).decode()
