"""When a single-level BVH pays: once rays have wasted about as much time as it takes to build one."""

import math
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.picking.acceleration.single_level import SingleLevelBvh
from viewer.picking.rays.single import SingleRayTracer

if TYPE_CHECKING:
    from viewer.picking.acceleration.accelerator import Accelerator
_STEPS_TO_START, _STEPS_A_TRIANGLE = 1_000_000, 2
"""What building it costs, in the steps of a ray."""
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
        self._threshold = float(_STEPS_TO_START)
        self._making = threading.Lock()

    def quickest(self, accelerator: "Accelerator") -> "Accelerator | SingleLevelBvh":
        """While one thread builds it, the others go on with two levels."""
        if accelerator.extra_steps[0] > self._threshold and self._making.acquire(blocking=False):
            try:
                self._consider(accelerator)
            finally:
                self._making.release()
        return self._single_level or accelerator

    def _consider(self, accelerator: "Accelerator") -> None:
        used = np.flatnonzero(accelerator.instances["is_hittable"])
        counts = accelerator.shapes.blases["count"][accelerator.mirror.shape_ids[used]]
        self._threshold = _STEPS_TO_START + _STEPS_A_TRIANGLE * (triangles := int(counts.sum()))
        if accelerator.extra_steps[0] > self._threshold:
            room = min(_MOST_TRIANGLES, 2 * accelerator.shapes.blases["count"].sum() + _MOST_REPEATED)
            if not self._single_level and 0 < triangles <= room and _suits(accelerator, used, counts):
                with suppress(MemoryError):  # The rays are answered without it too.
                    self._single_level = SingleLevelBvh(
                        accelerator.tlas,
                        accelerator.instances,
                        accelerator.mirror.world_from_object,
                        used,
                        triangles,
                    )
                    self.tracer = self._single_level.tracer
            self._threshold = math.inf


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
