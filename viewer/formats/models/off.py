"""OFF and its kin, such as COFF and NOFF: counts, then a line for each vertex and each face."""

import re
from pathlib import Path

import numpy as np

from viewer.formats.models.assembly.faces import Faces, checked_rows, new_scene, unit_colors, with_only_object
from viewer.formats.models.scanning.rows import Rows, read_rows
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import ranges, starts_of
from viewer.scene.scene import Y_UP, Scene
from viewer.scene.shapes.mesh import Mesh

_KEYWORD = re.compile(
    rb"(?:^|\r)[ \t]*((?:ST|[CN4])*)OFF(?![a-z])([ \t]+BINARY)?", re.IGNORECASE | re.MULTILINE
)


def read(path: Path) -> Scene:
    file = TextFile(path)
    said = _KEYWORD.search(file.head)  # It may be left out.
    if said and (said[2] or b"4" in said[1] or said[0].endswith(b"nOFF")):
        raise file.fault("binary OFF and OFF in other than three dimensions are not read", said.end())
    has_uvs, has_colors, has_normals = (
        bool(said and mark in said[1].upper()) for mark in (b"ST", b"C", b"N")
    )
    rows = read_rows(file, said.end() if said else 0)
    vertex_count, face_count = _counts(file, rows)
    firsts = starts_of(rows.sizes)
    scene = new_scene(Y_UP)
    if extra := len(firsts) - 1 - vertex_count - face_count:
        scene.notices.append(f"Lines after the declared faces were skipped: {extra:,}.")

    # A vertex is x y z, then perhaps a normal, a colour and a UV.
    lines = slice(1, 1 + vertex_count)
    lead, least = 3 + 3 * has_normals, 3 + 3 * has_normals + 2 * has_uvs
    starts, spare = firsts[lines], rows.sizes[lines] - least
    if (spare < 0).any():
        raise file.fault(
            f"a vertex needs {least} numbers, parted by spaces", rows.offsets[lines][(spare < 0).argmax()]
        )
    vertices = _table(rows, starts, 3)
    normals = _table(rows, starts + 3, 3) if has_normals else None
    uvs = _table(rows, starts + lead + spare, 2) if has_uvs else None
    colors = _colors(rows, starts + lead, spare) if has_colors else None

    # A face is its size, its vertices, and perhaps a colour.
    lines = slice(1 + vertex_count, 1 + vertex_count + face_count)
    starts, offsets, declared = firsts[lines], rows.offsets[lines], rows.values[firsts[lines]]
    if not (
        sound := (declared >= 0) & (declared < rows.sizes[lines]) & (declared == np.floor(declared))
    ).all():
        raise file.fault(
            f"a face lacks the {declared[sound.argmin()]:g} vertices that it declares",
            offsets[sound.argmin()],
        )
    sizes = declared.astype(np.int64)
    indices = rows.values.take(ranges(starts + 1, sizes))
    corners = checked_rows(indices, sizes, vertex_count, lambda cause, face: file.fault(cause, offsets[face]))
    faces = Faces(scene, vertices, corners, sizes)
    mesh = Mesh(
        vertices,
        faces.triangles if face_count else None,
        normals=normals,
        uvs=uvs,
        colors=faces.colors(colors, _colors(rows, starts + 1 + sizes, rows.sizes[lines] - 1 - sizes)),
        triangle_labels=faces.labels(),
        copy=False,
    )
    return with_only_object(scene, mesh, path)


def _counts(file: TextFile, rows: Rows) -> tuple[int, int]:
    if len(rows.sizes) == 0:
        raise ValueError("it holds no vertices")
    counts = rows.values[:2].tolist()
    if rows.sizes[0] not in (2, 3) or not all(count >= 0 and count.is_integer() for count in counts):
        raise file.fault("the counts of vertices, faces and edges must stand here", rows.offsets[0])
    if sum(counts) >= len(rows.sizes):
        declared = "{:,.16g} vertices and {:,.16g} faces".format(*counts)
        raise ValueError(
            f"the file is cut short: it declares {declared}, and holds {len(rows.sizes) - 1:,} lines"
        )
    return int(counts[0]), int(counts[1])


def _table(rows: Rows, starts: Ints, width: int) -> Floats:
    return rows.values.take(ranges(starts, np.full(len(starts), width)), mode="clip").reshape(-1, width)


def _colors(rows: Rows, starts: Ints, counts: Ints) -> Floats | None:
    """Three or four numbers are a colour. One is an index into a colour map that the file does not hold."""
    if not (counts >= 3).any():
        return None
    colors = _table(rows, starts, 4)
    colors[counts < 4, 3] = np.nan
    colors[counts < 3] = np.nan
    colors = unit_colors(colors)
    colors[counts == 3, 3] = 1
    return colors
