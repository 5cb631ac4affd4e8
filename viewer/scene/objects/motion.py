"""Where animations have put some objects. An edit to such an object stays on top of its animation."""

from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Floats, Ints
from viewer.geometry.runs import find_sorted
from viewer.geometry.transforms import carried_over


class Motion(NamedTuple):
    objects: Ints
    """In order."""
    rest: Floats
    """Each one's transform to its parent (n, 4, 4), as its file stores it."""
    animated: Floats
    """The same in the pose."""

    def posed(self, objects: Ints, unposed: Floats) -> Floats:
        return self._carried(objects, unposed, self.rest, self.animated)

    def unposed(self, objects: Ints, posed: Floats) -> Floats:
        return self._carried(objects, posed, self.animated, self.rest)

    def _carried(self, objects: Ints, transforms: Floats, old: Floats, new: Floats) -> Floats:
        if not len(self.objects):
            return transforms
        rows, is_animated = find_sorted(self.objects, objects)
        rows, transforms = rows[is_animated], np.array(transforms)
        transforms[is_animated] = carried_over(transforms[is_animated], old[rows], new[rows])
        return transforms


NO_MOTION = Motion(np.empty(0, np.int64), np.empty((0, 4, 4)), np.empty((0, 4, 4)))
