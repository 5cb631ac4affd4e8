"""Queries on the field that is on display: what lies in a range, and where its extremes are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.transforms import transform_points
from viewer.picking.elements.selections import check_selected, whole_faces
from viewer.picking.hits.hit import Hit, hit_at
from viewer.scene.fields.coloring import Range
from viewer.scene.fields.legend import Legend
from viewer.scene.fields.scalars import Quantity, elements_reaching, within
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.attributes import Attribute, element_count
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind


@dataclass(frozen=True)
class Extreme:
    value: float
    point: Floats
    hit: Hit | None
    """None inside a volume mesh."""


def select_values(scene: Scene, legend: Legend, ranges: Sequence[Range], by_vertex: bool) -> Selection:
    """The shown faces that reach into a range, or the vertices that lie in one. Clouds have only vertices."""
    groups = list(_alike_objects(scene, legend.quantity))
    has_faces = any(len(mesh.triangles) for _, mesh, _, _ in groups)
    mode: SelectionMode = "face" if has_faces and not by_vertex else "vertex"
    keys, count = [np.empty(0, np.int64)], 0
    for objects, mesh, scalars, shown in groups:
        if mode == "vertex" and scalars.domain == "vertex":
            chosen = _vertices_of(mesh, shown) & within(scalars.values, ranges)
        else:
            chosen = elements_reaching(mesh, scalars, ranges, legend.classes is not None) & shown
            chosen = _vertices_of(mesh, chosen) if mode == "vertex" else chosen[: len(mesh.triangles)]
        rows = np.flatnonzero(chosen)
        check_selected(count := count + len(objects) * len(rows))
        keys.append((objects[:, None] << 32 | rows).ravel())
    selection = Selection(mode, np.sort(np.concatenate(keys), kind="stable"))
    return whole_faces(scene, selection) if mode == "face" else selection


def find_extreme(scene: Scene, quantity: Quantity, largest: bool) -> Extreme | None:
    """The largest or the least finite value among what is shown."""
    best, sign = None, 1.0 if largest else -1.0
    for objects, mesh, scalars, shown in _alike_objects(scene, quantity):
        rows = np.flatnonzero(_rows_in_use(mesh, scalars, shown) & np.isfinite(scalars.values))
        if len(rows):
            values = scalars.values[rows]
            row = int(rows[values.argmax() if largest else values.argmin()])
            if best is None or sign * scalars.values[row] > sign * best[0]:
                best = float(scalars.values[row]), int(objects[0]), mesh, scalars, shown, row
    if best is None:
        return None
    value, number, mesh, scalars, shown, row = best
    if (place := _surface_point(mesh, scalars, shown, row)) is not None:
        hit = hit_at(scene, number, *place)
        return Extreme(value, np.array(hit.point), hit)
    inside = _interior_point(mesh, scalars, row)
    return Extreme(value, transform_points(scene.world_from_object[number], inside[None])[0], None)


def _alike_objects(scene: Scene, quantity: Quantity) -> Iterator[tuple[Ints, Mesh, Attribute, Bools]]:
    """Objects that share their mesh, their scalars and their mask of shown elements."""
    objects = np.flatnonzero(scene.hittable & (scene.shape_ids >= 0))
    apart = np.isin(objects, list(scene.element_masks)) | (quantity.axis is not None)
    keys = np.where(apart, -1 - objects, scene.shape_ids[objects])
    order = np.argsort(keys, kind="stable")
    for group in np.split(objects[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(objects) else ():
        mesh = scene.shape_of(group[0])
        if isinstance(mesh, Mesh) and (scalars := quantity.on(mesh, scene.world_from_object[group[0]])):
            hidden = scene.hidden_elements(int(group[0]))
            shown = np.ones(element_count(mesh.topology), bool) if hidden is None else ~hidden
            yield group, mesh, scalars, shown


def _of_kind(mesh: Mesh, kind: ElementKind) -> slice:
    return slice(first := mesh.first_element(kind), first + len(mesh.elements(kind)))


def _vertices_of(mesh: Mesh, elements: Bools) -> Bools:
    used = np.zeros(len(mesh.vertices), bool)
    for kind in ELEMENT_KINDS:
        used[mesh.elements(kind)[elements[_of_kind(mesh, kind)]]] = True
    return used


def _rows_in_use(mesh: Mesh, scalars: Attribute, shown: Bools) -> Bools:
    """The rows of the values that shown elements have, and those inside a volume mesh."""
    is_inside_shown = mesh.cells is not None and shown.all()
    if scalars.indices is None:
        used = _vertices_of(mesh, shown)
        if mesh.cells is not None and is_inside_shown:
            used[mesh.cells.tetrahedra] = True
        return used
    used = np.zeros(len(scalars.values), bool)
    used[scalars.indices[shown[: len(scalars.indices)]]] = True
    if mesh.cells is not None and is_inside_shown and scalars.domain == "face":
        used[mesh.cells.numbers] = True
    return used


def _surface_point(
    mesh: Mesh, scalars: Attribute, shown: Bools, row: int
) -> tuple[ElementKind, int, tuple[float, ...]] | None:
    for kind in ELEMENT_KINDS[:1] if scalars.domain == "corner" else ELEMENT_KINDS:
        corners, part = mesh.elements(kind), _of_kind(mesh, kind)
        if scalars.indices is None:
            rows = corners
        elif scalars.domain == "face":
            rows = np.broadcast_to(scalars.indices[part, None], corners.shape)
        else:
            rows = scalars.indices
        if len(found := np.flatnonzero((rows == row).any(axis=1) & shown[part])):
            weights = rows[found[0]] == row
            return kind, int(found[0]), tuple((weights / weights.sum()).tolist())
    return None


def _interior_point(mesh: Mesh, scalars: Attribute, row: int) -> Floats:
    if scalars.domain == "vertex" or mesh.cells is None:
        return mesh.vertices[row]
    return mesh.vertices[np.unique(mesh.cells.tetrahedra[mesh.cells.numbers == row])].mean(axis=0)
