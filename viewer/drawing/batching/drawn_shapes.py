"""The shape that is drawn for each object: its own, or a mesh derived from it.

A mesh is derived where elements are hidden, and where a field is not interpolated, which needs elements
that share no vertex. Batching then takes it like any other change of shape.
"""

import weakref
from collections.abc import Hashable
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Bools, Ints
from viewer.scene.fields.legend import Legend
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.shapes.topology import Labels, Topology
from viewer.scene.visibility.splats import splat_radius
from viewer.scene.visibility.spreads import Spreads, splat_spreads


class DerivedMesh(Mesh):
    unshared: bool
    """Whether each element gets vertices of its own."""
    splat_radius: float
    """That of the whole cloud, as hiding some points does not enlarge the others."""
    splat_spreads: Spreads | None


class DrawnShapes(NamedTuple):
    """As `Scene.shape_ids` and `Scene.shapes`."""

    shape_ids: Ints
    shapes: list[Shape]

    def by_object(self) -> NDArray[Any]:
        return np.fromiter([*self.shapes, None], object)[self.shape_ids]


_UNSHARED = weakref.WeakKeyDictionary[Mesh, DerivedMesh]()
_MASKED = weakref.WeakKeyDictionary[Mesh, dict[int, DerivedMesh]]()
"""By mesh, and then by the identity of a mask, for as long as both live."""


def drawn_shapes(scene: Scene) -> DrawnShapes:
    with scene.lock:
        shape_ids, shapes, legend = scene.shape_ids.copy(), list(scene.shapes), scene.legend
        masks = {number: scene.hidden_elements(number) for number in scene.partly_hidden.tolist()}
    places: dict[Mesh, int] = {}
    for number, hidden in masks.items():
        if hidden is not None and isinstance(mesh := shapes[shape_ids[number]], Mesh):
            if (masked := _masked(mesh, hidden)) not in places:
                places[masked] = len(shapes)
                shapes.append(masked)
            shape_ids[number] = places[masked]
    if legend and legend.quantity.axis is None:
        shapes = [_for_field(shape, legend) if isinstance(shape, Mesh) else shape for shape in shapes]
    return DrawnShapes(shape_ids, shapes)


def layout_key(scene: Scene) -> Hashable:
    """`drawn_shapes` can differ when this does, or when an object's shape or hidden elements do."""
    legend = scene.legend
    return legend and (legend.quantity, legend.classes is None)


def radius_of_splats(mesh: Mesh) -> float:
    return mesh.splat_radius if isinstance(mesh, DerivedMesh) else splat_radius(mesh)


def spreads_of_splats(mesh: Mesh) -> Attribute | None:
    spreads = _spreads(mesh)
    return spreads and Attribute(spreads.by_vertex)


def _spreads(mesh: Mesh) -> Spreads | None:
    return mesh.splat_spreads if isinstance(mesh, DerivedMesh) else splat_spreads(mesh)


def _for_field(mesh: Mesh, legend: Legend) -> Mesh:
    """Once unshared, a mesh stays so, which makes stepping through its fields cost no further batching."""
    if mesh not in _UNSHARED:
        attribute = legend.quantity.attribute_of(mesh)
        if attribute is None:
            return mesh
        has_corners = len(mesh.triangles) or len(mesh.lines)
        if attribute.domain == "vertex" and (legend.is_interpolated(mesh) or not has_corners):
            return mesh
        _UNSHARED[mesh] = _derived(mesh, replace(mesh.topology), dict(mesh.attributes), unshared=True)
    return _UNSHARED[mesh]


def _masked(mesh: Mesh, hidden: Bools) -> DerivedMesh:
    by_mask = _MASKED.setdefault(mesh, {})
    if id(hidden) not in by_mask:
        by_mask[id(hidden)] = _without(mesh, hidden)
        weakref.finalize(hidden, _forget, weakref.ref(mesh), id(hidden))
    return by_mask[id(hidden)]


def _forget(reference: weakref.ref[Mesh], mask_identity: int) -> None:
    if (mesh := reference()) is not None:
        del _MASKED[mesh][mask_identity]


def _without(mesh: Mesh, hidden: Bools) -> DerivedMesh:
    shown = ~hidden
    triangles, lines, points = np.split(shown, [mesh.first_element("line"), mesh.first_element("point")])
    topology = Topology(
        mesh.triangles.compress(triangles, axis=0),
        mesh.lines.compress(lines, axis=0),
        mesh.points.compress(points),
        triangle_labels=_kept_labels(mesh.triangle_labels, triangles),
        line_labels=_kept_labels(mesh.line_labels, lines),
        point_labels=_kept_labels(mesh.point_labels, points),
    )
    attributes = {
        name: each
        if each.indices is None
        else Attribute(each.values, each.indices[shown if each.domain == "face" else triangles])
        for name, each in mesh.attributes.items()
    }
    return _derived(mesh, topology, attributes, unshared=False)


def _kept_labels(labels: Labels, kept: Bools) -> Labels:
    columns = (getattr(labels, each.name) for each in fields(labels))
    return Labels(*(None if column is None else column[kept] for column in columns))


def _derived(mesh: Mesh, topology: Topology, attributes: dict[str, Attribute], unshared: bool) -> DerivedMesh:
    derived = DerivedMesh.unchecked(
        mesh.vertices, topology, attributes, mesh.materials, mesh.linear_colors, mesh.bounds
    )
    vars(derived).update(unshared=unshared, splat_radius=radius_of_splats(mesh), splat_spreads=_spreads(mesh))
    return derived
