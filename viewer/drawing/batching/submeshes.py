"""A shape cut into submeshes that one shader can draw: one kind of element, one material."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike, NDArray

from viewer.drawing.batching.derived_attributes import edge_weights, smooth_normals
from viewer.drawing.batching.drawn_shapes import DerivedMesh, radius_of_splats, spreads_of_splats
from viewer.drawing.materials.keys import DrawnMaps, MaterialKey, finish_of, is_physical, material_key
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.sphere import Sphere
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind
from viewer.scene.style import Style

_MOST_WITH_EDGE_WEIGHTS = 500_000
_PLAIN = Material()
CLAY = 0xD1C7C2  # blue, green, red
_WHITE = 0xFFFFFF
_MOST_WITH_FINISH = 32768
"""Up to this many elements, metalness and roughness go with the vertices, so that submeshes still merge."""
_BOX_CORNERS = np.indices((2, 2, 2), np.float32).reshape(3, 8).T * 2 - 1
_BOX_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
_BOX_TRIANGLES = _BOX_SIDES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)


class MeshRows(NamedTuple):
    """Where some of a geometry's positions lie in a shape, so that further attributes can follow them."""

    shape: Shape
    kind: ElementKind
    size: int
    """How many positions."""
    first_vertex: int = 0
    elements: Ints | slice | None = None
    """If given, the positions are the corners of these in turn, and otherwise a run of vertices."""

    def gather(self, attribute: Attribute) -> NDArray[Any] | None:
        """The attribute's row for each position. None if these positions cannot hold it."""
        mesh, values, indices = self.shape, attribute.values, attribute.indices
        assert isinstance(mesh, Mesh)
        if self.elements is None:
            return values[self.first_vertex : self.first_vertex + self.size] if indices is None else None
        every = mesh.elements(self.kind)
        if indices is None:
            return values.take(every[self.elements].ravel(), axis=0)
        if attribute.domain == "corner":
            return values.take(indices[self.elements].ravel(), axis=0) if self.kind == "triangle" else None
        of_kind = indices[mesh.first_element(self.kind) :][: len(every)]
        return values.take(of_kind[self.elements], axis=0).repeat(every.shape[1], axis=0)


class Geometry(Struct, eq=False):
    """Arrays that are the mesh's own where they can be, so that a large one is not held twice."""

    positions: Floats
    elements: Ints | None
    """Rows of `positions` (m, corners). None takes them in order."""
    corners: int
    attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    """By their names in surface.vert, one row a position."""
    frame: Floats | None = None
    """The centre and radius (4,) that bring `positions` into the unit ball, unless they lie there."""
    origins: Sequence[MeshRows] = ()
    """Of all positions in turn."""
    origin_rows: Ints | None = None
    """For an LOD: which of the positions of `origins` each of its own stands for."""

    def __len__(self) -> int:
        return len(self.positions) // self.corners if self.elements is None else len(self.elements)

    def take(self, elements: Ints) -> Ints:
        """The position rows of some elements."""
        if self.elements is not None:
            return self.elements.take(elements, axis=0)
        return np.stack([elements.astype(np.int32) * self.corners + i for i in range(self.corners)], axis=1)

    def rows(self, start: int, stop: int) -> Ints:
        """The position rows of a run of elements."""
        if self.elements is not None:
            return self.elements[start:stop]
        rows = np.arange(start * self.corners, min(stop, len(self)) * self.corners, dtype=np.int32)
        return rows.reshape(-1, self.corners)


class Submesh(NamedTuple):
    material_key: MaterialKey
    tint: int
    geometry: Geometry
    detail: float = 0.0
    """Of triangles, their material's place in the mesh, from 1; of points, the radius of their splats."""


def in_unit_ball(positions: Floats, frame: Floats | None) -> Floats:
    """float32 positions (n, 3) about the centre of one frame (4,) or of a frame each (n, 4)."""
    if frame is None:
        return positions
    result = np.empty(positions.shape, np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        for axis in range(3):  # numpy is slow along rows of three
            offsets = np.subtract(positions[:, axis], frame[..., axis], dtype=np.float64)
            np.multiply(offsets, 1 / frame[..., 3], out=result[:, axis], casting="same_kind")
    return result


def packed(colors: ArrayLike) -> Any:
    """sRGB (..., 3 or 4) as the whole numbers that instance.glsl unpacks."""
    return np.rint(np.clip(np.asarray(colors)[..., :3], 0, 1) * 255) @ (1, 256, 65536)


def submeshes_of(shape: Shape, style: Style) -> Iterator[Submesh]:
    if isinstance(shape, Sphere):
        key = MaterialKey("sphere", () if style.surface == "shaded" else ("CIRCLES", *_wires(style)))
        corners, origin = _BOX_CORNERS * np.float64(shape.radius), MeshRows(shape, "triangle", 8)
        yield Submesh(key, CLAY, Geometry(corners, _BOX_TRIANGLES, 3, origins=(origin,)))
        return
    for kind in ELEMENT_KINDS:
        if len(shape.elements(kind)):
            attributes = _attributes(shape, kind, style)
            for number, rows in _by_material(shape, kind):
                if len((submesh := _submesh(shape, kind, number, rows, attributes, style)).geometry):
                    yield submesh


def batched_style(style: Style) -> Style:
    """Only what the submeshes depend on."""
    return Style(
        style.surface, style.shading, channel="uv_checker" if style.channel == "uv_checker" else "material"
    )


def _attributes(mesh: Mesh, kind: ElementKind, style: Style) -> dict[str, Attribute]:
    found = {"normal": mesh.normals, "color": mesh.colors}
    if kind == "point":
        found["spread"] = spreads_of_splats(mesh)
    if kind != "triangle":
        return {name: each for name, each in found.items() if each and each.indices is None}
    if style.shading != "file":
        found["normal"] = Attribute(smooth_normals(mesh)) if style.shading == "smooth" else None
    if style.surface != "shaded" and not _takes_edge_stage(mesh):
        corners = np.arange(mesh.triangles.size, dtype=np.int32).reshape(-1, 3)
        found["edge"] = Attribute(edge_weights(mesh).reshape(-1, 4), corners)
    return {name: each for name, each in found.items() if each}


def _takes_edge_stage(mesh: Mesh) -> bool:
    """The geometry shader knows nothing of a polygon's diagonals, and is the slower way for a small mesh."""
    count = len(mesh.triangles)
    return count > _MOST_WITH_EDGE_WEIGHTS and bool(mesh.triangle_labels.face_starts(count).all())


def _by_material(mesh: Mesh, kind: ElementKind) -> Iterator[tuple[int, Ints | slice]]:
    numbers = mesh.labels(kind).materials
    if numbers is None or (numbers == numbers[0]).all():
        yield 0 if numbers is None else int(numbers[0]), slice(None)
        return
    order = np.argsort(numbers, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        whole_run = rows[-1] - rows[0] == len(rows) - 1
        yield int(numbers[rows[0]]), slice(rows[0], rows[-1] + 1) if whole_run else rows


def _geometry(mesh: Mesh, kind: ElementKind, rows: Ints | slice, given: dict[str, Attribute]) -> Geometry:
    every = mesh.elements(kind)
    if not np.isfinite(mesh.vertices).all():
        rows = np.arange(len(every))[rows][np.isfinite(mesh.vertices[every[rows]]).all(axis=(1, 2))]
    elements, corners = every[rows], every.shape[1]
    whole = len(elements) == len(every) and len(mesh.vertices) <= elements.size
    low, high = (
        (0, len(mesh.vertices)) if whole or not len(elements) else (elements.min(), elements.max() + 1)
    )
    by_vertex = all(each.indices is None or np.array_equal(each.indices, every) for each in given.values())
    if by_vertex and not _is_unshared(mesh) and high - low <= elements.size:
        values = {name: each.values[low:high] for name, each in given.items()}
        in_order = high - low == elements.size > 4096 and (elements.ravel()[1:] > elements.ravel()[:-1]).all()
        indices = None if in_order else elements - low if low else elements
        origin = MeshRows(mesh, kind, high - low, low)
        return Geometry(mesh.vertices[low:high], indices, corners, values, origins=(origin,))
    origin = MeshRows(mesh, kind, elements.size, elements=rows)
    values = {name: found for name, each in given.items() if (found := origin.gather(each)) is not None}
    return Geometry(mesh.vertices.take(elements.ravel(), axis=0), None, corners, values, origins=(origin,))


def _is_unshared(mesh: Mesh) -> bool:
    return isinstance(mesh, DerivedMesh) and mesh.unshared


def _submesh(
    mesh: Mesh,
    kind: ElementKind,
    number: int,
    rows: Ints | slice,
    attributes: dict[str, Attribute],
    style: Style,
) -> Submesh:
    material = mesh.materials[number] if 0 <= number < len(mesh.materials) else _PLAIN
    given, maps = dict(attributes), None
    if material.maps or style.channel == "uv_checker":
        maps = DrawnMaps(mesh, kind, material, style)
        given |= maps.uvs
        if "base_color" in maps.names and material.hides_vertex_colors:
            given.pop("color", None)
        if "normal" in maps.names and mesh.tangents and mesh.normals and style.shading == "file":
            given["tangent"] = mesh.tangents
    geometry = _geometry(mesh, kind, rows, given)
    if maps:
        maps.to_image_space(geometry.attributes)
    elif len(geometry) <= _MOST_WITH_FINISH and is_physical(material):
        metallic, roughness = finish_of(material)
        finish = _finish_rows(round(255 * metallic), round(255 * roughness))
        geometry.attributes["finish_byte"] = finish[: len(geometry.positions)]
    has_stage = kind == "triangle" and style.surface != "shaded" and "edge" not in attributes
    wires = _wires(style) + ("EDGE_STAGE",) * has_stage
    key = material_key(geometry.attributes, mesh, kind, material, maps, _is_unshared(mesh), wires)
    is_colored = "color" in geometry.attributes or (maps and "base_color" in maps.names)
    tint = int(packed(material.color)) if material.color else _WHITE if is_colored else CLAY
    return Submesh(key, tint, geometry, radius_of_splats(mesh) if kind == "point" else number + 1)


@lru_cache(4096)
def _finish_rows(metallic: int, roughness: int) -> NDArray[np.uint8]:
    """The same four bytes for any number of vertices, in no more memory than one."""
    row = np.clip([metallic, roughness, 0, 0], 0, 255).astype(np.uint8)
    return np.broadcast_to(row, (3 * _MOST_WITH_FINISH, 4))


def _wires(style: Style) -> tuple[str, ...]:
    return ("WIREFRAME",) if style.surface == "wireframe" else ()
