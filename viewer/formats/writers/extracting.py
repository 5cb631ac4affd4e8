"""A selection as one mesh of its own, in world coordinates, with its values and its file's numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from viewer import progress
from viewer.formats.models.assembly.colors import srgb_bytes
from viewer.formats.models.assembly.values import joined_values
from viewer.formats.writers.appearance import UNCOLORED
from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import starts_of
from viewer.geometry.transforms import IDENTITY, transform_normals, transform_points
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.attributes import COLOR, NORMAL, TANGENT, UV, Attribute, by_face, value_attributes
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels

VERTEX_ID, FACE_ID, PRIMITIVE_ID, OBJECT_ID = (
    f"source_{what}_id" for what in ("vertex", "face", "primitive", "object")
)

Values = dict[str, NDArray[Any]]


class _Part(Struct):
    vertices: Floats
    triangles: Ints
    of_vertices: Values
    of_faces: Values
    materials: tuple[Material, ...] = ()
    material_rows: Ints | None = None


def selection_mesh(scene: Scene, selection: Selection) -> Mesh:
    """Faces give triangles, vertices give a cloud, and objects give what is shown of their faces or points.

    The values `source_vertex_id` and `source_face_id` hold the file's numbers. `source_primitive_id` and
    `source_object_id` are added where those numbers alone would be ambiguous.
    """
    parts = [_part(scene, *each) for each in _chosen(scene, selection)]
    if not parts:
        raise ValueError("the selection holds no faces or points")
    vertex_counts, face_counts = (
        [len(getattr(part, name)) for part in parts] for name in ("vertices", "triangles")
    )
    _match_colors(parts)
    of_vertices = joined_values([part.of_vertices for part in parts], vertex_counts)
    of_faces = joined_values([part.of_faces for part in parts], face_counts) if any(face_counts) else {}
    if len(parts) == 1:
        del of_vertices[OBJECT_ID]
    starts = starts_of(np.array(vertex_counts))
    triangles = np.concatenate([part.triangles + start for part, start in zip(parts, starts, strict=True)])
    rows, is_point = np.arange(len(triangles)), np.repeat(np.equal(face_counts, 0), vertex_counts)
    colors = of_vertices.pop(COLOR, None)
    face_colors, corner_uvs = of_faces.pop(COLOR, None), of_faces.pop(UV, None)
    uvs: Any = of_vertices.pop(UV, None)
    if corner_uvs is not None:
        uvs = Attribute(corner_uvs.reshape(-1, 2), np.arange(triangles.size).reshape(-1, 3))
    if is_point.any():  # Points have no faces' values.
        of_faces = joined_values([of_faces, {}], [len(rows), 1]) if of_faces else {}
        face_rows = np.append(rows, np.full(is_point.sum(), len(rows)))
    else:
        face_rows = rows
    materials, material_rows = _joined_materials(parts)
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        triangles,
        points=np.flatnonzero(is_point),
        normals=of_vertices.pop(NORMAL, None),
        uvs=uvs,
        colors=colors if face_colors is None else by_face(face_colors, rows),
        attributes=value_attributes(of_vertices, of_faces, face_rows),
        materials=materials,
        triangle_labels=Labels(materials=material_rows),
        copy=False,
    )


def _joined_materials(parts: list[_Part]) -> tuple[tuple[Material, ...], Ints | None]:
    """Each distinct one once, and the row of each triangle's."""
    places: dict[Material, int] = {}
    rows = []
    for part in parts:
        own = np.array([*(places.setdefault(each, len(places)) for each in part.materials), -1], np.int32)
        rows.append(
            own[:1].repeat(len(part.triangles)) if part.material_rows is None else own[part.material_rows]
        )
    return tuple(places), np.concatenate(rows) if places else None


def _chosen(scene: Scene, selection: Selection) -> Iterator[tuple[int, Mesh, Ints, Ints]]:
    """Each object's triangle rows, and the vertex rows of its points."""
    none = np.empty(0, np.int64)
    if selection.mode != "object":
        for number, rows in selection.by_object():
            if isinstance(mesh := scene.shape_of(number), Mesh):
                yield (number, mesh, rows, none) if selection.mode == "face" else (number, mesh, none, rows)
        return
    for number in scene.with_descendants(selection.objects).tolist():
        if scene.shown[number] and isinstance(mesh := scene.shape_of(number), Mesh):
            hidden = scene.hidden_elements(number)
            triangles, points = np.arange(len(mesh.triangles)), mesh.points
            if hidden is not None:
                triangles, points = (
                    triangles[~hidden[triangles]],
                    points[~hidden[mesh.first_element("point") :]],
                )
            points = none if len(triangles) else points[np.isfinite(mesh.vertices[points]).all(axis=1)]
            if len(triangles) or len(points):
                yield number, mesh, triangles, points


def _part(scene: Scene, number: int, mesh: Mesh, triangles: Ints, points: Ints) -> _Part:
    progress.report("Gathering the selection")
    world = scene.world_from_object[number]
    turned = slice(None, None, -1 if np.linalg.det(world[:3, :3]) < 0 else 1)  # A mirror turns faces over.
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.triangles[triangles]] = used[points] = True
    rows, new_rows = np.flatnonzero(used), np.cumsum(used, dtype=np.int32) - 1
    corners = new_rows[mesh.triangles[triangles]][:, turned]
    part = _Part(mesh.vertices[rows], corners, {}, {})
    for name, attribute in mesh.attributes.items():
        values = attribute.values
        if name == TANGENT:
            continue  # None of the formats has a place for them.
        if attribute.indices is None:
            part.of_vertices[name] = values[rows]
        elif len(triangles) and attribute.domain == "face":
            part.of_faces[name] = values[attribute.indices[triangles]]
        elif len(triangles):
            _add_corner_values(part, name, values[attribute.indices[triangles][:, turned]])
        elif (found := _at_vertices(mesh, attribute, rows)) is not None:
            part.of_vertices[name] = found
    if not np.array_equal(world, IDENTITY):
        part.vertices = transform_points(world, part.vertices.astype(np.float64))
        if NORMAL in part.of_vertices:
            part.of_vertices[NORMAL] = transform_normals(world, part.of_vertices[NORMAL])
    for table in (part.of_vertices, part.of_faces):
        if COLOR in table:
            table[COLOR] = _as_srgb_bytes(table[COLOR], mesh.linear_colors)
    labels = mesh.triangle_labels
    if len(triangles) and mesh.materials:
        part.materials = mesh.materials
        part.material_rows = None if labels.materials is None else labels.materials[triangles]
    part.of_vertices[VERTEX_ID] = rows if mesh.vertex_numbers is None else mesh.vertex_numbers[rows]
    part.of_vertices[OBJECT_ID] = np.full(len(rows), number, np.int32)
    if len(triangles):
        part.of_faces[FACE_ID] = triangles if labels.faces is None else labels.faces[triangles]
    if (primitives := mesh.vertex_primitives).max(initial=0) > 0:
        part.of_vertices[PRIMITIVE_ID] = primitives[rows]
    return part


def _at_vertices(mesh: Mesh, attribute: Attribute, rows: Ints) -> NDArray[Any] | None:
    """For a cloud: a point's own value by face, or that of one of a vertex's corners."""
    assert attribute.indices is not None
    sources = np.full(len(mesh.vertices), -1)
    if attribute.domain == "corner":
        sources[mesh.triangles] = attribute.indices
    else:
        sources[mesh.points] = attribute.indices[mesh.first_element("point") :]
    return attribute.values[sources[rows]] if (sources[rows] >= 0).all() else None


def _add_corner_values(part: _Part, name: str, values: NDArray[Any]) -> None:
    """By vertex if they agree there. No vertex is split, so that a closed surface stays closed."""
    by_vertex = np.empty((len(part.vertices), *values.shape[2:]), values.dtype)
    by_vertex[part.triangles] = values
    if name == COLOR and (values == values[:, :1]).all():
        part.of_faces[name] = values[:, 0]
    elif name == COLOR or (name != UV and np.array_equal(by_vertex[part.triangles], values, equal_nan=True)):
        part.of_vertices[name] = by_vertex
    elif name != NORMAL:
        part.of_faces[name] = values.reshape(len(values), -1)


def _as_srgb_bytes(colors: NDArray[Any], is_linear: bool) -> NDArray[np.uint8]:
    if colors.dtype == np.uint8 and not is_linear:
        return colors
    shares = np.clip(np.nan_to_num(colors / (255 if colors.dtype == np.uint8 else 1), nan=1.0), 0, 1)
    stored = np.round(shares * 255).astype(np.uint8)
    if is_linear:
        stored[:, :3] = srgb_bytes(shares[:, :3])
    return stored


def _match_colors(parts: list[_Part]) -> None:
    """All by vertex if any is, and grey where a part has none."""
    by_vertex = any(COLOR in part.of_vertices for part in parts)
    if not by_vertex and not any(COLOR in part.of_faces for part in parts):
        return
    grey = _as_srgb_bytes(np.array([UNCOLORED]), False)
    for part in parts:
        if not by_vertex:
            part.of_faces.setdefault(COLOR, grey.repeat(len(part.triangles), axis=0))
        elif COLOR not in part.of_vertices:
            part.of_vertices[COLOR] = grey.repeat(len(part.vertices), axis=0)
            part.of_vertices[COLOR][part.triangles] = part.of_faces.pop(COLOR, grey)[:, None]
