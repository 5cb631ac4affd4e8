"""Rays through the material of a part, which the way it is viewed must not change."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, unit
from viewer.scene.annotations.anchoring import ROUNDING, normal_of, surface_point_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_OFF_THE_EDGE = 1e-3
_GRAZING = 1e-6
"""A line that dips less than this share of its length into a surface runs along it."""
_ALL_AROUND = unit([[3, 4, 5], [5, -3, -4], [-4, 5, -3], [-3, -5, 4]])
_lone_pickers: WeakKeyDictionary[Scene, dict[int, "Picker"]] = WeakKeyDictionary()


def wall_behind(scene: Scene, anchor: Anchor, normal: Floats) -> float | None:
    """The distance against the normal to the far side of the wall, whatever is cut, culled or hidden."""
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
    part = _alone(scene, first.object_id)
    around = [part.cast(ends.mean(axis=0), direction) for direction in _ALL_AROUND]
    return not all(hit is not None and not hit.front and hit.distance > clearance for hit in around)


def _depth_behind(scene: Scene, anchor: Anchor, normal: Floats) -> float | None:
    assert anchor.object_id is not None
    start = np.array(surface_point_of(scene, anchor))
    if hit := _alone(scene, anchor.object_id).cast(start, -normal, from_surface=True):
        return hit.distance
    # A file may split one solid into an object for each of its faces.
    hit = _apart(scene, _boxes_met(scene, start, -normal)).cast(start, -normal, from_surface=True)
    return None if hit is None or hit.front else hit.distance


def _alone(scene: Scene, number: int) -> "Picker":
    """`_apart` for one object, kept because a drag measures again at every frame."""
    known = _lone_pickers.setdefault(scene, {})
    if number not in known:
        known[number] = _apart(scene, [number])
    alone = known[number].scene[0]
    alone.transform = scene.world_from_object[number]
    if alone.shape is not scene.shape_of(number):
        alone.shape = scene.shape_of(number)
    return known[number]


def _apart(scene: Scene, objects: ArrayLike) -> "Picker":
    """A picker for some objects alone, whole and seen from both sides. Their meshes keep their BVHs."""
    from viewer.picking.picker import Picker

    numbers, alone = np.asarray(objects, np.int64), Scene()
    shapes = [scene.shapes[shape_id] for shape_id in scene.shape_ids[numbers]]
    alone.add_many(shapes, [""] * len(shapes), scene.world_from_object[numbers])
    return Picker(alone)


def _boxes_met(scene: Scene, start: Floats, direction: Floats) -> ArrayLike:
    boxes = scene.boxes
    margin = 1e-9 * np.abs(boxes).max(axis=(1, 2), initial=0)[:, None, None] * [[-1], [1]]
    with np.errstate(divide="ignore", invalid="ignore"):
        times = (boxes + margin - start) / direction
    met = np.maximum(times.min(axis=1).max(axis=1), 0) <= times.max(axis=1).min(axis=1)
    return np.flatnonzero(met & scene.hittable)
