"""Immutable geometry, with the numbers that its file gave it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.geometry.bounds import box_of
from viewer.geometry.polygons import triangulate
from viewer.scene.material import Material

ElementKind: TypeAlias = Literal["triangle", "line", "point"]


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
        self.vertices: Floats = _coordinates(vertices, 3, "vertices", copy)
        """(n, 3), C order. float32 stays float32, which float64 holds exactly; all else is float64."""
        count = len(self.vertices)
        if faces is None and lines is None and points is None:
            points = np.arange(count, dtype=np.int32)
        triangles, polygons = _triangles(self.vertices, faces, copy)
        self.triangles: Ints = triangles
        """Vertex rows (m, 3), int32."""
        self.lines: Ints = _indices(lines, (2,), count, "lines", copy)
        """Vertex rows (l, 2), int32."""
        self.points: Ints = _indices(points, (), count, "points", copy)
        """Vertex rows (p,), int32."""
        self.normals = self._attribute(normals, 3, "normals", copy)
        self.uvs = self._attribute(uvs, 2, "uvs", copy)
        self.colors = self._attribute(colors, 4, "colors", copy)
        self.linear_colors = linear_colors
        """Whether `colors` are linear light, as in glTF, and not sRGB."""
        self.materials = materials
        self.vertex_numbers = vertex_numbers
        """The file's number for each vertex row. None means the row itself."""
        self.triangle_labels = triangle_labels if polygons is None else Labels(faces=polygons)
        self.line_labels = line_labels
        self.point_labels = point_labels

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
        for rows in (self.triangles, self.lines, self.points):
            used[rows.ravel()] = True
        return box_of(self.vertices if used.all() else self.vertices[used])

    def _attribute(
        self, given: Attribute | ArrayLike | None, width: int, name: str, copy: bool
    ) -> Attribute | None:
        if given is None:
            return None
        values, corners = (given.values, given.corners) if isinstance(given, Attribute) else (given, None)
        values = _colors(values, copy) if name == "colors" else _coordinates(values, width, name, copy)
        if corners is not None:
            corners = _indices(corners, (3,), len(values), name, copy)
        rows, wanted = (values, self.vertices) if corners is None else (corners, self.triangles)
        if len(rows) != len(wanted):
            raise ValueError(f"{name} has {len(rows)} rows, where {len(wanted)} are needed")
        return Attribute(values, corners)


def _coordinates(given: ArrayLike, width: int, name: str, copy: bool) -> Floats:
    dtype = np.float32 if getattr(given, "dtype", None) == np.float32 else np.float64
    try:
        array = np.array(given, dtype, order="C", copy=copy or None)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be an array of numbers, of shape (n, {width})") from None
    if array.size and array.shape[1:] != (width,):
        raise ValueError(f"{name} must have shape (n, {width}), not {array.shape}")
    return read_only(array.reshape(-1, width))


def _colors(given: ArrayLike, copy: bool) -> NDArray[Any]:
    array = np.asarray(given)
    if array.ndim != 2 or array.shape[1] not in (3, 4):
        raise ValueError(f"colors must have shape (n, 3) or (n, 4), not {array.shape}")
    bytewise = array.dtype == np.uint8 or (array.dtype.kind in "iu" and array.max(initial=0) > 1)
    if array.shape[1] == 3:
        array = np.insert(array, 3, 255 if bytewise else 1, axis=1)
    if bytewise:
        return read_only(np.array(array, np.uint8, order="C", copy=copy or None))
    return _coordinates(array, 4, "colors", copy)


def _indices(given: ArrayLike | None, row: tuple[int, ...], count: int, name: str, copy: bool) -> Ints:
    """Checked int32 indices: compiled code trusts them."""
    array = np.asarray(() if given is None else given)
    if array.size == 0:
        return read_only(np.empty((0, *row), np.int32))
    if array.ndim == 0 or array.shape[1:] != row:
        raise ValueError(f"{name} must have shape {('n', *row)}, not {array.shape}".replace("'", ""))
    if array.dtype.kind not in "iu" and (array.dtype.kind != "f" or (array != np.floor(array)).any()):
        raise ValueError(f"{name} must hold whole numbers")
    for index in (array.min(), array.max()):
        if not 0 <= index < count:
            raise ValueError(f"{name} holds the index {index}, but there are {count} to choose from")
    return read_only(np.array(array, np.int32, order="C", copy=copy or None))


def _triangles(vertices: Floats, faces: Any, copy: bool) -> tuple[Ints, Ints | None]:
    """The triangles, and each one's polygon where the faces are not all triangles."""
    try:
        table = np.asarray(() if faces is None else faces)
    except ValueError:  # polygons of mixed sizes
        sizes, flat = np.fromiter(map(len, faces), np.int64), np.array(list(chain.from_iterable(faces)))
    else:
        if table.ndim != 2 or table.shape[1] <= 3:
            return _indices(table, (3,), len(vertices), "faces", copy), None
        sizes, flat = np.full(len(table), table.shape[1]), table.ravel()
    corners = _indices(flat, (), len(vertices), "faces", False)
    positions, polygons = triangulate(vertices, corners, sizes)
    return read_only(corners[positions]), polygons
