"""The landmarks and the points of measurements near the cursor."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Pixel, Size
from viewer.picking.measuring.operands import point_anchors
from viewer.picking.regions.selecting import visible_points
from viewer.scene.annotations.anchoring import positions_of, surface_point_of
from viewer.scene.annotations.types import Anchor
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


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
    anchors = [each.anchor for each in scene.landmarks if each.anchor]
    anchors += [anchor for each in scene.measurements for anchor in point_anchors(each).values()]
    if not anchors:
        return None
    points = positions_of(scene, anchors)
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
