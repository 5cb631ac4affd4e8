"""How wide points are drawn, by the rule of `viewer.scene.visibility.splats`."""

from typing import Any

import numpy as np

from viewer.drawing.batching.batches import Batch, BatchSet
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.view import View
from viewer.scene.visibility.splats import DOT_PIXELS, MOST_SPLAT_PIXELS, least_pixels

_MANY_POINTS = 200_000
"""Past this many, plain dots are narrower, as they crowd."""
_SPREAD_SAMPLES = 4096
_ROUND_PIXELS = 2.0
"""Points of a smaller radius are flat squares, which look the same as cones and cost much less."""


def point_uniforms(batch_set: BatchSet, view: View, spacing: float = 0) -> dict[str, Any]:
    """Those that point_size.glsl declares. `spacing` is how many pixels lie between the points of an LOD."""
    dot_scale = view.scale * (1 if batch_set.points < _MANY_POINTS else 1 / DOT_PIXELS)
    dot, splat = least_pixels(0, view.point_size * dot_scale), least_pixels(1, view.point_size)
    of_lod = min(0.65 * spacing, 4 * view.scale)
    return {
        "least_radii": (max(dot, of_lod), max(splat, of_lod)),
        "most_radius": MOST_SPLAT_PIXELS * min(view.scale, 1),
        "point_factor": view.point_size,
    }


def needs_cones(batch: Batch, table: InstanceTable, view: View) -> bool:
    spreads = batch.geometry.attributes.get("spread")
    widest = 1.0 if spreads is None else float(spreads[:: len(spreads) // _SPREAD_SAMPLES + 1].max())
    return splat_pixels(batch, table, view, nearest=True, spread=widest) >= _ROUND_PIXELS


def splat_pixels(
    batch: Batch, table: InstanceTable, view: View, nearest: bool = False, spread: float = 1
) -> float:
    """The largest radius of a batch's points: at their objects' centres, or wherever they come nearest."""
    objects = batch.objects if batch.spheres is None else np.unique(batch.objects)
    radii, centres = table.radii[objects], table.centres[:, objects]
    if nearest:
        centres = centres - np.outer(view.camera.basis[2], radii).astype(np.float32)
    sizes = view.pixels_per_length(centres, table.origin, table.length) * radii
    projected = min(batch.detail * spread * view.point_size * float(sizes.max()), MOST_SPLAT_PIXELS)
    return float(max(projected, least_pixels(batch.detail, view.point_size)))
