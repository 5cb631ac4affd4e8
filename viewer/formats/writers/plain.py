"""Binary STL, which holds only triangles, and XYZ text, which holds only points."""

import struct
from typing import BinaryIO

import msgspec
import numpy as np

from viewer import progress
from viewer.formats.writers.columns import vertex_columns
from viewer.scene.shapes.mesh import Mesh

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_MOST_ROUNDING = 1e-4
"""Of the selection's size. Map coordinates lose far more in STL's 32 bits."""
_BLOCK_ROWS = 2**14


def write_stl(file: BinaryIO, mesh: Mesh, notes: list[str]) -> None:
    if not len(mesh.triangles):
        raise ValueError("STL holds only faces; save points as PLY")
    with np.errstate(all="ignore"):
        rounding = np.nan_to_num(np.abs(mesh.vertices.astype(np.float32) - mesh.vertices)).max()
        if rounding > _MOST_ROUNDING * np.ptp(mesh.bounds, axis=0).max():
            raise ValueError(
                f"STL has too few digits, and would move points by {rounding:.2g}; save it as PLY"
            )
        facets, corners = np.zeros(len(mesh.triangles), _FACET), mesh.vertices[mesh.triangles].astype(float)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        facets["normal"] = np.nan_to_num(normals / np.linalg.norm(normals, axis=1, keepdims=True))
    facets["corners"] = corners
    file.write(" ".join(notes).encode().ljust(80)[:80] + struct.pack("<I", len(facets)))
    file.write(facets.tobytes())


def write_xyz(file: BinaryIO, mesh: Mesh, notes: list[str]) -> None:
    """With the header that CloudCompare writes and reads. It takes the first line, so there are no notes."""
    columns = vertex_columns(mesh)
    file.write(f"//{' '.join(columns)}\n".encode())
    for start in range(0, len(mesh.vertices), _BLOCK_ROWS):
        progress.report("Writing points", start / len(mesh.vertices))
        block = [(each[start : start + _BLOCK_ROWS] + 0).tolist() for each in columns.values()]
        # JSON's encoder writes the shortest exact digits, ten times as fast as repr.
        rows = msgspec.json.encode(list(zip(*block, strict=True)))[2:-2]
        file.write(rows.replace(b"],[", b"\n").replace(b",", b" ").replace(b"null", b"nan") + b"\n")
