"""Tracing scattered rays in sorted order, so that a scene larger than the cache is read less often.

Rays and hits are copied into and out of that order. Tracing them where they lie misses the cache more.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.jit.first_run import FOR_SCATTERED_RAYS, is_compiling_apart
from viewer.kernels.memory import address_of
from viewer.picking.acceleration.accelerator import Accelerator

FEWEST_SORTED, MOST_SORTED = 1 << 15, 1 << 17
"""Rays that are sorted together. Fewer share too little of the scene; more need memory, and gain little."""
_FEWEST_TRIANGLES = 500_000
"""In distinct meshes. With fewer, the copying costs more than it saves."""

Trace: TypeAlias = Callable[[Sequence[Floats], Floats, NDArray[Any]], None]
"""Takes a run of rays as `Rays` gives it, in float64, and fills in their distances and HIT_RECORDs."""


def may_sort(accelerator: Accelerator, rays_a_core: int) -> bool:
    """On a new installation, rays go unsorted while another process compiles the kernel."""
    return (
        rays_a_core >= FEWEST_SORTED
        and accelerator.shapes.blases["count"].sum() >= _FEWEST_TRIANGLES
        and not is_compiling_apart(FOR_SCATTERED_RAYS)
    )


def sorting_order(accelerator: Accelerator, rays: Sequence[Floats]) -> Ints | None:
    """The rows in order, and each row's place. None if most rays follow a neighbour, as a camera's do."""
    from viewer.kernels.traverse.ray_order import CELL_BITS, sort_rays

    count = len(rays[0])
    order, room = np.empty((2, count), np.int64), np.empty(count + (1 << CELL_BITS), np.int32)
    origins, directions = ((address_of(each), each.strides[0], each.strides[1]) for each in rays[:2])
    jumps = sort_rays(accelerator.address, count, *origins, *directions, address_of(order), address_of(room))
    return order if 2 * jumps > count else None


def trace_in_order(
    trace: Trace, order: Ints, rays: Sequence[Floats], distances: Floats, crossings: NDArray[Any]
) -> None:
    rows, places = order
    # As plain bytes, and unchecked, records are copied at once and without the GIL.
    outputs = distances, crossings.view(f"V{crossings.itemsize}")
    found = np.empty_like(outputs[0]), np.empty_like(outputs[1])
    trace([each.take(rows, axis=0, mode="clip") if each.strides[0] else each for each in rays], *found)
    for source, target in zip(found, outputs, strict=True):
        source.take(places, out=target, mode="clip")
