"""Both phases for a batch of rays, in one call.

Many rays are in flight at once, each waiting in the queue of the stage that it has come to. A stage
works through its queue without a hard-to-guess branch, and the memory that one ray needs next
arrives while the others take their turns. A single ray is a batch of one.
"""

from typing import Any

import numpy as np

from viewer.kernels.broad_phase import enter_object, leave_tree, start_ray
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.narrow_phase import find_corners, find_triangles, test_triangles
from viewer.kernels.records import BATCH, RAY, WORLD
from viewer.kernels.tree import WIDTH
from viewer.kernels.walking import AT_END, AT_NODE, AT_OBJECT, AT_TRIANGLES, STAGES, open_node, pop

_STAGE_COUNT = len(STAGES)
MAX_IN_FLIGHT = 64
QUEUE_BYTES = 8 * _STAGE_COUNT * (1 + MAX_IN_FLIGHT)
"""The queues' lengths, then the queues, which hold the addresses of rays."""


@compiled
def trace(batch_address: int) -> None:
    batch = record(batch_address, BATCH, 0)
    batch.found = batch.bad_rays = batch.boxes_tested = batch.spheres_tested = batch.triangles_tested = 0
    queues = pointer(batch.queues, np.int64)
    for stage in range(_STAGE_COUNT):
        queues[stage] = 0
    for lane in range(batch.in_flight):
        ray = record(batch.rays, RAY, lane)
        ray.stack, ray.top = batch.stacks + 8 * lane * record(batch.world, WORLD, 0).stack_size, 0
        _join(queues, np.int64(AT_END), batch.rays + lane * _RAY_BYTES)

    row = 0
    while queues[AT_NODE] | queues[AT_TRIANGLES] | queues[AT_OBJECT] | queues[AT_END]:
        for place in _take(queues, np.int64(AT_END)):
            ray = record(queues[place], RAY, 0)
            going = leave_tree(batch, ray)
            while not going and row < batch.count:
                going, row = start_ray(batch, ray, row), row + 1
            if going:
                _join(queues, pop(ray), queues[place])

        for place in _take(queues, np.int64(AT_OBJECT)):
            ray = record(queues[place], RAY, 0)
            enter_object(batch, ray)
            _join(queues, pop(ray), queues[place])

        batch.boxes_tested += WIDTH * queues[AT_NODE]
        for place in _take(queues, np.int64(AT_NODE)):
            ray = record(queues[place], RAY, 0)
            open_node(ray)
            _join(queues, pop(ray), queues[place])

        waiting = _take(queues, np.int64(AT_TRIANGLES))
        for place in waiting:
            find_triangles(record(queues[place], RAY, 0))
        for place in waiting:
            find_corners(record(queues[place], RAY, 0))
        for place in waiting:
            ray = record(queues[place], RAY, 0)
            test_triangles(batch, ray)
            _join(queues, pop(ray), queues[place])


_RAY_BYTES = RAY.itemsize


@inlined
def _take(queues: Any, stage: int) -> range:
    """Empty a queue and return its places. A ray that joins it again takes a place already served."""
    first, length = _STAGE_COUNT + stage * MAX_IN_FLIGHT, queues[stage]
    queues[stage] = 0
    return range(first, first + length)


@inlined
def _join(queues: Any, stage: int, ray: int) -> None:
    length = queues[stage]
    queues[_STAGE_COUNT + stage * MAX_IN_FLIGHT + length] = ray
    queues[stage] = length + 1
