"""Both phases for a batch of rays, in one call. A single ray is a batch of one.

It is a wavefront traversal (after Laine, Karras and Aila 2013) with software prefetching. Many rays are in
flight, and in each round they are queued by their next step, which is then done for a whole queue. So the
processor meets few hard-to-guess branches, and has the memory for a step on its way while it does others.
"""

import numpy as np

from viewer.kernels.bvh.nodes import EMPTY, WIDTH
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Numbers
from viewer.kernels.tlas.layout import TLAS
from viewer.kernels.traverse.broad_phase import (
    enter_instance,
    enter_owner,
    leave_blas,
    note_extra_steps,
    start_ray,
)
from viewer.kernels.traverse.narrow_phase import (
    filter_triangle_hits,
    find_corners,
    find_triangles,
    test_triangles,
)
from viewer.kernels.traverse.ray_stack import (
    drop_farther,
    fetch_leaf,
    fetch_node,
    pop,
    push_children,
    test_node,
)
from viewer.kernels.traverse.rays import RAY, RAY_BATCH, RayBatch

MAX_IN_FLIGHT = 32
"""More rays hide more memory latency, until their own state no longer fits the L1 cache."""
_QUEUE_STEP = 8 * MAX_IN_FLIGHT
QUEUE_BYTES = 5 * _QUEUE_STEP
"""A queue holds the addresses of rays."""
_RAY_BYTES = RAY.itemsize


@compiled
def trace(batch_address: Address) -> None:
    batch = record(batch_address, RAY_BATCH, 0)
    tlas = record(batch.tlas, TLAS, 0)
    batch.found = batch.bad_rays = batch.boxes_tested = batch.spheres_tested = batch.triangles_tested = 0
    flying, at_end = pointer(batch.queues, np.int64), pointer(batch.queues + _QUEUE_STEP, np.int64)
    at_object = pointer(batch.queues + 2 * _QUEUE_STEP, np.int64)
    at_node = pointer(batch.queues + 3 * _QUEUE_STEP, np.int64)
    at_leaf = pointer(batch.queues + 4 * _QUEUE_STEP, np.int64)
    for lane in range(batch.in_flight):
        ray = record(batch.rays, RAY, lane)
        ray.stack, ray.top = batch.stacks + 8 * lane * tlas.stack_size, 0
        flying[lane] = at_end[lane] = batch.rays + lane * _RAY_BYTES
    flights = ends = batch.in_flight
    started = objects = nodes = leaves = 0

    while flights:
        for place in range(leaves):
            fetch_leaf(record(at_leaf[place], RAY, 0))
        for place in range(nodes):
            fetch_node(record(at_node[place], RAY, 0))

        for place in range(ends):
            ray = record(at_end[place], RAY, 0)
            going = leave_blas(batch, ray)
            while not going and started < batch.count:
                row = pointer(batch.rows, np.int64)[started] if batch.rows else started
                going, started = start_ray(batch, ray, row), started + 1
            if not going:
                flights = _remove(flying, flights, at_end[place])
        for place in range(leaves if tlas.is_single_level else 0):
            enter_owner(tlas, record(at_leaf[place], RAY, 0))
        for place in range(leaves):
            find_triangles(record(at_leaf[place], RAY, 0))
        for place in range(objects):
            enter_instance(batch, record(at_object[place], RAY, 0))

        batch.boxes_tested += WIDTH * nodes
        for place in range(nodes):
            test_node(record(at_node[place], RAY, 0))
        for place in range(leaves):
            find_corners(record(at_leaf[place], RAY, 0))
        for place in range(nodes):
            push_children(record(at_node[place], RAY, 0))
        _finish_leaves(batch, at_leaf, leaves)

        ends = objects = nodes = leaves = 0
        for place in range(flights):
            # Writing a ray to every queue, and lengthening only one, needs no branch.
            at_end[ends] = at_object[objects] = at_node[nodes] = at_leaf[leaves] = address = flying[place]
            ray = record(address, RAY, 0)
            child, is_leaf = pop(ray), ray.child < EMPTY
            ends, nodes = ends + (child == EMPTY), nodes + int(child >= 0)
            objects, leaves = objects + (is_leaf & ~ray.in_blas), leaves + (is_leaf & ray.in_blas)
    note_extra_steps(batch, batch.count, batch.spheres_tested)


@inlined
def _finish_leaves(batch: RayBatch, at_leaf: Numbers, leaves: int) -> None:
    tested = crossings = 0
    for place in range(leaves):
        tested += test_triangles(record(at_leaf[place], RAY, 0))
    batch.triangles_tested += tested
    for place in range(leaves):
        at_leaf[crossings] = address = at_leaf[place]
        crossings += record(address, RAY, 0).crossed != 0
    for place in range(crossings):
        filter_triangle_hits(batch, record(at_leaf[place], RAY, 0))
    for place in range(crossings):
        drop_farther(record(at_leaf[place], RAY, 0))


@inlined
def _remove(queue: Numbers, length: int, ray: int) -> int:
    place = 0
    while queue[place] != ray:
        place += 1
    queue[place] = queue[length - 1]
    return length - 1
