"""Points and lines, which no ray meets, are picked by how near to the cursor they are drawn."""

import math
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Pixel, Size
from viewer.kernels.frustum.culling import STEEPEST
from viewer.picking.hits.hit import Hit
from viewer.picking.snapping.candidates import at_vertices, on_edges
from viewer.picking.snapping.search import POINT_REACH, Neighbourhood
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.picking.picker import Picker


def nearest_point_or_line(
    picker: "Picker",
    camera: Camera,
    pixel: Pixel,
    size: Size,
    surface_hit: Hit | None = None,
    radius: float = 4.0,
) -> Hit | None:
    """The nearest visible point or line within `radius` pixels, unless it lies well behind `surface_hit`."""
    with picker.reading() as accelerator:
        if not accelerator.shapes.has_points_or_lines:
            return None
    far = math.inf
    if surface_hit is not None:
        depth = float(np.subtract(surface_hit.point, camera.eye) @ camera.basis[2])
        far = depth + STEEPEST * radius * float(camera.height_at(depth)) / size[1]
    around = Neighbourhood(picker, camera, pixel, size, radius, far)
    pick_frustum = around.pick_frustum
    point = around.search("point", at_vertices, POINT_REACH)
    line = around.search("line", on_edges, POINT_REACH)
    if point and line and point.rank <= 0:
        # A point that lies on a line is drawn over it.
        ahead = point.depth - line.depth > STEEPEST * POINT_REACH * pick_frustum.pixel_size(point.depth)
        return (line if ahead and line.rank <= 0 else point).hit(pick_frustum)
    found = min(filter(None, (point, line)), key=lambda each: each.rank, default=None)
    return found.hit(pick_frustum) if found else None
