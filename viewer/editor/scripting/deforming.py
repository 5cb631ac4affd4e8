"""Which meshes are being deformed just now, by a script or an animation.

Work that the next frame would throw away, such as finding a feature or refining the picture, waits.
"""

import math
import time

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.scene.events import Event, Reshaped
from viewer.scene.journal import objects_of

_LONGEST_GAP_SECONDS = 2.0
"""Between two shapes of one motion. A heavy mesh can take a software renderer a second a frame."""
_SHORTEST_REST_SECONDS = 0.3


class Deforming:
    def __init__(self) -> None:
        self.objects: Ints = np.empty(0, np.int64)
        """Empty at rest. A single new shape is no motion."""
        self.rests_at = self._changed_at = -math.inf

    def __bool__(self) -> bool:
        return bool(len(self.objects))

    def __contains__(self, object_id: int) -> bool:
        return object_id in self.objects

    @property
    def is_over(self) -> bool:
        """Whether they have come to rest since the last frame."""
        return bool(self) and time.monotonic() >= self.rests_at

    def follow(self, changes: list[Event]) -> None:
        """Call at each frame, with the changes since the last."""
        now, reshaped = time.monotonic(), objects_of(changes, Reshaped)
        if len(reshaped):
            gap, self._changed_at = now - self._changed_at, now
            self.objects = reshaped if gap < _LONGEST_GAP_SECONDS else reshaped[:0]
            self.rests_at = now + max(2 * gap, _SHORTEST_REST_SECONDS)
        elif now >= self.rests_at:
            self.objects = reshaped
