"""What is drawn at many pixels: surfaces, the caps of sections, and clouds."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.bounds import diagonal_of
from viewer.kernels.traverse.rays import DRAWN, NO_SURFACE
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.hits.batch import CLOUD_POINT, Hits, RawHits
from viewer.picking.hits.hit import Hit
from viewer.picking.rays.camera_rays import CameraRays, principal_pixel
from viewer.picking.rays.caps import trace_with_caps
from viewer.scene.annotations.anchoring import ROUNDING
from viewer.scene.scene import Scene
from viewer.scene.visibility.coplanar import COPLANAR_GAP

ON_SURFACE_PIXELS = 0.02
"""How far under a surface a point or a line may lie, and still be on it."""


def pick_pixels(accelerator: Accelerator, view: CameraRays, clouds: bool) -> Hits:
    raw, depths = _surfaces(accelerator, view)
    if clouds and accelerator.shapes.has_clouds:
        _add_clouds(accelerator, view, raw, depths)
    return Hits(accelerator.mirror, view.shape, raw, depth=depths.reshape(view.shape))


def crossings_behind(scene: Scene, surface: Hit, crossings: list[Hit], distance: float) -> list[Hit]:
    """A ray's crossings without the drawn `surface`, and without the undrawn backs before a distance."""
    own = [hit for hit in crossings if (hit.object_id, hit.kind) == (surface.object_id, surface.kind)]
    # On a shared edge, the list may hold the neighbouring triangle.
    drawn = min(
        own,
        key=lambda hit: (abs(hit.distance - surface.distance), hit.triangle != surface.triangle),
        default=None,
    )
    start = min(distance, surface.distance) - COPLANAR_GAP * diagonal_of(scene.boxes[surface.object_id])
    return [hit for hit in crossings if hit is not drawn and (hit.front or hit.distance >= start)]


def _surfaces(accelerator: Accelerator, view: CameraRays) -> tuple[RawHits, Floats]:
    names = "eye", "pixels"
    raw = trace_with_caps(accelerator, view.rays, view.shape, DRAWN, NO_SURFACE, names, view.footprint)
    return raw, np.divide(raw.distances, view.lengths, out=view.lengths)


def _add_clouds(accelerator: Accelerator, view: CameraRays, raw: RawHits, depths: Floats) -> None:
    from viewer.picking.rays.clouds import frontmost_points  # Its kernel is of no use to most scenes.

    found, places = frontmost_points(accelerator, view, depths)
    is_met = found[:, 0] >= 0
    if len(over_surface := np.flatnonzero(is_met & (depths < np.inf))):
        is_met[over_surface] = _before_surfaces(accelerator, view, over_surface, places[over_surface])
    rays = np.flatnonzero(is_met)
    found, places = found.take(rays, 0), places.take(rays, 0)
    depths[rays] = places[:, 2]
    stretch, skew, _, _ = view.camera.lens(view.size)
    places[:, 0] = (places[:, 0] - skew * places[:, 1]) / stretch
    is_perspective = view.camera.ortho_height is None
    raw.distances[rays] = np.sqrt(np.einsum("ij,ij->i", places, places)) if is_perspective else places[:, 2]
    raw.records["object_id"][rays], raw.records["triangle"][rays] = found.T
    raw.records["weights"][rays], raw.records["front"][rays] = (1, np.nan, np.nan), False
    raw.mark(rays, CLOUD_POINT)


def _before_surfaces(accelerator: Accelerator, view: CameraRays, rays: Ints, places: Floats) -> Bools:
    """A splat is lifted off the surface that it lies on, but a point that lies behind one is not picked."""
    depths, (width, growth) = places[:, 2], view.footprint
    pixel_widths = width + growth * depths
    origins = view.pixels_at(rays) if width else np.array(principal_pixel(view.camera, view.size))
    centres = view.through(origins + places[:, :2] * (1, -1) / pixel_widths[:, None])
    rounding = 2 * ROUNDING * (max(map(abs, view.camera.eye)) + np.abs(depths))
    return depths - _surfaces(accelerator, centres)[1] <= ON_SURFACE_PIXELS * pixel_widths + rounding
