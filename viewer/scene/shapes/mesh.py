"""Immutable geometry: positions, a topology, and a table of named attributes."""

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.bounds import box_of
from viewer.scene.shapes.arrays import as_column, as_coordinates, as_indices, as_triangles, restore_read_only
from viewer.scene.shapes.attributes import (
    COLOR,
    NORMAL,
    TANGENT,
    UV,
    Attribute,
    Domain,
    checked_attribute,
    color_attribute,
    data_attributes,
    is_data,
    vertex_data_name,
)
from viewer.scene.shapes.cad_faces import CadFaces
from viewer.scene.shapes.deformer import POSITION, Deformation, Influences
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.topology import ELEMENT_KINDS, NO_LABELS, Cells, ElementKind, Labels, Topology

_BLOCK = 65_536
_FEW_VERTICES = 2000
"""NumPy skins this many within a millisecond, and so spares a small model the wait for numba."""


class Mesh:
    """Triangles, lines and points on shared vertices.

    `vertices` is (n, 3). `faces` is (m, k), or a list of polygons of any size. With no faces, lines
    or points, the vertices are a point cloud. The arrays are copied, unless `copy=False` hands them over.
    `colors` has a row for each vertex or for each face; where those are as many, `face_colors` says which.

    Triangles with no area or a non-finite corner keep their row, and are neither drawn nor hit.
    """

    vertices: Floats
    """(n, 3), C order. float32 stays float32, which float64 holds exactly; all else is float64."""
    topology: Topology
    materials: tuple[Material, ...]
    linear_colors: bool
    """Whether `colors` are linear light, as in glTF, and not sRGB."""
    base: "Mesh | None" = None
    """The first mesh of a line of `with_vertices` and `with_data`. Its BVH is refitted for this one."""
    cad_faces: CadFaces | None = None
    """The exact surfaces that its triangles stand for, from a STEP or IGES file."""
    deformation: Deformation | None = None
    """Its morph targets and skin, and the pose that they have given it."""
    unposed: "Mesh | None" = None
    """The mesh that this one is another pose of. That one is what a scene saves."""
    _attributes: dict[str, Attribute]

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        lines: ArrayLike | None = None,
        points: ArrayLike | None = None,
        normals: Attribute | ArrayLike | None = None,
        tangents: Attribute | ArrayLike | None = None,
        uvs: Attribute | ArrayLike | None = None,
        colors: Attribute | ArrayLike | None = None,
        face_colors: ArrayLike | None = None,
        vertex_data: Mapping[str, ArrayLike] | None = None,
        face_data: Mapping[str, ArrayLike] | None = None,
        attributes: Mapping[str, Attribute] | None = None,
        linear_colors: bool = False,
        materials: tuple[Material, ...] = (),
        vertex_numbers: Ints | None = None,
        triangle_labels: Labels = NO_LABELS,
        line_labels: Labels = NO_LABELS,
        point_labels: Labels = NO_LABELS,
        cells: Cells | None = None,
        group_names: tuple[str, ...] = (),
        cad_faces: CadFaces | None = None,
        copy: bool = True,
    ) -> None:
        positions, materials = as_coordinates(vertices, 3, "vertices", copy), tuple(materials)
        triangles, polygons = as_triangles(positions, faces, copy)
        count, is_cloud = len(positions), faces is None and lines is None and points is None
        segments = as_indices(lines, (2,), count, "lines", copy)
        dots = (
            read_only(np.arange(count, dtype=np.int32))
            if is_cloud
            else as_indices(points, (), count, "points", copy)
        )
        topology = Topology(
            triangles,
            segments,
            dots,
            as_column(vertex_numbers, count, "vertex_numbers", copy),
            _checked_labels(triangle_labels, "triangle", len(triangles), len(materials), copy)
            if polygons is None
            else Labels(polygons),
            _checked_labels(line_labels, "line", len(segments), len(materials), copy),
            _checked_labels(point_labels, "point", len(dots), len(materials), copy),
            cells and _checked_cells(cells, count, copy),
            tuple(group_names),
        )
        colors = color_attribute(colors, face_colors, count, topology, linear_colors)
        given = {NORMAL: normals, TANGENT: tangents, UV: uvs, COLOR: colors, **(attributes or {})}
        if vertex_data is not None or face_data is not None:
            given |= data_attributes(vertex_data, face_data, topology)
        table = {
            name: checked_attribute(name, each, count, topology, copy)
            for name, each in given.items()
            if each is not None
        }
        vars(self).update(
            vertices=positions,
            topology=topology,
            _attributes=table,
            materials=materials,
            linear_colors=linear_colors,
            cad_faces=cad_faces,
        )

    @classmethod
    def of(cls, other: Any, texture: Any = None) -> "Mesh":
        """A copy of a trimesh, PyVista or Open3D mesh or point cloud, with its numbers, values and texture.

        PyVista keeps a texture apart from its mesh: pass it, or any image, as `texture`.
        """
        if isinstance(other, Mesh) and texture is None:
            return other
        from viewer.scene.shapes.foreign import mesh_arguments

        return cls(**mesh_arguments(other, texture))

    @classmethod
    def unchecked(
        cls,
        vertices: Floats,
        topology: Topology,
        attributes: dict[str, Attribute],
        materials: tuple[Material, ...] = (),
        linear_colors: bool = False,
        bounds: Floats | None = None,
    ) -> Self:
        """From parts that are checked, read-only and in the form that a mesh keeps.

        Checking them again would take most of the time where there are a hundred thousand meshes.
        """
        kept = vars(mesh := object.__new__(cls))
        kept.update(
            vertices=vertices,
            topology=topology,
            _attributes=attributes,
            materials=materials,
            linear_colors=linear_colors,
        )
        if bounds is not None:
            kept["bounds"] = bounds
        return mesh

    def with_vertices(
        self, vertices: ArrayLike, normals: ArrayLike | None = None, tangents: ArrayLike | None = None
    ) -> "Mesh":
        """The same faces on moved vertices, so that the BVH is refitted and not built again.

        The old normals no longer hold, so it is shaded flat unless `normals` gives one for each vertex.
        Nor do the old tangents.
        """
        positions = as_coordinates(vertices, 3, "vertices", True)
        if len(positions) != len(self.vertices):
            raise ValueError(f"vertices has {len(positions)} rows, where {len(self.vertices)} are needed")
        kept = {name: each for name, each in self._attributes.items() if name not in (NORMAL, TANGENT)}
        given = {name: rows for name, rows in ((NORMAL, normals), (TANGENT, tangents)) if rows is not None}
        return self._derived(positions, kept, given)

    def with_data(
        self,
        vertex_data: Mapping[str, ArrayLike] | None = None,
        face_data: Mapping[str, ArrayLike] | None = None,
    ) -> "Mesh":
        """The same surface with these values added, or in place of those of the same names."""
        return self._derived(
            self.vertices, self._attributes, data_attributes(vertex_data, face_data, self.topology)
        )

    def with_data_of(self, other: "Mesh") -> "Mesh":
        """With the values of the same surface in another pose, except those that its morph targets move."""
        moved = self.deformation.deformer.bound if self.deformation else {}
        data = {name: each for name, each in other.attributes.items() if is_data(name) and name not in moved}
        return self._derived(self.vertices, self._attributes | data, {})

    def deformed(self, deformation: Deformation, as_stored: bool = False) -> "Mesh":
        """In another pose. One that is `as_stored` is a file's own, and stands for no other mesh."""
        is_large = len(self.vertices) > _FEW_VERTICES
        arrays = {
            name: read_only(rows) for name, rows in deformation.arrays(is_large and not as_stored).items()
        }
        vertices = arrays.pop(POSITION)
        attributes = self._attributes | {name: Attribute(rows) for name, rows in arrays.items()}
        mesh = Mesh.unchecked(vertices, self.topology, attributes, self.materials, self.linear_colors)
        vars(mesh)["deformation"] = deformation
        if not as_stored:
            vars(mesh).update(base=self.base or self, unposed=self.unposed or self)
        return mesh

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a Mesh cannot be changed; make a new one with other {name}")

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"base": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore_read_only(self, state)

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices)} vertices, {len(self.triangles)} triangles)"

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """Normals, UVs, colours and data, each by vertex, corner or face."""
        return MappingProxyType(self._attributes)

    @property
    def vertex_data(self) -> Mapping[str, NDArray[Any]]:
        return self._data("vertex")

    @property
    def face_data(self) -> Mapping[str, NDArray[Any]]:
        return self._data("face")

    @property
    def face_numbers(self) -> Ints:
        """The file's number, as in `hit.face`, for each row of `face_data`."""
        if self.cells:
            return np.arange(self.cells.count)
        kinds = [(len(self.elements(kind)), self.labels(kind)) for kind in ELEMENT_KINDS]
        numbers = [
            np.arange(count) if labels.faces is None else labels.faces[labels.face_starts(count)]
            for count, labels in kinds
        ]
        return np.concatenate(numbers)

    @property
    def normals(self) -> Attribute | None:
        return self._attributes.get(NORMAL)

    @property
    def tangents(self) -> Attribute | None:
        """(n, 4), as in glTF: the bitangent is `cross(normal, tangent[:3]) * tangent[3]`."""
        return self._attributes.get(TANGENT)

    @property
    def uvs(self) -> Attribute | None:
        """The set that the base-colour texture uses, else the first."""
        return self._attributes.get(UV)

    def uv_set(self, number: int) -> Attribute | None:
        """glTF's `TEXCOORD_<number>`. Those other than `uvs` are among the data."""
        if number == 0:
            return self._attributes.get(vertex_data_name(UV), self.uvs)
        found = self._attributes.get(f"TEXCOORD_{number}")
        return found if found and found.values.shape[1:] == (2,) and found.domain != "face" else None

    @property
    def colors(self) -> Attribute | None:
        return self._attributes.get(COLOR)

    @property
    def influences(self) -> Influences | None:
        """The joints that each vertex follows, if it has a skin."""
        return self.deformation.deformer.influences if self.deformation else None

    @property
    def triangles(self) -> Ints:
        return self.topology.triangles

    @property
    def lines(self) -> Ints:
        return self.topology.lines

    @property
    def points(self) -> Ints:
        return self.topology.points

    @property
    def vertex_numbers(self) -> Ints | None:
        return self.topology.vertex_numbers

    @property
    def triangle_labels(self) -> Labels:
        return self.topology.triangle_labels

    @property
    def line_labels(self) -> Labels:
        return self.topology.line_labels

    @property
    def point_labels(self) -> Labels:
        return self.topology.point_labels

    @property
    def cells(self) -> Cells | None:
        return self.topology.cells

    @property
    def vertex_primitives(self) -> Ints:
        """The glTF primitive of each vertex, or -1."""
        primitives = np.full(len(self.vertices), -1, np.int32)
        for kind in ELEMENT_KINDS:
            if (labels := self.labels(kind).primitives) is not None:
                primitives[self.elements(kind).T] = labels
        return primitives

    def elements(self, kind: ElementKind) -> Ints:
        """The vertex rows of every element of a kind: (m, 3), (l, 2) or (p, 1)."""
        topology = self.topology
        return (
            topology.triangles
            if kind == "triangle"
            else topology.lines
            if kind == "line"
            else topology.points[:, None]
        )

    def labels(self, kind: ElementKind) -> Labels:
        return getattr(self.topology, f"{kind}_labels")

    def first_element(self, kind: ElementKind) -> int:
        """Where a kind starts in the indices of an attribute by face."""
        return sum(len(self.elements(each)) for each in ELEMENT_KINDS[: ELEMENT_KINDS.index(kind)])

    @cached_property
    def bounds(self) -> Floats:
        """The box (2, 3) around the finite vertices that are in use."""
        used = self.used_vertices
        return read_only(box_of(self.vertices if used is None else self.vertices.compress(used, axis=0)))

    @cached_property
    def used_vertices(self) -> Bools | None:
        """Those of its triangles, lines and points. None if all are."""
        if self.base:
            return self.base.used_vertices
        used = np.zeros(len(self.vertices), bool)
        for rows in (self.triangles.ravel(), self.lines.ravel(), self.points):
            for start in range(0, len(rows), _BLOCK):  # Widened a block at a time, they stay in the cache.
                used[rows[start : start + _BLOCK].astype(np.intp)] = True
        return None if used.all() else used

    def _data(self, domain: Domain) -> Mapping[str, NDArray[Any]]:
        chosen = self._attributes.items()
        return MappingProxyType(
            {name: each.values for name, each in chosen if is_data(name) and each.domain == domain}
        )

    def _derived(
        self, vertices: Floats, kept: dict[str, Attribute], given: Mapping[str, Attribute | ArrayLike]
    ) -> "Mesh":
        added = {
            name: checked_attribute(name, each, len(vertices), self.topology, True)
            for name, each in given.items()
        }
        bounds = vars(self).get("bounds") if vertices is self.vertices else None
        mesh = Mesh.unchecked(
            vertices, self.topology, kept | added, self.materials, self.linear_colors, bounds
        )
        vars(mesh)["base"] = self.base or self
        if vertices is self.vertices:
            vars(mesh).update(cad_faces=self.cad_faces, deformation=self.deformation)
        return mesh


def _checked_cells(given: Cells, vertex_count: int, copy: bool) -> Cells:
    tetrahedra = as_indices(given.tetrahedra, (4,), vertex_count, "tetrahedra", copy)
    numbers = as_indices(given.numbers, (), given.count, "cell numbers", copy)
    if len(numbers) != len(tetrahedra):
        raise ValueError(f"cell numbers has {len(numbers)} rows, where {len(tetrahedra)} are needed")
    return Cells(tetrahedra, numbers, given.count)


def _checked_labels(given: Labels, kind: ElementKind, count: int, materials: int, copy: bool) -> Labels:
    if given is NO_LABELS:
        return given
    labels = Labels(
        *(as_column(column, count, f"{kind} {name}", copy) for name, column in vars(given).items())
    )
    chosen = labels.materials
    if chosen is not None and count and not -1 <= chosen.min() <= chosen.max() < materials:
        raise ValueError(f"a {kind} names a material that is not among the {materials} given")
    return labels
