"""The lines of an OBJ file, sorted by kind into arrays."""

from typing import NamedTuple

import numpy as np

from viewer.formats.models.assembly.naming import without_comment
from viewer.formats.models.scanning.block import SPACE, Block, keyword
from viewer.formats.models.scanning.numbers import read_floats, read_integers
from viewer.formats.models.scanning.rows import joined, zeros
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Floats, Ints

# They change nothing that is drawn or picked here.
_IGNORED = (
    "s",
    "vp",
    "mg",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
    "usemap",
    "maplib",
)


class Vectors(NamedTuple):
    values: Floats
    offsets: Ints


class Elements(NamedTuple):
    """Indices are as written: from 1, or back from their line if negative. 0 stands for none."""

    vertices: Ints
    uvs: Ints
    normals: Ints
    sizes: Ints
    offsets: Ints


class Names(NamedTuple):
    names: np.ndarray
    """Of bytes objects."""
    offsets: Ints


class Polypaint(NamedTuple):
    """ZBrush's #MRGB comments: two hexadecimal digits each for a vertex's mask, red, green and blue."""

    lines: np.ndarray
    """Of bytes objects."""


class Statements(NamedTuple):
    vertices: Vectors
    colors: Vectors
    """Of the vertices that have one, with those vertices' offsets."""
    weights: Vectors
    """Likewise, of those with a fourth number and no colour."""
    uvs: Vectors
    normals: Vectors
    faces: Elements
    lines: Elements
    points: Elements
    objects: Names
    groups: Names
    materials: Names
    libraries: Names
    polypaint: Polypaint
    unknown: Names
    """The keywords that are not understood, each with a place where it stands."""


def read_statements(file: TextFile) -> Statements:
    columns = [list(column) for column in zip(*file.scan(_statements), strict=True)]
    return Statements(*[joined(columns.pop(0)) for _ in Statements._fields])


def _statements(block: Block) -> Statements:
    starts = block.token_offsets.take(block.firsts)
    keywords, left = block.keywords(starts), np.ones(len(starts), bool)

    def take(word: str) -> Ints:
        chosen = keywords == keyword(word)
        left[:] ^= chosen
        return np.flatnonzero(chosen)

    vertex_lines = take("v")
    counts = block.counts[vertex_lines]
    known = (
        _vectors(block, vertex_lines, 0, 3, 3),
        _vectors(block, vertex_lines[counts >= 7], 3, 3, 4),
        _vectors(block, vertex_lines[counts == 5], 3, 1, 1),
        _vectors(block, take("vt"), 0, 1, 2, missing=0),
        _vectors(block, take("vn"), 0, 3, 3),
        *(_elements(block, take(word)) for word in "flp"),
        *(_names(block, take(word)) for word in ("o", "g", "usemtl", "mtllib")),
        Polypaint(np.array(block.comments(b"#MRGB "), object)),
    )
    for word in _IGNORED if left.any() else ():
        take(word)
    strange = np.sort(starts[left][np.unique(keywords[left], return_index=True)[1]])[:8]
    words = np.array([block.word_at(start)[:20] for start in strange.tolist()], object)
    return Statements(*known, Names(words, strange + block.offset))  # type: ignore[call-arg,arg-type]


def _vectors(block: Block, lines: Ints, skip: int, least: int, width: int, missing: float = 1) -> Vectors:
    """`width` numbers from each line, after the keyword and `skip` more. It must have `least` of them."""
    firsts, counts = block.firsts[lines], block.counts[lines] - 1 - skip
    starts = block.token_offsets.take(firsts)
    if len(lines) == 0:
        return Vectors(np.empty((0, width)), starts)
    if counts.min() < least:
        start = starts[(counts < least).argmax()]
        raise block.fault(f"{block.quoted(start)} needs {least} numbers, parted by spaces", start)
    counts = np.minimum(counts, width)
    values = read_floats(block, block.words(firsts + 1 + skip, counts))
    if counts.min() < width:
        given, values = values, np.full((len(lines), width), float(missing))
        values[np.arange(width) < counts[:, None]] = given
    return Vectors(values.reshape(-1, width), starts + block.offset)


def _elements(block: Block, lines: Ints) -> Elements:
    """Each corner is v, v/vt, v//vn or v/vt/vn."""
    firsts, sizes = block.firsts[lines], block.counts[lines] - 1
    starts = block.words(firsts + 1, sizes)
    columns = [zeros(len(starts))] * 3
    at = starts
    for column in range(3 if len(starts) else 0):
        indices, at = read_integers(block, at)
        if indices.max() >= 2**31 or indices.min() <= -(2**31):
            start = starts[np.abs(indices).argmax()]
            raise block.fault(f"the index {block.quoted(start)} is out of range", start)
        columns[column], following = indices.astype(np.int32), block.chars.take(at)
        if following.max() <= SPACE:
            break
        slashes = following == ord("/")
        if (broken := (following > SPACE) & (~slashes | (column == 2))).any():
            start = starts[broken.argmax()]
            raise block.fault(f"{block.quoted(start)} is not an index", start)
        at = at + slashes
    vertices, uvs, normals = columns
    return Elements(
        vertices, uvs, normals, sizes.astype(np.int32), block.token_offsets.take(firsts) + block.offset
    )


def _names(block: Block, lines: Ints) -> Names:
    names = np.array([without_comment(rest) for rest in block.rests(lines)], object)
    return Names(names, block.token_offsets.take(block.firsts[lines]) + block.offset)
