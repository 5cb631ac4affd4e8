"""The rows of a hit's readout, in the order that people ask. A row that does not apply is left out."""

from collections.abc import Callable, Sequence
from typing import Any

from viewer.editor.input.navigation import bearing
from viewer.editor.overlay.readout import Row, Scale, fractions
from viewer.editor.overlay.values import data_rows
from viewer.editor.posing.joints import joint_rows
from viewer.editor.textures.rows import texel_rows
from viewer.geometry.bounds import diagonal_of
from viewer.picking.elements.selections import selection_table
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.strays import bulk_of

_VALUE_SOURCES: list[Callable[[Scene, Hit], Sequence[Row]]] = [
    data_rows,
    texel_rows,
    joint_rows,
]
"""Each gives the values of one kind at a hit, and no rows where there are none."""


def value_rows(scene: Scene, hit: Hit) -> list[Row]:
    """What the file stores there."""
    rows = [row for source in _VALUE_SOURCES for row in source(scene, hit)]
    material = None if _is_cad(scene, hit) else hit.material  # The mesher names them.
    if hit.color is not None:
        parts = hit.color[: 3 if hit.color[3] == 1 else 4]
        rows.append(("Colour", " ".join(f"{part:.3f}" for part in parts), hit.color))
    return rows + _written(("UV", hit.uv, fractions), ("Material", material, str), ("Group", hit.group, str))


def element_rows(scene: Scene, hit: Hit) -> list[Row]:
    """Where on the mesh. A CAD face's triangles are the mesher's, and are left to `detail_rows`."""
    on = "a section's cap" if hit.kind == "cap" else "the back of the face" if hit.front is False else None
    return [
        *_written(("On", on, str), (face_word(scene, hit), hit.face, str)),
        *([] if _is_cad(scene, hit) else _triangle_rows(hit)),
        *_written(("Normal", hit.normal, lambda parts: " ".join(f"{part:z.4f}" for part in parts))),
    ]


def detail_rows(scene: Scene, hit: Hit, camera: Camera) -> list[Row]:
    """What is seldom asked."""
    scale, shape = Scale.of(scene, hit), scene.shape_of(hit.object_id)
    assert shape
    local = None if tuple(hit.local_point) == tuple(hit.point) else hit.local_point
    rows = _written(
        ("Distance", hit.distance or None, scale.length),
        ("Bearing", bearing(camera, hit.point), _bearing_text),
        ("Local", local, Scale(diagonal_of(bulk_of(shape)) or scale.size).numbers),
        ("Primitive", hit.primitive, str),
        ("Instance", hit.instance, str),
    )
    rows += data_rows(scene, hit, details=True)
    return rows + _triangle_rows(hit) if _is_cad(scene, hit) else rows


def vertex_rows(scene: Scene, vertex: Selection) -> list[Row]:
    """The file's number of one vertex, and where it is."""
    table = selection_table(scene, vertex)
    is_selected = scene.selection.mode == "vertex" and not len(vertex - scene.selection)
    place = Scale.of(scene).numbers(table[axis][0] for axis in "xyz")
    return [("Vertex", f"{table['vertex'][0]}{', selected' * is_selected}"), ("at", place)]


def crossing_text(scene: Scene, hit: Hit) -> str:
    """Such as "face 12 · in"."""
    element = hit.kind if hit.face is None else f"{face_word(scene, hit).lower()} {hit.face}"
    return element if hit.front is None else f"{element} · {'in' if hit.front else 'out'}"


def face_word(scene: Scene, hit: Hit) -> str:
    shape = scene.shape_of(hit.object_id)
    if isinstance(shape, Mesh) and shape.cells is not None:
        return "Cell"
    return "Face" if hit.kind == "triangle" else hit.kind.title()


def _triangle_rows(hit: Hit) -> list[Row]:
    corners = None if hit.vertices == (hit.face,) else hit.vertices
    return _written(
        ("Triangle", None if hit.triangle == hit.face else hit.triangle, str),
        ("Vertices", corners, lambda numbers: " ".join(map(str, numbers))),
        ("Barycentric", None if hit.kind == "point" else hit.barycentric, fractions),
    )


def _is_cad(scene: Scene, hit: Hit) -> bool:
    shape = scene.shape_of(hit.object_id)
    return isinstance(shape, Mesh) and shape.cad_faces is not None


def _written(*fields: tuple[str, Any, Callable[[Any], str]]) -> list[Row]:
    return [(label, write(value)) for label, value, write in fields if value is not None]


def _bearing_text(degrees: float) -> str:
    return "ahead" if abs(degrees) < 0.005 else f"{abs(degrees):.2f}° {'right' if degrees > 0 else 'left'}"
