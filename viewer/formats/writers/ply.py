"""Binary PLY, with each value as a property."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from viewer.formats.writers.columns import Columns, face_colors, face_values, vertex_columns, with_values
from viewer.scene.shapes.mesh import Mesh

_TYPES = {"i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort", "i4": "int", "u4": "uint"}
_TYPES |= {"f4": "float", "f8": "double"}
_BLOCK_ROWS = 2**16


def write_ply(file: BinaryIO, mesh: Mesh, notes: list[str]) -> None:
    elements = {"vertex": vertex_columns(mesh)} | (
        {"face": _face_columns(mesh)} if len(mesh.triangles) else {}
    )
    lines = ["ply", "format binary_little_endian 1.0", *(f"comment {note}" for note in notes)]
    for element, columns in elements.items():
        columns |= {name: _storable(column) for name, column in columns.items()}
        lines.append(f"element {element} {len(next(iter(columns.values())))}")
        for name, column in columns.items():
            lines.append(f"property {'list uchar ' * (column.ndim > 1)}{_TYPES[column.dtype.str[1:]]} {name}")
    file.write("\n".join([*lines, "end_header\n"]).encode())
    for columns in elements.values():
        _write_records(file, list(columns.values()))


def _face_columns(mesh: Mesh) -> Columns:
    columns: Columns = {"vertex_indices": mesh.triangles}
    if mesh.uvs and mesh.uvs.indices is not None:
        columns["texcoord"] = mesh.uvs.values[mesh.uvs.indices].reshape(-1, 6).astype(np.float32)
    if (colors := face_colors(mesh)) is not None:
        columns |= dict(zip(("red", "green", "blue", "alpha"), colors.T, strict=True))
    return with_values(columns, face_values(mesh))


def _storable(column: NDArray[Any]) -> NDArray[Any]:
    """PLY has no truth values, and no whole numbers of 64 bits."""
    if column.dtype.str[1:] in _TYPES:
        return column
    narrow = column.astype({"b": np.uint8, "f": np.float32}.get(column.dtype.kind, np.int32))
    return narrow if np.array_equal(narrow, column) else column.astype(np.float64)


def _write_records(file: BinaryIO, columns: list[NDArray[Any]]) -> None:
    """A table is written as a list, after its length."""
    fields = []
    for column in columns:
        if column.ndim > 1:
            fields.append(np.broadcast_to(np.uint8(column.shape[1]), len(column)))
        fields.append(column)
    record = np.dtype([("", field.dtype.newbyteorder("<"), field.shape[1:]) for field in fields])
    for start in range(0, len(columns[0]), _BLOCK_ROWS):
        file.write(
            np.rec.fromarrays([field[start : start + _BLOCK_ROWS] for field in fields], record).tobytes()
        )
