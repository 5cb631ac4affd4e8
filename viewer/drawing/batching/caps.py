"""A section's caps and outline as geometry to draw."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from viewer.drawing.batching.field_values import ABSENT, field_defines
from viewer.drawing.batching.submeshes import Geometry
from viewer.geometry.arrays import Floats, Ints
from viewer.scene.fields.legend import Legend
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh

if TYPE_CHECKING:
    from viewer.scene.cuts import Cut

_ANGLES = np.radians([45, 135, 75, 165, 15, 105, 45, 135])
_DENSITIES = np.array([1, 1, 0.7, 0.7, 1.3, 1.3, 0.55, 0.55])
HATCHES = _DENSITIES[:, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
"""For each pattern, the direction across its lines, times their density."""
_MOST_COMPARED = 500
"""Of more objects than this, each takes the pattern that its number gives."""


class CapGeometry(NamedTuple):
    world_from_disc: Floats
    """Both geometries lie in the unit disc of this frame."""
    caps: Geometry
    outline: Geometry
    defines: tuple[str, ...]


def cap_geometry(cut: "Cut", tints: Floats, ranks: Ints, legend: Legend | None) -> CapGeometry:
    """`tints` and `ranks` are by object. Of overlapping caps, the one that shows comes first."""
    ends = cut.outline.reshape(-1, 2)
    low, high = ends.min(axis=0), ends.max(axis=0)
    centre, radius = (low + high) / 2, float(np.hypot(*(high - low))) / 2 or 1.0
    plane_from_disc = np.diag([radius, radius, radius, 1])
    plane_from_disc[:2, 3] = centre

    def in_disc(points: Floats) -> Floats:
        return np.pad((points.reshape(-1, 2) - centre) / radius, ((0, 0), (0, 1))).astype(np.float32)

    # An object that was added since the scene was batched has no colour yet.
    order = np.flatnonzero(cut.objects < len(ranks))
    order = order[np.argsort(ranks[cut.objects[order]], kind="stable")]
    objects, corners = cut.objects[order], cut.points[cut.triangles[order]]
    paints = np.column_stack([tints[objects], objects + 1, HATCHES[hatch_patterns(objects, corners)]])
    attributes = {"cap_paint": paints.astype(np.float32).repeat(3, axis=0)}
    defines: tuple[str, ...] = ()
    if legend and legend.quantity.axis is not None:
        defines = ("AXIS",)
    elif legend and (field := _field(cut, legend)):
        values, defines = field
        attributes["field"] = values[order].reshape(len(order) * 3, -1)
    caps, outline = Geometry(in_disc(corners), None, 3, attributes), Geometry(in_disc(ends), None, 2)
    return CapGeometry(cut.world_from_plane @ plane_from_disc, caps, outline, defines)


def hatch_patterns(objects: Ints, corners: Floats) -> Ints:
    """A row of HATCHES for each triangle, by greedy colouring of the caps whose boxes touch.

    An object keeps the pattern of its number where it can, so that few change as the plane moves.
    """
    starts = np.flatnonzero(np.diff(objects, prepend=-1))
    patterns = objects[starts] % len(HATCHES)
    if 1 < len(starts) <= _MOST_COMPARED:
        points = corners.reshape(-1, 2)
        low, high = np.minimum.reduceat(points, 3 * starts), np.maximum.reduceat(points, 3 * starts)
        margins = 0.05 * (high - low)
        reaches = ((low - margins)[:, None] <= high + margins).all(axis=2)
        touching = np.tril(reaches & reaches.T, -1)
        for cap in np.flatnonzero(touching.any(axis=1)).tolist():
            choices = np.roll(np.arange(len(HATCHES)), -patterns[cap])
            uses = np.bincount(patterns[touching[cap]], minlength=len(HATCHES))
            patterns[cap] = choices[uses[choices].argmin()]
    return patterns.repeat(np.diff(starts, append=len(objects)))


def _field(cut: "Cut", legend: Legend) -> tuple[Floats, tuple[str, ...]] | None:
    """The values at the corners (m, 3, 1 or 4) of the caps of volume meshes, and the shader's defines."""
    meshes = {number: mesh for number, (mesh, _) in cut.volume_meshes.items()}
    attributes = {number: each for number, mesh in meshes.items() if (each := _in_cells(mesh, legend))}
    if not attributes or not len(cut.triangles):
        return None
    found = cut.corner_values_of(dict(attributes)).reshape(len(cut.triangles), 3, -1)
    vectors = found.shape[2] > 1
    values = np.pad(found, ((0, 0), (0, 0), (0, 4 - found.shape[2] if vectors else 0))).astype(np.float32)
    absent = ~np.isin(cut.objects, list(attributes)) | (cut.tetrahedra < 0)
    values[absent] = 0
    values[absent, :, 0] = ABSENT
    nearest = not all(legend.is_interpolated(meshes[number]) for number in attributes)
    return values, field_defines(vectors, nearest)


def _in_cells(mesh: Mesh, legend: Legend) -> Attribute | None:
    """Labels go as whole numbers, which a cell does not interpolate."""
    attribute = legend.drawn_values(mesh)
    if attribute is None or attribute.domain == "corner":
        return None
    if legend.is_interpolated(mesh) or attribute.domain == "face" or not np.isfinite(attribute.values).all():
        return attribute
    return Attribute(np.rint(attribute.values).astype(np.int64))
