"""Joins the parts of one object, each with its own vertices and material, into one mesh."""

from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from viewer.formats.models.assembly.values import joined_values
from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.scene.shapes.arrays import NO_INDICES
from viewer.scene.shapes.attributes import SURFACE_ATTRIBUTES, Attribute, value_attributes
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import NO_LABELS, Labels, Topology


class Vertices(Struct, eq=False):
    """Rows that one or more parts draw on: as many in each array, and aligned float32 or float64."""

    positions: Floats
    normals: Floats | None = None
    uvs: Floats | None = None
    colors: NDArray[Any] | None = None
    """(n, 4) in linear light: floats, or uint8."""
    numbers: Ints | None = None
    """The file's number for each row. None means the row itself."""
    values: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Further numbers (n,) or (n, k), by name."""
    tangents: Floats | None = None


class Part(Struct, eq=False):
    number: int
    vertices: Vertices
    elements: Ints
    """Checked int32 rows of `vertices`: triangles (m, 3), lines (m, 2) or points (m, 1)."""
    material: Material | None = None


def join(parts: list[Part]) -> Mesh:
    """Faces and vertices keep their numbers within their part, whose own number is the primitive."""
    if len(parts) == 1 and parts[0].elements.shape[1] == 3:
        return _alone(parts[0])
    blocks = list(dict.fromkeys(part.vertices for part in parts))
    sizes = [len(block.positions) for block in blocks]
    starts = dict(zip(blocks, accumulate(sizes, initial=0), strict=False))
    used = dict.fromkeys(part.material for part in parts if part.material)
    materials = {material: index for index, material in enumerate(used)}
    triangles, lines, points = (
        _elements([part for part in parts if part.elements.shape[1] == width], starts, materials)
        for width in (3, 2, 1)
    )
    return Mesh(
        _stacked([block.positions for block in blocks]),
        triangles[0],
        lines=lines[0],
        points=None if points[0] is None else points[0][:, 0],
        normals=_attribute([block.normals for block in blocks], sizes),
        tangents=_attribute([block.tangents for block in blocks], sizes),
        uvs=_attribute([block.uvs for block in blocks], sizes),
        colors=_attribute([block.colors for block in blocks], sizes),
        attributes=value_attributes(joined_values([block.values for block in blocks], sizes)),
        linear_colors=True,
        materials=tuple(materials),
        vertex_numbers=blocks[0].numbers if len(blocks) == 1 else np.concatenate([*map(_numbers, blocks)]),
        triangle_labels=triangles[1],
        line_labels=lines[1],
        point_labels=points[1],
        copy=False,
    )


def _alone(part: Part) -> Mesh:
    """The usual case, which files with a hundred thousand meshes need to be quick."""
    vertices = part.vertices
    numbers = None if vertices.numbers is None else _packed(vertices.numbers)
    labels = _labels_of_one_part(part.number, len(part.elements))
    topology = Topology(_packed(part.elements), NO_INDICES[2,], NO_INDICES[()], numbers, labels)
    attributes = {
        name: Attribute(_packed(values))
        for kind, name in SURFACE_ATTRIBUTES.items()
        if (values := getattr(vertices, kind)) is not None
    }
    if vertices.values:
        attributes |= value_attributes({name: _packed(values) for name, values in vertices.values.items()})
    materials = (part.material,) if part.material else ()
    return Mesh.unchecked(_packed(vertices.positions), topology, attributes, materials, linear_colors=True)


@lru_cache(16)
def _labels_of_one_part(number: int, count: int) -> Labels:
    """Many small meshes share a few."""
    return Labels(primitives=read_only(_repeated([number], [count])))


def _packed(array: NDArray[Any]) -> NDArray[Any]:
    return read_only(np.ascontiguousarray(array))


def _elements(
    parts: list[Part], starts: dict[Vertices, int], materials: dict[Material, int]
) -> tuple[Ints | None, Labels]:
    if not parts:
        return None, NO_LABELS
    counts = [len(part.elements) for part in parts]
    rows = [
        part.elements + starts[part.vertices] if starts[part.vertices] else part.elements for part in parts
    ]
    indices = [materials[part.material] if part.material else -1 for part in parts]
    faces = None if len(parts) == 1 else np.concatenate([np.arange(n, dtype=np.int32) for n in counts])
    return _stacked(rows), Labels(
        faces=faces,
        materials=_repeated(indices, counts) if materials and any(indices) else None,
        primitives=_repeated([part.number for part in parts], counts),
    )


def _repeated(values: list[int], counts: list[int]) -> Ints:
    # Zeros take no memory until they are written.
    return np.repeat(np.array(values, np.int32), counts) if any(values) else np.zeros(sum(counts), np.int32)


def _numbers(block: Vertices) -> Ints:
    return np.arange(len(block.positions), dtype=np.int32) if block.numbers is None else block.numbers


def _stacked(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _attribute(arrays: list[NDArray[Any] | None], sizes: list[int]) -> NDArray[Any] | None:
    given = [array for array in arrays if array is not None]
    if not given:
        return None
    if len(given) == len(arrays) and len({array.dtype for array in given}) == 1:
        return _stacked(given)
    blank = np.full(given[0].shape[1], np.nan, np.float32)
    return np.concatenate(
        [
            np.broadcast_to(blank, (size, len(blank))) if array is None else as_floats(array)
            for array, size in zip(arrays, sizes, strict=True)
        ]
    )


def as_floats(values: NDArray[Any]) -> Floats:
    return values / np.float32(255) if values.dtype == np.uint8 else values
