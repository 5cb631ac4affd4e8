"""From hits to anchors and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import as_triple
from viewer.geometry.bounds import diagonal_of
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.hits.surface_points import HitKind
from viewer.scene.annotations.anchoring import position_of, positions_of, reach_of, with_offset
from viewer.scene.annotations.counterparts import carry_annotations
from viewer.scene.annotations.types import Anchor
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

__all__ = ["anchor_of", "attach", "carry_annotations", "hit_of", "position_of", "positions_of", "seen_hit"]

NEAR_MODEL = 1e-2
"""How far off an object another tool's point may lie, as a share of the diagonal of its box.

MeshLab's clicks miss by up to 6e-4, and SlicerMorph's published landmarks their skulls by up to 7e-3.
"""


def anchor_of(hit: Hit) -> Anchor:
    if not isinstance(hit, Hit):
        raise TypeError(f"anchor_of takes a Hit, not {type(hit).__name__}; a pick that misses gives None")
    weights = hit.barycentric or hit.local_point
    return Anchor(hit.point, hit.object_id, hit.kind, hit.element, tuple(weights))


def hit_of(scene: Scene, anchor: Anchor) -> Hit | None:
    """What a click on the anchor's point would report. None if it has no object."""
    if anchor.object_id is None:
        return None
    return hit_at(scene, anchor.object_id, anchor.kind, anchor.element, anchor.weights)


def seen_hit(
    scene: Scene, camera: Camera, object_id: int, kind: HitKind, element: int | None, weights: Sequence[float]
) -> Hit:
    """A point as seen along the camera's ray through it."""
    surface_point = object_id, kind, element, weights
    if camera.ortho_height is None:
        return hit_at(scene, *surface_point, camera.eye)
    forward, point = camera.basis[2], np.array(hit_at(scene, *surface_point).point)
    return hit_at(scene, *surface_point, point - ((point - camera.eye) @ forward) * forward, forward)


def attach(picker: "Picker", position: ArrayLike) -> Anchor:
    """An anchor with exactly this position, tied to the closest point of the model if that is near."""
    place, scene = as_triple(position, "position"), picker.scene
    hit = picker.closest(place)
    if hit is None:
        return Anchor(place)
    # Where a part is small, a click misses it by a share of the whole model.
    size = max(diagonal_of(scene.boxes[hit.object_id]), diagonal_of(scene.bounds) / 10)
    if hit.distance > NEAR_MODEL * size + reach_of(scene, hit.object_id):
        return Anchor(place)
    return with_offset(scene, replace(anchor_of(hit), position=place))
