"""The landmarks and the points of measurements near the cursor."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress, count, repeat
from operator import is_
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Pixel, Size
from viewer.picking.measuring.operands import point_anchors
from viewer.picking.regions.selecting import visible_points
from viewer.scene.annotations.anchoring import positions_of, surface_point_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.camera import Camera
from viewer.scene.journal import Journal
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_known = WeakKeyDictionary[Journal, tuple[tuple[object, ...], list[Anchor], Floats]]()


def within_reach(
    camera: Camera, pixel: Pixel, size: Size, radius: float, points: Floats
) -> tuple[Ints, Floats]:
    """The rows of the points within a radius, nearest first and then front first, and all points' gaps."""
    pixels, depths = camera.project(points, size)
    gaps = np.hypot(*(pixels - pixel).T)
    rows = np.flatnonzero(gaps <= radius)
    return rows[np.lexsort((depths[rows], gaps[rows].round()))], gaps


def nearest_annotation(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float, ignored: Collection[Anchor]
) -> Anchor | None:
    scene = picker.scene
    anchors, points = _annotated_points(scene)
    if not anchors:
        return None
    for row in within_reach(camera, pixel, size, radius, points)[0].tolist():
        anchor = anchors[row]
        if any(anchor is each for each in ignored):
            continue
        if anchor.object_id is not None and not scene.hittable[anchor.object_id]:
            continue
        # A point from another tool may lie a little under the surface that it marks.
        marked = surface_point_of(scene, replace(anchor, offset=None))
        if visible_points(picker, camera, [points[row], marked or points[row]]).any():
            return anchor
    return None


def _annotated_points(scene: Scene) -> tuple[list[Anchor], Floats]:
    """Kept, as every move of the cursor asks for them."""
    state, known = (scene.journal.revision, scene.landmarks, scene.measurements), _known.get(scene.journal)
    if known is None or known[0][0] != state[0] or not all(map(is_, known[0][1:], state[1:])):
        anchors = [each.anchor for each in scene.landmarks if each.anchor]
        for each in scene.measurements:
            anchors += point_anchors(each).values() if each.operands else each.anchors
        earlier, points = known[1:] if known and known[0][0] == state[0] else ([], np.empty((0, 3)))
        known = _known[scene.journal] = state, anchors, _positions_reusing(scene, anchors, earlier, points)
    return known[1:]


def _positions_reusing(scene: Scene, anchors: list[Anchor], earlier: list[Anchor], points: Floats) -> Floats:
    """Adding one measurement to thousands locates only its own anchors."""
    row_of = dict(zip(map(id, earlier), count()))
    rows = np.fromiter(map(row_of.get, map(id, anchors), repeat(-1)), np.int64, len(anchors))
    positions, new = np.empty((len(anchors), 3)), rows < 0
    positions[~new], positions[new] = points[rows[~new]], positions_of(scene, compress(anchors, new.tolist()))
    return positions
