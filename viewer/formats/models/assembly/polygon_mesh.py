"""Polygons whose corners index their attributes separately, as in COLLADA and FBX, into a mesh."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct, field

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.polygons import triangulate
from viewer.geometry.runs import starts_of
from viewer.progress import report
from viewer.scene.shapes.arrays import first_stray_index
from viewer.scene.shapes.attributes import Attribute, is_data
from viewer.scene.shapes.material import Material
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import NO_LABELS, Labels


class Indexed(NamedTuple):
    values: Floats
    rows: Ints
    """For each corner. One that is out of range means that the corner has no value."""


class Polygons(Struct):
    positions: Floats
    corners: Ints
    """Vertex numbers, polygon after polygon."""
    sizes: Ints
    """A polygon of two corners is a line, and one of a single corner is a point."""
    labels: Labels = NO_LABELS
    """One entry a polygon."""
    attributes: dict[str, Indexed] = field(default_factory=dict)
    """Any of "normals", "uvs" and "colors"."""
    corner_values: dict[str, Indexed] = field(default_factory=dict)
    """Further sets, by name."""


def mesh_of(
    polygons: Polygons, name: str, materials: tuple[Material, ...], linear_colors: bool
) -> Mesh | None:
    positions, corners, sizes = polygons.positions, polygons.corners, polygons.sizes
    if (stray := first_stray_index(corners, len(positions))) is not None:
        raise ValueError(f"{name} refers to vertex {corners[stray]}, but has only {len(positions)}")
    if len(positions) == 0:
        return None
    if len(corners) == 0:
        return Mesh(positions, copy=False)
    slots: Ints
    sources: Ints
    if (sizes == 3).all():
        slots, sources = (
            np.arange(len(corners), dtype=np.int32).reshape(-1, 3),
            np.arange(len(sizes), dtype=np.int32),
        )
    else:
        slots, sources = triangulate(positions, corners, sizes)
    report("Reading meshes")
    lines, points, starts = np.flatnonzero(sizes == 2), np.flatnonzero(sizes == 1), starts_of(sizes)
    attributes = {kind: _attribute(given, slots) for kind, given in polygons.attributes.items() if len(slots)}
    values = {
        key if is_data(key) else f"{key} (corner)": _attribute(given, slots)
        for key, given in polygons.corner_values.items()
        if len(slots)
    }
    return Mesh(
        positions,
        corners[slots],
        lines=corners[starts[lines, None] + np.arange(2)],
        points=corners[starts[points]],
        normals=attributes.get("normals"),
        uvs=attributes.get("uvs"),
        colors=attributes.get("colors"),
        attributes=values,
        linear_colors=linear_colors,
        materials=materials,
        triangle_labels=_labels(polygons.labels, sources),
        line_labels=_labels(polygons.labels, lines),
        point_labels=_labels(polygons.labels, points),
        copy=False,
    )


def _attribute(given: Indexed, slots: Ints) -> Attribute:
    values, rows = given.values, given.rows[slots]
    if (missing := (rows < 0) | (rows >= len(values))).any():
        rows[missing] = len(values)
        values = np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])
    return Attribute(values, rows)


def _labels(labels: Labels, polygons: Ints) -> Labels:
    if len(polygons) == 0:
        return NO_LABELS
    faces, materials, primitives = (
        None if column is None else column[polygons].astype(np.int32, copy=False)
        for column in (labels.faces, labels.materials, labels.primitives)
    )
    return Labels(polygons if faces is None else faces, materials, primitives)
