"""How a pick came about."""

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Triple, as_triple, unit
from viewer.geometry.componentwise import Vector
from viewer.kernels.traverse.rays import DRAWN, NO_SURFACE
from viewer.picking.hits.hit import Hit, found_hit
from viewer.picking.rays.camera_rays import Footprint
from viewer.picking.rays.caps import nearer_of
from viewer.picking.worked_tests import NarrowPhase, SphereTest, narrow_phase, sphere_test

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_MOST_LISTED = 64


@dataclass(frozen=True)
class BoundingSphere:
    object_id: int
    centre: Triple
    radius: float
    test: SphereTest
    """The ray against it."""


@dataclass(frozen=True)
class Explanation:
    origin: Triple
    direction: Triple
    """Of unit length."""
    hit: Hit | None
    """The nearest surface."""
    met: tuple[BoundingSphere, ...]
    """The spheres that the ray passes through, nearest first."""
    missed: tuple[BoundingSphere, ...]
    """The spheres that it passes by, closest first. In a large scene both lists are cut short."""
    boxes_tested: int
    spheres_tested: int
    """Fewer than are listed, since the BVH and the nearest hit rule most out unseen."""
    triangles_tested: int
    seconds: float
    narrow_phase: NarrowPhase
    """The numbers that give `hit`."""


def explain(
    picker: "Picker", origin: Vector, direction: Vector, min_distance: float, footprint: Footprint
) -> Explanation:
    with picker.reading() as accelerator:
        ray = origin, direction, min_distance, math.inf, DRAWN, NO_SURFACE, footprint
        accelerator.tracer.trace(*ray)  # So that the time is not that of compiling.
        began = time.perf_counter()
        raw = accelerator.tracer.trace(*ray)
        seconds = time.perf_counter() - began
        hit = None if raw[1] < 0 else found_hit(accelerator.mirror[raw[1]], raw)
        if accelerator.caps:
            hit = nearer_of(accelerator, raw, origin, direction, min_distance, math.inf, NO_SURFACE)
        counts = accelerator.tracer.batch[["boxes_tested", "spheres_tested", "triangles_tested"]][0].item()
        numbers, heading = np.flatnonzero(accelerator.instances["is_hittable"]), unit(direction)
        centres, radii = (
            accelerator.instances["centre"][numbers, :3],
            accelerator.instances["radius"][numbers],
        )
    along = (centres - origin) @ heading
    closest = origin + np.maximum(along, min_distance)[:, None] * heading
    gaps = np.linalg.norm(centres - closest, axis=1) - radii

    def listed(rows: Ints, keys: Floats) -> tuple[BoundingSphere, ...]:
        ordered = rows[np.argsort(keys[rows])]
        is_hit = numbers[ordered] == (hit.object_id if hit else -1)
        chosen = ordered[(np.arange(len(ordered)) < _MOST_LISTED) | is_hit]
        tests = (sphere_test(origin, heading, centres[row], float(radii[row])) for row in chosen)
        return tuple(
            BoundingSphere(int(numbers[row]), test.centre, test.radius, test)
            for row, test in zip(chosen, tests, strict=True)
        )

    met, missed = listed(np.flatnonzero(gaps <= 0), along - radii), listed(np.flatnonzero(gaps > 0), gaps)
    boxes, spheres, triangles = counts
    line = as_triple(origin, "origin"), as_triple(heading, "direction")
    worked = narrow_phase(picker.scene, *line, hit)
    return Explanation(*line, hit, met, missed, boxes, spheres, triangles, seconds, worked)
