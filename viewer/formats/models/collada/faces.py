"""A primitive's lists of indices into polygons."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.models.collada.numbers import count_in, integers_in
from viewer.geometry.arrays import Floats, Ints, unit
from viewer.geometry.polygons import segments_of
from viewer.geometry.runs import ranges, starts_of
from viewer.geometry.transforms import look_basis

PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")


class ColladaFaces(NamedTuple):
    corners: Ints
    """A row for each corner, with a column for each input offset."""
    sizes: Ints
    numbers: Ints
    """The file's face for each polygon. The pieces of a line strip or of a face with holes share one."""


def faces_of(primitive: Element, positions: Floats, vertex_column: int) -> ColladaFaces:
    width = 1 + max(count_in(each, "offset", 0) for each in primitive.findall("input"))
    if primitive.find("ph") is not None:
        return _with_holes(primitive, width, positions, vertex_column)
    lists = [each.text or "" for each in primitive.findall("p")]
    corners, kind = _rows(" ".join(lists), width), primitive.tag
    sizes: Ints
    if size := {"triangles": 3, "lines": 2}.get(kind):
        sizes = np.full(-(-len(corners) // size), size, np.int32)
    elif kind == "polylist":
        sizes = integers_in(primitive.findtext("vcount"))
    else:
        sizes = np.array([len(text.split()) // width for text in lists], np.int64)
    if sizes.sum() != len(corners) or not ((sizes >= 0) & (sizes <= len(corners))).all():
        raise ValueError(f"the {len(corners):,} corners of a <{kind}> do not add up to its faces")
    if kind == "linestrips":
        pairs, numbers = segments_of(sizes)
        return ColladaFaces(corners[pairs.ravel()], np.full(len(pairs), 2), numbers)
    if kind in ("tristrips", "trifans"):
        corners = corners[_triangles(sizes, fans=kind == "trifans").ravel()]
        sizes = np.full(len(corners) // 3, 3)
    return ColladaFaces(corners, sizes, np.arange(len(sizes), dtype=np.int32))


def _rows(text: str | None, width: int) -> Ints:
    indices = integers_in(text)
    if len(indices) % width:
        raise ValueError(f"a list of {len(indices):,} indices does not make corners of {width} each")
    return indices.reshape(-1, width)


def _triangles(sizes: Ints, fans: bool) -> Ints:
    counts = np.maximum(sizes - 2, 0)
    firsts, steps = np.repeat(starts_of(sizes), counts), ranges(np.zeros_like(counts), counts)
    odd = steps % 2
    corners = (0 * steps, steps + 1, steps + 2) if fans else (steps + odd, steps + 1 - odd, steps + 2)
    return firsts[:, None] + np.stack(corners, axis=1)


def _with_holes(primitive: Element, width: int, positions: Floats, vertex_column: int) -> ColladaFaces:
    pieces: list[Ints] = []
    sizes: list[int] = []
    numbers: list[int] = []
    for number, face in enumerate(each for each in primitive if each.tag in ("p", "ph")):
        rings = [_rows(ring.text, width) for ring in (face if len(face) else [face])]
        corners, counts = rings[0], [len(rings[0])]
        if len(rings := rings[:1] + [ring for ring in rings[1:] if len(ring)]) > 1 and len(corners):
            corners = np.concatenate(rings)
            vertices = corners[:, vertex_column]
            if not ((vertices >= 0) & (vertices < len(positions))).all():
                raise ValueError(
                    f"a face with holes refers to a vertex beyond the {len(positions)} there are"
                )
            corners = corners[_around_holes(positions[vertices], [len(ring) for ring in rings]).ravel()]
            counts = [3] * (len(corners) // 3)
        pieces.append(corners)
        sizes += counts
        numbers += [number] * len(counts)
    return ColladaFaces(np.concatenate(pieces), np.array(sizes, np.int64), np.array(numbers, np.int64))


def _around_holes(points: Floats, ring_sizes: list[int]) -> Ints:
    """Triangles that wind like the first ring."""
    from mapbox_earcut import triangulate_float64

    points = points - points[0]
    outline = points[: ring_sizes[0]]
    normal = unit(np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0))
    flat = points @ look_basis(-normal, (0, 1, 0))[:2].T
    if not (np.isfinite(flat).all() and normal.any()):
        return np.zeros((1, 3), np.int64)  # Without area, and counted as such.
    triangles = triangulate_float64(flat, np.cumsum(ring_sizes).astype(np.uint32)).reshape(-1, 3)
    first, second, third = points[triangles.T]
    return triangles if (np.cross(second - first, third - first) @ normal).sum() > 0 else triangles[:, ::-1]
