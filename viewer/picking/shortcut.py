"""When a flat world pays: once rays have wasted about as much time as it takes to make one."""

import math
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.picking.probe import Probe

if TYPE_CHECKING:
    from viewer.picking.flat_world import FlatWorld
    from viewer.picking.world import World

_STEPS_TO_START, _STEPS_A_TRIANGLE = 1_000_000, 2
"""What flattening costs, in the steps of a ray."""
_MOST_TRIANGLES, _MOST_REPEATED = 16_000_000, 2_000_000
"""Instances are written out, so these bound its memory."""
_MOST_GROWTH = 4
"""How much carrying a ray into an object may enlarge its rounding. Only a shear gives more than 3."""
_FLOAT32_STEP = 2.0**-20


class Shortcut:
    """It holds for one state of the scene."""

    def __init__(self, probe: Probe) -> None:
        self.probe, self.casts = probe, 0
        """The quickest way to trace one ray, and how often it was taken."""
        self._flat: FlatWorld | None = None
        self._patience = float(_STEPS_TO_START)
        self._making = threading.Lock()

    def through(self, world: "World") -> "World | FlatWorld":
        """While one thread flattens, the others go on in the world as it is."""
        if world.excess[0] > self._patience and self._making.acquire(blocking=False):
            try:
                self._consider(world)
            finally:
                self._making.release()
        return self._flat or world

    def _consider(self, world: "World") -> None:
        from viewer.picking.flat_world import FlatWorld

        used = np.flatnonzero(world.objects["is_hittable"])
        counts = world.shapes.triangle_counts[world.scene.shape_ids[used]]
        self._patience = _STEPS_TO_START + _STEPS_A_TRIANGLE * (triangles := int(counts.sum()))
        if world.excess[0] > self._patience:
            room = min(_MOST_TRIANGLES, 2 * world.shapes.triangle_counts.sum() + _MOST_REPEATED)
            if not self._flat and 0 < triangles <= room and _suits(world, used, counts):
                with suppress(MemoryError):  # The rays are answered without it too.
                    self._flat = FlatWorld(world, used, triangles)
                    self.probe = self._flat.probe
            self._patience = math.inf


def _suits(world: "World", used: Ints, counts: Ints) -> bool:
    """Whether float32 boxes in the world can hold, and hold closely, what is hit in each object."""
    objects, matrices = world.objects[used], world.scene.world_from_object[used, :3, :3]
    inverses = objects["object_from_world"][:, :, :3].mT
    growth = (np.abs(matrices) @ np.abs(inverses)).sum(axis=2)
    # The trace counts the dimensions that are left. A flattened object is hit a hair off its own plane.
    solid = np.einsum("nij,nji->n", matrices, inverses) > 2.5
    fine = objects["radius"] >= _FLOAT32_STEP * world.record["radius"] * np.sqrt(counts)
    spheres = world.shapes.records["is_sphere"][world.scene.shape_ids[used]]
    return bool((growth <= _MOST_GROWTH).all() and (solid & fine).all() and not spheres.any())
