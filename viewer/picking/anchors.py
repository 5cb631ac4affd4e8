"""From hits to anchors and back."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import as_triple
from viewer.picking.hit import Hit, HitKind, hit_at
from viewer.scene.anchoring import position_of, positions_of, restored
from viewer.scene.annotations import Anchor
from viewer.scene.camera import Camera
from viewer.scene.counterparts import carry_annotations
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

__all__ = ["anchor_of", "attach", "carry_annotations", "hit_of", "position_of", "positions_of", "seen_hit"]


def anchor_of(hit: Hit) -> Anchor:
    weights = hit.barycentric or hit.local_point
    return Anchor(hit.point, hit.object_id, hit.kind, hit.element, tuple(weights))


def hit_of(scene: Scene, anchor: Anchor) -> Hit | None:
    """What a click on the anchor's spot would report. None if it has no object."""
    if anchor.object_id is None:
        return None
    return hit_at(scene, anchor.object_id, anchor.kind, anchor.element, anchor.weights)


def seen_hit(
    scene: Scene, camera: Camera, object_id: int, kind: HitKind, element: int | None, weights: Sequence[float]
) -> Hit:
    """A spot as seen along the camera's ray through it."""
    spot = object_id, kind, element, weights
    if camera.ortho_height is None:
        return hit_at(scene, *spot, camera.eye)
    forward, point = camera.basis[2], np.array(hit_at(scene, *spot).point)
    return hit_at(scene, *spot, point - ((point - camera.eye) @ forward) * forward, forward)


def attach(picker: "Picker", position: ArrayLike) -> Anchor:
    """An anchor with exactly this position, tied to the closest spot of the model if it lies on it."""
    from viewer.picking.closest import closest_anchor  # It imports numba.

    place = as_triple(position, "position")
    anchor = closest_anchor(picker, place)
    return Anchor(place) if anchor is None else restored(picker.scene, anchor)
