"""Immutable geometry, with the numbers that its file gave it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.bounds import box_of
from viewer.scene.material import Material
from viewer.scene.mesh_arrays import as_colors, as_column, as_coordinates, as_indices, as_triangles

ElementKind: TypeAlias = Literal["triangle", "line", "point"]
ELEMENT_KINDS: tuple[ElementKind, ...] = ("triangle", "line", "point")

_BLOCK = 65_536


@dataclass(frozen=True, eq=False)
class Attribute:
    """Normals (k, 3), UVs (k, 2) or colours (k, 4). A row of NaN means that the file gives none there."""

    values: NDArray[Any]
    """Floats as the file stores them. Colours may also be uint8, where 255 is 1."""
    corners: Ints | None = None
    """The row of `values` at each triangle corner (m, 3). None means one row a vertex."""


@dataclass(frozen=True, eq=False)
class Labels:
    """What the file says of each triangle, line or point: one entry a row, or None for the default."""

    faces: Ints | None = None
    """The file's polygon, polyline or point number; the rows of one are adjacent. Default: the row."""
    materials: Ints | None = None
    """Index in `Mesh.materials`, or -1. Default: the first material, if there is one."""
    primitives: Ints | None = None
    """The glTF primitive."""


NO_LABELS = Labels()


class Mesh:
    """Triangles, lines and points on shared vertices.

    `vertices` is (n, 3). `faces` is (m, k), or a list of polygons of any size. With no faces, lines
    or points, the vertices are a point cloud. The arrays are copied, unless `copy=False` hands them over.

    Triangles with no area or a non-finite corner keep their row, and are neither drawn nor hit.
    """

    vertices: Floats
    """(n, 3), C order. float32 stays float32, which float64 holds exactly; all else is float64."""
    triangles: Ints
    """Vertex rows (m, 3), int32."""
    lines: Ints
    """Vertex rows (l, 2), int32."""
    points: Ints
    """Vertex rows (p,), int32."""
    normals: Attribute | None
    uvs: Attribute | None
    colors: Attribute | None
    linear_colors: bool
    """Whether `colors` are linear light, as in glTF, and not sRGB."""
    materials: tuple[Material, ...]
    vertex_numbers: Ints | None
    """The file's number for each vertex row. None means the row itself."""
    triangle_labels: Labels
    line_labels: Labels
    point_labels: Labels

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        lines: ArrayLike | None = None,
        points: ArrayLike | None = None,
        normals: Attribute | ArrayLike | None = None,
        uvs: Attribute | ArrayLike | None = None,
        colors: Attribute | ArrayLike | None = None,
        linear_colors: bool = False,
        materials: tuple[Material, ...] = (),
        vertex_numbers: Ints | None = None,
        triangle_labels: Labels = NO_LABELS,
        line_labels: Labels = NO_LABELS,
        point_labels: Labels = NO_LABELS,
        copy: bool = True,
    ) -> None:
        kept = vars(self)
        kept["vertices"] = as_coordinates(vertices, 3, "vertices", copy)
        kept["triangles"], polygons = as_triangles(self.vertices, faces, copy)
        count, is_cloud = len(self.vertices), faces is None and lines is None and points is None
        kept["lines"] = as_indices(lines, (2,), count, "lines", copy)
        kept["points"] = (
            read_only(np.arange(count, dtype=np.int32))
            if is_cloud
            else as_indices(points, (), count, "points", copy)
        )
        kept["normals"] = self._attribute(normals, 3, "normals", copy)
        kept["uvs"] = self._attribute(uvs, 2, "uvs", copy)
        kept["colors"] = self._attribute(colors, 4, "colors", copy)
        kept["linear_colors"], kept["materials"] = linear_colors, tuple(materials)
        kept["vertex_numbers"] = as_column(vertex_numbers, count, "vertex_numbers", copy)
        kept["triangle_labels"] = (
            self._labels(triangle_labels, "triangle", copy) if polygons is None else Labels(polygons)
        )
        kept["line_labels"] = self._labels(line_labels, "line", copy)
        kept["point_labels"] = self._labels(point_labels, "point", copy)

    @classmethod
    def of(cls, other: Any) -> "Mesh":
        """A copy of a trimesh, PyVista or Open3D mesh or point cloud, with its vertex and face numbers."""
        from viewer.scene.foreign_meshes import convert

        return other if isinstance(other, Mesh) else convert(other)

    def unchecked_twin(self, changes: Mapping[str, Any] | Iterable[tuple[str, Any]]) -> "Mesh":
        """This mesh with other fields, which must be checked, read-only and in the form that it keeps.

        Checking them again would take most of the time where there are a hundred thousand meshes.
        """
        kept = vars(twin := object.__new__(Mesh))
        kept.update(vars(self))
        kept.pop("bounds", None)
        kept.update(changes)
        return twin

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Mesh cannot be changed; make a new one with other {name}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _frozen(value) for name, value in state.items()})

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices)} vertices, {len(self.triangles)} triangles)"

    def elements(self, kind: ElementKind) -> Ints:
        """The vertex rows of every element of a kind: (m, 3), (l, 2) or (p, 1)."""
        return (
            self.triangles if kind == "triangle" else self.lines if kind == "line" else self.points[:, None]
        )

    def labels(self, kind: ElementKind) -> Labels:
        return getattr(self, f"{kind}_labels")

    @cached_property
    def bounds(self) -> Floats:
        """The box (2, 3) around the finite vertices that are in use."""
        used = np.zeros(len(self.vertices), bool)
        for rows in (self.triangles.ravel(), self.lines.ravel(), self.points):
            for start in range(0, len(rows), _BLOCK):  # Widened a block at a time, they stay in the cache.
                used[rows[start : start + _BLOCK].astype(np.intp)] = True
        return read_only(box_of(self.vertices if used.all() else self.vertices.compress(used, axis=0)))

    def _labels(self, given: Labels, kind: ElementKind, copy: bool) -> Labels:
        if given is NO_LABELS:
            return given
        count = len(self.elements(kind))
        labels = Labels(
            *(as_column(column, count, f"{kind} {name}", copy) for name, column in vars(given).items())
        )
        chosen = labels.materials
        if chosen is not None and count and not -1 <= chosen.min() <= chosen.max() < len(self.materials):
            raise ValueError(f"a {kind} names a material that is not among the {len(self.materials)} given")
        return labels

    def _attribute(
        self, given: Attribute | ArrayLike | None, width: int, name: str, copy: bool
    ) -> Attribute | None:
        if given is None:
            return None
        values, corners = (given.values, given.corners) if isinstance(given, Attribute) else (given, None)
        values = as_colors(values, copy) if name == "colors" else as_coordinates(values, width, name, copy)
        if corners is not None:
            corners = as_indices(corners, (3,), len(values), name, copy)
        rows, wanted = (values, self.vertices) if corners is None else (corners, self.triangles)
        if len(rows) != len(wanted):
            raise ValueError(f"{name} has {len(rows)} rows, where {len(wanted)} are needed")
        return Attribute(values, corners)


def _frozen(value: Any) -> Any:
    """Pickling makes arrays writable."""
    if isinstance(value, Attribute | Labels):
        return type(value)(*map(_frozen, vars(value).values()))
    return read_only(value) if isinstance(value, np.ndarray) else value
