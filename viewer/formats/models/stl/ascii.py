"""ASCII STL, with all its digits. Each solid is an object, and facets are counted through the file."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.formats.common.text import decode_file_name, decode_names
from viewer.formats.models.assembly.faces import Faces, new_scene
from viewer.formats.models.assembly.splitting import add_parts
from viewer.formats.models.scanning.block import Block, keyword
from viewer.formats.models.scanning.numbers import read_floats
from viewer.formats.models.scanning.rows import joined
from viewer.formats.models.scanning.text_file import TextFile
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import ranges
from viewer.scene.scene import Z_UP, Scene
from viewer.scene.shapes.mesh import Mesh

_FIRST_FACET = re.compile(rb"\bfacet\s+normal\s", re.IGNORECASE)


class _Found(NamedTuple):
    """The coordinates, and the offset of each keyword that matters."""

    coordinates: Floats
    vertices: Ints
    facets: Ints
    facet_ends: Ints
    solids: Ints
    solid_ends: Ints
    names: np.ndarray
    """Of bytes objects."""


def read_ascii(path: Path) -> Scene:
    file, stem = TextFile(path), decode_file_name(path.stem)
    found = joined(file.scan(_scan, comments=False))
    scene = new_scene(Z_UP, file.head[:256].partition(b"facet")[0])
    sizes = _facet_sizes(file, found)
    if len(found.solids) and not (found.solid_ends > found.facets[-1]).any():
        with file.open(int(found.facet_ends[-1])) as rest:
            if re.search(rb"\n\s*f", rest.read(256), re.IGNORECASE):
                raise file.fault("the file is cut short after this facet", found.facet_ends[-1])
        scene.notices.append("The last solid has no endsolid, so the file may be cut short.")
    vertices = found.coordinates.reshape(-1, 3)
    faces = Faces(scene, vertices, np.arange(len(vertices), dtype=np.int32), sizes)
    # Facets above the first solid make one more, without a name.
    counts = np.diff(
        np.searchsorted(faces.by_face(found.facets), found.solids), prepend=0, append=len(faces.triangles)
    )
    names = [
        name or stem
        for name in decode_names(list(np.append(np.array([b""], object), found.names)[counts > 0]))
    ]
    owners, nothing = np.repeat(np.arange(len(names)), counts[counts > 0]), np.empty(0, np.int64)
    whole = Mesh(vertices, faces.triangles, triangle_labels=faces.labels(), copy=False)
    add_parts(scene, whole, names or [stem], [owners, nothing, nothing])
    return scene


def _facet_sizes(file: TextFile, found: _Found) -> Ints:
    if len(found.facets) == 0:
        raise ValueError("it holds no facets, so it is not an STL model")
    sizes = np.diff(np.searchsorted(found.vertices, found.facets), prepend=0, append=len(found.vertices))
    if sizes[0]:
        raise file.fault("a vertex stands outside any facet", found.vertices[0])
    if not len(found.facet_ends) or found.facet_ends[-1] < found.facets[-1]:
        raise file.fault("the file is cut short in a facet", found.facets[-1])
    if len(found.solids) > 1 and found.solids[-1] > max(found.facets[-1], found.solid_ends.max(initial=0)):
        raise file.fault("the file is cut short in a solid", found.solids[-1])
    if (short := sizes[1:] < 3).any():
        raise file.fault("a facet has fewer than three vertices", found.facets[short.argmax()])
    strays = np.searchsorted(found.facets, found.facet_ends) <= np.arange(len(found.facet_ends))
    if strays.any():
        raise file.fault("a facet ends that has not begun", found.facet_ends[strays.argmax()])
    return sizes[1:]


def _scan(block: Block) -> _Found:
    initials = block.chars.take(block.token_offsets) | 0x20
    likely = np.flatnonzero(np.logical_or.reduce([initials == letter for letter in b"efsv"]))
    keywords = np.zeros(len(initials), np.uint64)
    keywords[likely] = block.keywords(block.token_offsets.take(likely))
    leading = keywords.take(block.firsts)
    solids, solid_ends = (np.flatnonzero(leading == keyword(word)) for word in ("solid", "endsolid"))
    names = [_FIRST_FACET.split(rest, 1) for rest in block.rests(solids)]
    # A name may hold any word, unless the facets follow it on the same line. So may a comment.
    alone = solids[np.array([len(parts) == 1 for parts in names], bool)]
    remarks = np.flatnonzero(block.chars.take(block.token_offsets.take(block.firsts)) == ord("#"))
    prose = np.concatenate([alone, solid_ends, remarks])
    keywords[ranges(block.firsts[prose] + 1, block.counts[prose] - 1)] = 0
    for end in np.flatnonzero(keywords == keyword("end")).tolist():  # Some programs write "end facet".
        closed = block.word_at(block.token_offsets[end + 1]).lower().decode("latin-1")
        keywords[end : end + 2] = keyword(f"end{closed}"), 0
    vertices = np.flatnonzero(keywords == keyword("vertex"))
    numbers = block.token_offsets.take(ranges(vertices + 1, np.full(len(vertices), 3)), mode="clip")
    odd = np.isin(
        block.chars.take(block.token_offsets.take(vertices + 4, mode="clip")), list(b"+-.0123456789")
    )
    odd[np.flatnonzero(block.chars.take(numbers) == ord("\n")) // 3] = True
    if odd.any():
        raise block.fault(
            "a vertex needs 3 numbers, parted by spaces", block.token_offsets[vertices[odd.argmax()]]
        )

    def offsets(word: str) -> Ints:
        return block.token_offsets[keywords == keyword(word)] + block.offset

    return _Found(
        read_floats(block, numbers),
        block.token_offsets.take(vertices) + block.offset,
        offsets("facet"),
        offsets("endfacet"),
        block.token_offsets[block.firsts[solids]] + block.offset,
        offsets("endsolid"),
        np.array([parts[0].strip() for parts in names], object),
    )
