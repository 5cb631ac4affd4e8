"""Rays through the material of a part, which the way it is viewed must not change."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, unit
from viewer.picking.solids.apart import picker_of_one, picker_of_some
from viewer.scene.annotations.anchoring import ROUNDING, normal_of, surface_point_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.primitives import box

if TYPE_CHECKING:
    from viewer.picking.picker import Picker
    from viewer.scene.solids.solid import Solid

_OFF_THE_EDGE = 1e-3
_GRAZING = 1e-6
"""A line that dips less than this share of its length into a surface runs along it."""
_ALL_AROUND = unit([[3, 4, 5], [5, -3, -4], [-4, 5, -3], [-3, -5, 4]])


def wall_behind(scene: Scene, anchor: Anchor, normal: Floats) -> float | None:
    """The distance against the normal to the far side of the wall, whatever is cut, culled or hidden.

    It is negative where the normal points into the material, as on a shell that is inside out.
    """
    depth = _depth_behind(scene, anchor, normal)
    if anchor.kind != "triangle" or min(anchor.weights) >= _OFF_THE_EDGE:
        return depth
    # From an edge the ray may run in the plane of the next face, and leave through it anywhere.
    weights = np.maximum(anchor.weights, _OFF_THE_EDGE)
    within = _depth_behind(scene, replace(anchor, weights=tuple(weights / weights.sum())), normal)
    return depth if depth and within and math.isclose(depth, within, rel_tol=0.05) else within


def line_of_sight(picker: "Picker", first: Anchor, second: Anchor) -> bool:
    """Whether the line between two anchors crosses no shown surface, and runs through no solid."""
    scene = picker.scene
    ends = np.array([surface_point_of(scene, anchor) or anchor.position for anchor in (first, second)])
    if not (length := math.dist(*ends)):
        return True
    clearance = _GRAZING * length + ROUNDING * np.abs(ends).max()
    if picker.blocked(*ends):
        # Between two points on a face that rounding has warped, the line may dip just under it.
        normals = [normal_of(scene, anchor) for anchor in (first, second)]
        lifts = np.array([np.zeros(3) if normal is None else normal for normal in normals])
        return not picker.blocked(*(ends + clearance * lifts))
    if first.object_id is None or first.object_id != second.object_id or first.kind in ("line", "point"):
        return True
    return not _is_buried(scene, first.object_id, ends.mean(axis=0), clearance)


def prepare_walls() -> None:
    """Compile or load now what the first distance or thickness would wait for."""
    scene = Scene()
    scene.add(box())
    _is_buried(scene, 0, np.zeros(3), 0.0)


def _is_buried(scene: Scene, number: int, point: Floats, depth: float) -> bool:
    from viewer.picking.solids.containing import object_contains

    around = point + 4 * depth * _ALL_AROUND
    if any(((around - section.point) @ section.normal > 0).any() for section in scene.sections):
        return False
    solid = _solid(scene, number)
    if solid is None or len(solid.triangles):
        return bool(object_contains(scene, number, around).all())
    # An open surface, such as a scan with a hole, goes by its normals.
    hits = [picker_of_one(scene, number).cast(point, direction) for direction in _ALL_AROUND]
    return all(hit is not None and not hit.front and hit.distance > depth for hit in hits)


def _solid(scene: Scene, number: int) -> "Solid | None":
    from viewer.scene.solids.solid import solid_of  # The first picture must not wait for it.

    shape = scene.shape_of(number)
    return solid_of(shape) if isinstance(shape, Mesh) else None


def _depth_behind(scene: Scene, anchor: Anchor, normal: Floats) -> float | None:
    assert anchor.object_id is not None
    number, start = anchor.object_id, np.array(surface_point_of(scene, anchor))
    solid = _solid(scene, number)
    # Faces this close together are meant as one, such as a copy that is split along the other diagonal.
    tolerance = (
        math.hypot(*(normal @ scene.world_from_object[number, :3, :3])) * solid.tolerance if solid else 0
    )
    if solid and (sense := int(solid.senses[anchor.element])):
        for side in (sense, -sense):
            if depth := _material_along(scene, number, start, -side * normal, tolerance):
                return side * depth
    if hit := picker_of_one(scene, number).cast(start, -normal, min_distance=tolerance, from_surface=True):
        return hit.distance
    # A file may split one solid into an object for each of its faces.
    others = picker_of_some(scene, _boxes_met(scene, start, -normal))
    hit = others.cast(start, -normal, min_distance=tolerance, from_surface=True)
    return None if hit is None or hit.front else hit.distance


def _material_along(scene: Scene, number: int, start: Floats, direction: Floats, tolerance: float) -> float:
    """How far a ray from the surface stays inside. A gap within the tolerance does not end that."""
    from viewer.picking.solids.containing import object_contains

    hits = picker_of_one(scene, number).cast_all(start, direction, from_surface=True)
    distances = np.array([0, *(hit.distance for hit in hits)])
    is_long = np.diff(distances) > tolerance
    is_inside = object_contains(
        scene, number, start + np.outer(distances[:-1] + distances[1:], direction) / 2
    )
    before_gap = np.cumsum(is_long & ~is_inside) == 0
    return float(distances[1:][before_gap & is_long].max(initial=0))


def _boxes_met(scene: Scene, start: Floats, direction: Floats) -> ArrayLike:
    boxes = scene.boxes
    margin = 1e-9 * np.abs(boxes).max(axis=(1, 2), initial=0)[:, None, None] * [[-1], [1]]
    with np.errstate(divide="ignore", invalid="ignore"):
        times = (boxes + margin - start) / direction
    met = np.maximum(times.min(axis=1).max(axis=1), 0) <= times.max(axis=1).min(axis=1)
    return np.flatnonzero(met & scene.hittable)
