"""What changed in a scene, so that its caches redo only that."""

from collections import deque

import numpy as np

from viewer.geometry.arrays import Ints

_KEPT_CHANGES = 256
NO_OBJECTS: Ints = np.empty(0, np.int64)


class Journal:
    def __init__(self) -> None:
        self.revision = 0
        """Grows with every change to what is drawn or picked."""
        self._changes: deque[tuple[int, Ints]] = deque(maxlen=_KEPT_CHANGES)

    def record(self, objects: Ints = NO_OBJECTS) -> None:
        """Note objects whose place, visibility or colour changed; none for sections and culling."""
        self._changes.appendleft((self.revision, objects))
        self.revision += 1

    def record_addition(self) -> None:
        self._changes.clear()
        self.revision += 1

    def changed_since(self, revision: int) -> Ints | None:
        """The changed objects, perhaps with repeats. None means start afresh, as does revision -1.

        Another thread may be recording meanwhile, so each change carries the revision that it followed.
        """
        count = self.revision - revision
        if count == 0:
            return NO_OBJECTS
        changes = list(self._changes)[:count]
        if len(changes) < count or changes[-1][0] != revision:
            return None
        return changes[0][1] if count == 1 else np.concatenate([objects for _, objects in changes])
