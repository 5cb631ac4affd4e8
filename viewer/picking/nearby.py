"""Points and lines, which no ray meets, are picked by how near to the cursor they are drawn."""

import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Pixel, Size
from viewer.kernels.frustum import STEEPEST
from viewer.picking.gathering import catalogue_of
from viewer.picking.hit import Hit
from viewer.picking.proposals import at_vertices, on_edges
from viewer.picking.search import POINT_REACH, Surroundings
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def nearest_mark(
    picker: "Picker",
    camera: Camera,
    pixel: Pixel,
    size: Size,
    surface_hit: Hit | None = None,
    radius: float = 4.0,
) -> Hit | None:
    """The nearest visible point or line within `radius` pixels, unless it lies well behind `surface_hit`."""
    scene = picker.scene
    if not (len(catalogue_of(scene, "point").sources) or len(catalogue_of(scene, "line").sources)):
        return None
    far = math.inf
    if surface_hit is not None:
        depth = float(np.subtract(surface_hit.point, camera.eye) @ camera.basis[2])
        far = depth + STEEPEST * radius * float(camera.height_at(depth)) / size[1]
    around = Surroundings(picker, camera, pixel, size, radius, far)
    sight = around.sight
    point = around.search("point", at_vertices, POINT_REACH)
    line = around.search("line", on_edges, POINT_REACH)
    if point and line and point.rank <= 0:
        # A point that lies on a line is drawn over it.
        ahead = point.depth - line.depth > STEEPEST * POINT_REACH * sight.pixel_size(point.depth)
        return (line if ahead and line.rank <= 0 else point).hit(sight)
    found = min(filter(None, (point, line)), key=lambda each: each.rank, default=None)
    return found.hit(sight) if found else None
