"""Selections of objects, faces and vertices, in the file's own terms."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.bounds import EMPTY, box_of
from viewer.geometry.runs import ranges
from viewer.geometry.transforms import transform_points
from viewer.picking.elements.faces import face_triangles, polygon_keys
from viewer.picking.hits.hit import Hit, hit_at
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.attributes import Domain, is_data
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

__all__ = [
    "face_triangles",
    "find_numbered",
    "select_all",
    "selection_bounds",
    "selection_count",
    "selection_table",
    "whole_faces",
]

MAX_SELECTED = 100_000_000
"""Triangles or vertices in one selection. Instances can multiply a small file past any memory."""
_LOW = 0xFFFFFFFF


def check_selected(count: int) -> None:
    if count > MAX_SELECTED:
        raise ValueError(f"a selection holds at most {MAX_SELECTED:,} triangles or vertices")


def select_all(scene: Scene, mode: SelectionMode) -> Selection:
    """Everything that is shown and pickable."""
    objects = np.flatnonzero(scene.hittable & (scene.shape_ids >= 0))
    if mode == "object":
        return Selection.of(mode, objects)
    groups = [
        (objects[at, None], np.arange(len(mesh.triangles)) if mode == "face" else _used_vertices(mesh))
        for mesh, at in by_mesh(scene, objects)
    ]
    check_selected(sum(len(owners) * len(rows) for owners, rows in groups))
    keys = np.concatenate([objects[:0], *((owners << 32 | rows).ravel() for owners, rows in groups)])
    return _without_hidden(scene, Selection(mode, np.sort(keys, kind="stable")))


def whole_faces(scene: Scene, selection: Selection) -> Selection:
    """A face selection, with the other triangles of each polygon that it touches."""
    firsts, sizes = polygon_keys(scene, selection.keys)
    return selection if sizes.sum() == len(selection) else Selection("face", ranges(firsts, sizes))


def selection_count(scene: Scene, selection: Selection) -> int:
    """How many objects, polygons or vertices."""
    return len(_listed(scene, selection))


def selection_bounds(scene: Scene, selection: Selection) -> Floats:
    """The world box around the selection; NaN if nothing of it is there to see."""
    if selection.mode == "object":
        return scene.bounds_of(selection.objects)
    boxes = [EMPTY]
    for mesh, at in by_mesh(scene, selection.keys >> 32):
        keys = selection.keys[at]
        if selection.mode == "face" and keys[0] >> 32 == keys[-1] >> 32:
            used = np.zeros(len(mesh.vertices), bool)
            used[mesh.triangles.take(keys & _LOW, axis=0)] = True
            keys = keys[0] & ~_LOW | np.flatnonzero(used)
        elif selection.mode == "face":
            keys = ((keys & ~_LOW)[:, None] | mesh.triangles[keys & _LOW]).ravel()
        boxes.append(box_of(_world_vertices(scene, mesh, keys)))
    return box_of(np.concatenate(boxes))


def selection_table(scene: Scene, selection: Selection) -> dict[str, Any]:
    """A row for each object, polygon or vertex, with the names, numbers and values that the file gives it."""
    keys = _listed(scene, selection)
    objects = keys >> 32
    table: dict[str, Any] = {
        "object": np.array(scene.names, object)[objects],
        "path": np.array(scene.paths, object)[objects],
        "object_id": objects,
    }
    if selection.mode == "object":
        return table
    numbers, primitives, places = keys & _LOW, np.full(len(keys), -1), np.zeros((len(keys), 3))
    for mesh, at in by_mesh(scene, objects):
        rows = keys[at] & _LOW
        if selection.mode == "face":
            own, groups = mesh.triangle_labels.faces, mesh.triangle_labels.primitives
        else:
            own, groups = mesh.vertex_numbers, mesh.vertex_primitives
            places[at] = _world_vertices(scene, mesh, keys[at])
        numbers[at] = rows if own is None else own[rows]
        primitives[at] = -1 if groups is None else groups[rows]
    if (primitives >= 0).any():
        table["primitive"] = np.where(primitives >= 0, primitives, None)  # type: ignore[call-overload]
    table[selection.mode] = numbers
    if selection.mode == "vertex":
        table |= dict(zip("xyz", places.T, strict=True))
    for name, column in _value_columns(scene, keys, selection.mode):
        table[f"data.{name}" if name in table else name] = column
    return table


def find_numbered(
    scene: Scene, mode: SelectionMode, number: int, within: ArrayLike | None = None
) -> Hit | None:
    """A point on the face or vertex that has this number in the file.

    Where numbers start afresh in each object, those in `within` come first, then the shown ones.
    """
    preferred = np.zeros(scene.row_count, bool)
    preferred[scene.with_descendants(() if within is None else within)] = True
    objects = np.lexsort((~scene.shown, ~preferred))
    firsts = np.sort(np.unique(scene.shape_ids[objects], return_index=True)[1])
    for object_id in objects[firsts].tolist():
        mesh = scene.shape_of(object_id)
        if isinstance(mesh, Mesh) and 0 <= number < 2**63:
            surface_point = _point_on_face(mesh, number) if mode == "face" else _point_at_vertex(mesh, number)
            if surface_point is not None:
                return hit_at(scene, object_id, *surface_point)
    return None


def by_mesh(scene: Scene, objects: Ints) -> Iterator[tuple[Mesh, Ints | slice]]:
    """Each mesh that `objects` use, with the places in `objects` that use it."""
    shapes = scene.shape_ids[objects]
    groups: list[Any] = [slice(None)] if len(shapes) else []
    if len(shapes) and shapes.min() < shapes.max():
        order = np.argsort(shapes, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(shapes[order])) + 1)
    for done, at in enumerate(groups):
        if done % 1024 == 1023:
            progress.report("Selecting", done / len(groups))
        shape_id = shapes[at][0]
        if shape_id >= 0 and isinstance(mesh := scene.shapes[shape_id], Mesh):
            yield mesh, at


def by_object(scene: Scene, selection: Selection) -> Iterator[tuple[int, Mesh, Ints]]:
    """Each object with selected faces or vertices, its mesh, and the rows."""
    for done, (number, rows) in enumerate(selection.by_object() if selection.mode != "object" else ()):
        if done % 256 == 255:
            progress.report("Selecting", done / len(selection.objects))
        if isinstance(mesh := scene.shape_of(number), Mesh):
            yield number, mesh, rows


def shown_elements(scene: Scene, number: int, kind: ElementKind) -> Bools:
    """For each of a mesh object's triangles, lines or points, whether it is not hidden."""
    mesh, hidden = scene.shape_of(number), scene.hidden_elements(number)
    assert isinstance(mesh, Mesh)
    first, count = mesh.first_element(kind), len(mesh.elements(kind))
    return np.ones(count, bool) if hidden is None else ~hidden[first : first + count]


def shown_vertices(scene: Scene, number: int) -> Bools:
    mesh = scene.shape_of(number)
    assert isinstance(mesh, Mesh)
    shown = np.zeros(len(mesh.vertices), bool)
    for kind in ELEMENT_KINDS:
        shown[mesh.elements(kind)[shown_elements(scene, number, kind)]] = True
    return shown


def _without_hidden(scene: Scene, selection: Selection) -> Selection:
    """A polygon stays whole for as long as any of it shows."""
    hidden, is_faces = [], selection.mode == "face"
    for number in np.intersect1d(scene.partly_hidden, selection.objects).tolist():
        if scene.hidden_elements(number) is not None:
            shown = shown_elements(scene, number, "triangle") if is_faces else shown_vertices(scene, number)
            hidden.append(number << 32 | np.flatnonzero(~shown))
    if not hidden:
        return selection
    selection -= Selection(selection.mode, np.concatenate(hidden))
    return whole_faces(scene, selection) if is_faces else selection


def _value_columns(scene: Scene, keys: Ints, domain: Domain) -> Iterator[tuple[str, NDArray[Any]]]:
    """A column for each value or part of a vector. Where a mesh lacks it, it holds None."""
    pieces = defaultdict(list)
    for mesh, at in by_mesh(scene, keys >> 32):
        rows = keys[at] & _LOW
        for name, attribute in mesh.attributes.items():
            if is_data(name) and attribute.domain == domain:
                values = attribute.values[rows if attribute.indices is None else attribute.indices[rows]]
                for place, column in enumerate(values.reshape(len(rows), -1).T):
                    pieces[name if values.ndim == 1 else f"{name}_{place}"].append((at, column))
    for name, parts in pieces.items():
        is_full = sum(len(column) for _, column in parts) == len(keys)
        joined = np.empty(
            len(keys), np.result_type(*{each.dtype for _, each in parts}) if is_full else object
        )
        for at, column in parts:
            joined[at] = column
        yield name, joined


def _listed(scene: Scene, selection: Selection) -> Ints:
    """The selection's keys, with only the first of each polygon."""
    return polygon_keys(scene, selection.keys)[0] if selection.mode == "face" else selection.keys


def _world_vertices(scene: Scene, mesh: Mesh, keys: Ints) -> Floats:
    local = mesh.vertices.take(keys & _LOW, axis=0)
    if keys[0] >> 32 == keys[-1] >> 32:
        return transform_points(scene.world_from_object[keys[0] >> 32], local)
    places = scene.world_from_object[keys >> 32, :3]
    return np.einsum("nij,nj->ni", places[:, :, :3], local) + places[:, :, 3]


def _used_vertices(mesh: Mesh) -> Ints:
    used = np.zeros(len(mesh.vertices), bool)
    for kind in ELEMENT_KINDS:
        used[mesh.elements(kind)] = True
    return np.flatnonzero(used)


def _row_numbered(numbers: Ints | None, count: int, number: int) -> int | None:
    if numbers is None:
        return number if number < count else None
    rows = np.flatnonzero(numbers == number)
    return int(rows[0]) if len(rows) else None


def _point_on_face(mesh: Mesh, number: int) -> tuple[ElementKind, int, tuple[float, ...]] | None:
    row = _row_numbered(mesh.triangle_labels.faces, len(mesh.triangles), number)
    if row is None or not np.isfinite(mesh.vertices[mesh.triangles[row]]).all():
        return None
    return "triangle", row, (1 / 3, 1 / 3, 1 / 3)


def _point_at_vertex(mesh: Mesh, number: int) -> tuple[ElementKind, int, tuple[float, ...]] | None:
    vertex = _row_numbered(mesh.vertex_numbers, len(mesh.vertices), number)
    for kind in ELEMENT_KINDS if vertex is not None else ():
        elements = mesh.elements(kind)
        for place in np.flatnonzero(elements == vertex).tolist():
            row, corner = divmod(place, elements.shape[1])
            if np.isfinite(mesh.vertices[elements[row]]).all():
                return kind, row, tuple(np.eye(elements.shape[1])[corner].tolist())
    return None
