"""OFF and its kin, such as COFF and NOFF: counts, then a line for each vertex and each face."""

import re
from pathlib import Path
from typing import NamedTuple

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


class _Layout(NamedTuple):
    has_normals: bool
    has_colors: bool
    has_uvs: bool

    @property
    def least(self) -> int:
        """The numbers of a vertex, less its colour."""
        return 3 + 3 * self.has_normals + 2 * self.has_uvs


def read(path: Path) -> Scene:
    file = TextFile(path)
    said = _KEYWORD.search(file.head)  # It may be left out.
    if said and (said[2] or b"4" in said[1] or said[0].endswith(b"nOFF")):
        raise file.fault("binary OFF and OFF in other than three dimensions are not read", said.end())
    has_uvs, has_colors, has_normals = (
        bool(said and mark in said[1].upper()) for mark in (b"ST", b"C", b"N")
    )
    rows = read_rows(file, said.end() if said else 0)
    layout = _Layout(has_normals, has_colors, has_uvs)
    try:
        return _scene(file, rows, layout)
    except ValueError:
        if (regrouped := _regrouped(rows, layout)) is None:
            raise
    return _scene(file, regrouped, layout)


def _scene(file: TextFile, rows: Rows, layout: _Layout) -> Scene:
    """From a row for the counts, one for each vertex and one for each face."""
    has_normals, has_colors, has_uvs = layout
    vertex_count, face_count = _counts(file, rows)
    firsts = starts_of(rows.sizes)
    scene = new_scene(Y_UP)
    if extra := len(firsts) - 1 - vertex_count - face_count:
        scene.notices.append(f"Lines after the declared faces were skipped: {extra:,}.")

    # A vertex is x y z, then perhaps a normal, a colour and a UV.
    lines = slice(1, 1 + vertex_count)
    lead, least = 3 + 3 * has_normals, layout.least
    starts, spare = firsts[lines], rows.sizes[lines] - least
    if (spare < 0).any():
        raise file.fault(
            f"a vertex needs {least} numbers, parted by spaces", rows.offsets[lines][(spare < 0).argmax()]
        )
    vertices = _table(rows, starts, 3)
    normals = _table(rows, starts + 3, 3) if has_normals else None
    uvs = _table(rows, starts + lead + spare, 2) if has_uvs else None
    colors = _colors(rows, starts + lead, spare) if has_colors else None
    vertex_values = _color_indices(rows, starts + lead, spare) if has_colors else {}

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
    after = rows.sizes[lines] - 1 - sizes
    mesh = Mesh(
        vertices,
        faces.triangles if face_count else None,
        normals=normals,
        uvs=uvs,
        colors=faces.colors(colors, _colors(rows, starts + 1 + sizes, after)),
        attributes=faces.values(vertex_values, _color_indices(rows, starts + 1 + sizes, after)),
        triangle_labels=faces.labels(),
        copy=False,
    )
    return with_only_object(scene, mesh, file.path)


def _regrouped(rows: Rows, layout: _Layout) -> Rows | None:
    """Line ends may stand anywhere, but one ends a face's colour. None unless the numbers come out even."""
    values, line_starts = rows.values, starts_of(rows.sizes)
    if len(values) < 3 or not all(0 <= count <= len(values) and count % 1 == 0 for count in values[:2]):
        return None
    vertex_count, face_count = map(int, values[:2])
    header = 2 if rows.sizes[0] == 2 else 3
    for width in (layout.least + 4, layout.least + 3) if layout.has_colors else (layout.least,):
        first_face = header + vertex_count * width
        for line_stops in (None, np.repeat(line_starts + rows.sizes, rows.sizes)):
            if (faces := _face_starts(values, first_face, face_count, line_stops)) is not None:
                starts = np.concatenate([[0], np.arange(header, first_face, width), faces])
                offsets = rows.offsets[np.searchsorted(line_starts, starts, "right") - 1]
                return Rows(values, np.diff(starts, append=len(values)), offsets)
    return None


def _face_starts(values: Floats, at: int, count: int, line_stops: Ints | None) -> Ints | None:
    """Only each face tells where the next starts. With `line_stops`, it takes the rest of its last line."""
    starts = np.empty(count, np.int64)
    for face in range(count):
        if at >= len(values) or not 1 <= (size := values.item(at)) < len(values) - at or size % 1:
            return None
        starts[face], at = at, at + 1 + int(size)
        if line_stops is not None:
            at = line_stops.item(at - 1)
    return starts if at == len(values) else None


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
    """Three or four numbers are a colour."""
    if not (counts >= 3).any():
        return None
    colors = _table(rows, starts, 4)
    colors[counts < 4, 3] = np.nan
    colors[counts < 3] = np.nan
    colors = unit_colors(colors)
    colors[counts == 3, 3] = 1
    return colors


def _color_indices(rows: Rows, starts: Ints, counts: Ints) -> dict[str, Floats | Ints]:
    """One number in a colour's place is an index into a colour map that the file does not hold."""
    if not (given := counts == 1).any():
        return {}
    indices = np.where(given, rows.values.take(starts, mode="clip"), np.nan)
    with np.errstate(invalid="ignore"):
        whole = indices.astype(np.int32)
    return {"color index": whole if np.array_equal(whole, indices) else indices}
