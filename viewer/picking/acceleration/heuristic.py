"""When a single-level BVH pays: once it would save the rays so far, and those in hand, its time to build."""

import math
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.kernels.jit.first_run import FOR_MANY_RAYS, is_compiling_apart
from viewer.picking.rays.single import SingleRayTracer

if TYPE_CHECKING:
    from viewer.picking.acceleration.accelerator import Accelerator
    from viewer.picking.acceleration.single_level import SingleLevelBvh

_TIME_TO_START, _TIME_A_TRIANGLE = 20_000_000, 400
"""Roughly the nanoseconds that building it takes."""
_TIME_TO_COMPILE = 4_000_000_000
"""Once for each installation. Unless even that pays, rays go on with two levels meanwhile."""
_LEAST_SAVINGS = {250_000: 50, 2_000_000: 120}
"""With more than so many triangles, it is worth its memory only if it saves a ray these nanoseconds."""
_MOST_TRIANGLES, _MOST_REPEATED = 16_000_000, 2_000_000
"""Instances are written out, so these bound its memory."""
_MOST_GROWTH = 4
"""How much carrying a ray into an object may enlarge its rounding. Only a shear gives more than 3."""
_FLOAT32_STEP = 2.0**-20


class SingleLevelHeuristic:
    """It holds for one state of the scene."""

    def __init__(self, tracer: SingleRayTracer) -> None:
        self.tracer, self.casts = tracer, 0
        """The quickest way to trace one ray, and how often it was taken."""
        self._single_level: SingleLevelBvh | None = None
        self._least_cost = float(_TIME_TO_START)
        self._least_saving = 0
        self._making = threading.Lock()

    def quickest(self, accelerator: "Accelerator", rays_to_come: int = 0) -> "Accelerator | SingleLevelBvh":
        """While one thread builds it, batches leave it the cores, and single casts go on with two levels."""
        if self._pays(accelerator, rays_to_come) and self._making.acquire(blocking=rays_to_come > 0):
            try:
                self._consider(accelerator, rays_to_come)
            finally:
                self._making.release()
        return self._single_level or accelerator

    def _pays(self, accelerator: "Accelerator", rays_to_come: int, wait: float = 0) -> bool:
        traced = max(accelerator.rays_traced.item(), 1)
        saving: float = accelerator.avoidable_time.item() / traced
        return saving > self._least_saving and bool(
            saving * (traced + rays_to_come) > self._least_cost + wait
        )

    def _consider(self, accelerator: "Accelerator", rays_to_come: int) -> None:
        if self._least_cost == math.inf:  # Another thread has decided meanwhile.
            return
        used = np.flatnonzero(accelerator.instances["is_hittable"])
        counts = accelerator.shapes.blases["count"][accelerator.mirror.shape_ids[used]]
        triangles = int(counts.sum())
        self._least_cost = _TIME_TO_START + _TIME_A_TRIANGLE * triangles
        self._least_saving = max(
            (time for size, time in _LEAST_SAVINGS.items() if triangles > size), default=0
        )
        if not self._pays(accelerator, rays_to_come):
            return
        room = min(_MOST_TRIANGLES, 2 * accelerator.shapes.blases["count"].sum() + _MOST_REPEATED)
        if 0 < triangles <= room and _suits(accelerator, used, counts):
            if not self._pays(accelerator, rays_to_come, _TIME_TO_COMPILE) and is_compiling_apart(
                FOR_MANY_RAYS
            ):
                return
            from viewer.picking.acceleration.single_level import SingleLevelBvh

            matrices = accelerator.mirror.world_from_object
            with suppress(MemoryError):  # The rays are answered without it too.
                self._single_level = SingleLevelBvh(
                    accelerator.tlas, accelerator.instances, matrices, used, triangles
                )
                self.tracer = self._single_level.tracer
        self._least_cost = math.inf


def _suits(accelerator: "Accelerator", used: Ints, counts: Ints) -> bool:
    """Whether float32 boxes in the world can hold, and hold closely, what is hit in each object."""
    objects, matrices = accelerator.instances[used], accelerator.mirror.world_from_object[used, :3, :3]
    inverses = objects["object_from_world"][:, :, :3].mT
    growth = (np.abs(matrices) @ np.abs(inverses)).sum(axis=2)
    # The trace counts the dimensions that are left. A flattened object is hit slightly off its own plane.
    solid = np.einsum("nij,nji->n", matrices, inverses) > 2.5
    fine = objects["radius"] >= _FLOAT32_STEP * accelerator.tlas["radius"] * np.sqrt(counts)
    spheres = accelerator.shapes.records["is_sphere"][accelerator.mirror.shape_ids[used]]
    return bool((growth <= _MOST_GROWTH).all() and (solid & fine).all() and not spheres.any())
