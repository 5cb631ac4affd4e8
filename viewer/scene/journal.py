"""What changed in a scene, so that its caches redo only that."""

from collections import deque
from itertools import islice

import numpy as np

from viewer.geometry.arrays import Ints

_KEPT_CHANGES = 256
NO_OBJECTS: Ints = np.empty(0, np.int64)


class Journal:
    def __init__(self) -> None:
        self.revision = 0
        """Grows with every change to what is drawn or picked."""
        self._changes: deque[Ints] = deque(maxlen=_KEPT_CHANGES)

    def record(self, objects: Ints = NO_OBJECTS) -> None:
        """Note objects whose place, visibility or colour changed; none for sections and culling."""
        self._changes.appendleft(objects)
        self.revision += 1

    def record_addition(self) -> None:
        self._changes.clear()
        self.revision += 1

    def changed_since(self, revision: int) -> Ints | None:
        """The changed objects, perhaps with repeats. None means start afresh, as does revision -1."""
        count = self.revision - revision
        if count > len(self._changes):
            return None
        return self._changes[0] if count == 1 else np.concatenate([NO_OBJECTS, *islice(self._changes, count)])
