"""An order for query points in which each is near the last, so that they find the same nodes in the cache."""

import numpy as np

from viewer.kernels.compiling import compiled
from viewer.kernels.records import Numbers

_BITS = 6
"""For each axis. The table of counts then stays in the cache."""


@compiled
def morton_order(points: Numbers, box: Numbers) -> Numbers:
    """Rows sorted by their cells along a Z-order curve (Morton 1966); none if they come in a good order."""
    spread = np.zeros(1 << _BITS, np.int32)
    for value in range(1, len(spread)):
        spread[value] = spread[value >> 1] << 3 | value & 1
    size = max(box[1, 0] - box[0, 0], box[1, 1] - box[0, 1], box[1, 2] - box[0, 2])
    scale = (len(spread) - 0.5) / size if 1e-300 < size < 1e300 else 0.0
    cells, starts, jumps = np.zeros(len(points), np.int32), np.zeros((1 << 3 * _BITS) + 1, np.int32), 0
    for row in range(len(points)):
        for axis in range(3):
            cells[row] |= spread[int((points[row, axis] - box[0, axis]) * scale) % len(spread)] << axis
        starts[cells[row] + 1] += 1
        jumps += row > 0 and cells[row] >> 3 != cells[row - 1] >> 3
    order = np.empty(len(points) if 2 * jumps > len(points) else 0, np.int32)
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for row in range(len(order)):
        order[starts[cells[row]]] = row
        starts[cells[row]] += 1
    return order
