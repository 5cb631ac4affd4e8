"""The values on a mesh, by vertex, corner or face."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Ints, read_only
from viewer.scene.shapes.arrays import (
    NO_INDICES,
    as_colors,
    as_coordinates,
    as_display_colors,
    as_indices,
    as_values,
    restore_read_only,
)
from viewer.scene.shapes.topology import Topology

Domain: TypeAlias = Literal["vertex", "corner", "face"]

NORMAL, TANGENT, UV, COLOR = "NORMAL", "TANGENT", "TEXCOORD_0", "COLOR_0"
SURFACE_ATTRIBUTES = {"normals": NORMAL, "tangents": TANGENT, "uvs": UV, "colors": COLOR}
"""Those that shading reads, under glTF's names. All others are data."""
_WIDTHS = {NORMAL: 3, TANGENT: 4, UV: 2}


@dataclass(frozen=True, eq=False)
class Attribute:
    values: NDArray[Any]
    """(k,) or (k, width), as the file stores them. A row of NaN means that the file gives none there.

    Colours are (k, 4), as floats or as uint8, where 255 is 1.
    """
    indices: Ints | None = None
    """The row of `values` for each triangle corner (m, 3), or for each element (n,): the triangles, then any
    lines, then any points. None means one row a vertex."""

    @property
    def domain(self) -> Domain:
        return "vertex" if self.indices is None else "corner" if self.indices.ndim == 2 else "face"

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)


def is_data(name: str) -> bool:
    return name not in (NORMAL, TANGENT, UV, COLOR)


def vertex_data_name(name: str) -> str:
    """What a file's values by vertex are called on the mesh, where shading has some names for itself."""
    return name if is_data(name) else f"{name} (vertex)"


def checked_attribute(
    name: str, given: Attribute | ArrayLike, vertex_count: int, topology: Topology, copy: bool
) -> Attribute:
    """A bare array has a row for each vertex."""
    label = next((word for word, each in SURFACE_ATTRIBUTES.items() if each == name), f'"{name}"')
    values, indices = (given.values, given.indices) if isinstance(given, Attribute) else (given, None)
    if is_data(name):
        values = as_values(values, label, copy)
    else:
        values = (
            as_colors(values, copy) if name == COLOR else as_coordinates(values, _WIDTHS[name], label, copy)
        )
    rows, wanted = len(values), vertex_count
    if indices is not None:
        by_face = is_data(name) and np.ndim(indices) == 1
        indices = as_indices(indices, () if by_face else (3,), len(values), label, copy)
        rows, wanted = len(indices), element_count(topology) if by_face else len(topology.triangles)
    if rows != wanted:
        raise ValueError(f"{label} has {rows} rows, where {wanted} are needed")
    return Attribute(values, indices)


def data_attributes(
    vertex_data: Mapping[str, ArrayLike] | None, face_data: Mapping[str, ArrayLike] | None, topology: Topology
) -> dict[str, Attribute | ArrayLike]:
    """A caller's unchecked arrays.

    `face_data` has a row for each polygon, then each line and point; on a volume mesh, for each cell.
    """
    if any(isinstance(each, np.ndarray | list) for each in (vertex_data, face_data)):
        raise TypeError('values need a name, as in vertex_data={"heat": values}')
    given: dict[str, Attribute | ArrayLike] = dict(vertex_data or {})
    rows = _face_rows(topology) if face_data else NO_INDICES[()]
    count = topology.cells.count if topology.cells else int(rows.max(initial=-1)) + 1
    for name, values in (face_data or {}).items():
        if name in given:
            raise ValueError(f'"{name}" is in both vertex_data and face_data')
        if len(array := as_values(values, f'"{name}"', False)) != count:
            raise ValueError(f'"{name}" has {len(array)} rows, where {count} are needed')
        given[name] = Attribute(array, rows)
    for name in given:
        if not (isinstance(name, str) and is_data(name)):
            raise ValueError(f"data cannot be named {name!r}")
    return given


def value_attributes(
    of_vertices: Mapping[str, NDArray[Any]],
    of_faces: Mapping[str, NDArray[Any]] | None = None,
    face_rows: Ints | None = None,
) -> dict[str, Attribute]:
    """For a Mesh's `attributes`. `face_rows` has the row of `of_faces` for each triangle, line and point.

    A name that shading uses, or that vertices and faces share, is told apart as in "quality (face)".
    """
    attributes = {vertex_data_name(name): Attribute(values) for name, values in of_vertices.items()}
    for name, values in (of_faces or {}).items():
        is_free = is_data(name) and name not in attributes
        attributes[name if is_free else f"{name} (face)"] = Attribute(values, face_rows)
    return attributes


def by_face(values: NDArray[Any], rows: Ints) -> Attribute:
    """A colour, say, that is the same at all corners of a triangle. `rows` has one entry a triangle."""
    return Attribute(values, np.stack([rows, rows, rows], axis=1))


def color_attribute(
    colors: Attribute | ArrayLike | None,
    face_colors: ArrayLike | None,
    vertex_count: int,
    topology: Topology,
    is_linear: bool,
) -> Attribute | ArrayLike | None:
    """`colors` are by face too, if they number as the faces do and not as the vertices."""
    if face_colors is not None and colors is not None:
        raise ValueError("give colors or face_colors, not both")
    given = colors if face_colors is None else face_colors
    if given is None or isinstance(given, Attribute):
        return given
    values = as_colors(given, False) if is_linear else as_display_colors(given)
    if face_colors is None and len(values) == vertex_count:
        return values
    rows = _face_rows(topology)[: len(topology.triangles)]
    count = topology.cells.count if topology.cells else int(rows.max(initial=-1)) + 1
    if len(values) == count and len(rows):
        return by_face(values, rows)
    if face_colors is not None:
        raise ValueError(f"face_colors has {len(values)} rows, where {count} are needed")
    return values


def element_count(topology: Topology) -> int:
    return len(topology.triangles) + len(topology.lines) + len(topology.points)


def _face_rows(topology: Topology) -> Ints:
    """For each element, the place of its polygon, polyline or point among those of the mesh."""
    kinds = (
        (topology.triangles, topology.triangle_labels),
        (topology.lines, topology.line_labels),
        (topology.points, topology.point_labels),
    )
    if topology.cells:
        numbers = [np.arange(len(rows)) if labels.faces is None else labels.faces for rows, labels in kinds]
        return read_only(np.concatenate(numbers, dtype=np.int32))
    starts = np.concatenate([labels.face_starts(len(elements)) for elements, labels in kinds])
    return read_only(np.cumsum(starts, dtype=np.int32) - np.int32(1))
