"""Reading a batch's rays into the wavefront."""

import math

import numpy as np

from viewer.kernels.compiling import inlined
from viewer.kernels.control_flow import no_unrolling
from viewer.kernels.memory import load, pointer, prefetch, record, store
from viewer.kernels.records import Int
from viewer.kernels.simd.functions import bitmask, broadcast, lowest_bit, square_root
from viewer.kernels.traverse.packets import FREE_ROUNDS
from viewer.kernels.traverse.rays import BETWEEN_SURFACES, HIT_RECORD, RayBatch
from viewer.kernels.traverse.wavefront import (
    IN_FLIGHT,
    IN_TLAS,
    NO_HIT,
    PACKET,
    PACKET_SIZE,
    RAY_ROW,
    Wavefront,
    enqueue,
    magnitudes,
    packet_rays,
    vectors_of,
)

_HIT_BYTES = HIT_RECORD.itemsize
_SHORTEST, _LONGEST = 1e-60, 1e60
"""Between these, the square of a direction's length is in range."""


@inlined
def start_rays(batch: RayBatch, wave: Wavefront, count: Int, first_child: Int) -> None:
    """Read the rays from `first_row` on, note them as misses, and queue them to enter the scene."""
    _copy_rays(batch, wave, count)
    for first in range(0, count, PACKET_SIZE):
        size = magnitudes(vectors_of(wave.direction, first, packet_rays()))
        finite = magnitudes(vectors_of(wave.origin, first, packet_rays())) < np.inf
        in_order = load(wave.t_min, first, 8) <= load(wave.t_max, first, 8)
        active = (1 << min(count - first, PACKET_SIZE)) - 1
        unusual = active & ~bitmask(finite & in_order & (size > _SHORTEST) & (size < _LONGEST))
        while unusual:
            lane, unusual = lowest_bit(unusual), unusual & unusual - 1
            if not _mend(batch, wave, first + lane):
                active ^= 1 << lane
        x, y, z = vectors_of(wave.direction, first, packet_rays())
        length = square_root(x * x + y * y + z * z)
        store(wave.length, first, length)
        if batch.ends == BETWEEN_SURFACES:
            store(wave.t_max, first, length)
        store(wave.best, first, broadcast(NO_HIT, 8))
        packet = first | PACKET | IN_TLAS
        wave.child[packet], wave.last_round[first] = first_child, FREE_ROUNDS
        enqueue(wave.at_object, packet | active << 16)


@inlined
def _copy_rays(batch: RayBatch, wave: Wavefront, count: Int) -> None:
    origin_step, direction_step = batch.origin_step, batch.direction_step
    origin_axis_step, direction_axis_step = batch.origin_axis_step, batch.direction_axis_step
    first_row = wave.first_row
    origin, direction = batch.origins + first_row * origin_step, batch.directions + first_row * direction_step
    for ray in range(count):
        no_unrolling()
        for axis in range(3):
            at = axis * RAY_ROW + ray
            wave.origin[at] = pointer(origin + axis * origin_axis_step, np.float64)[0]
            wave.direction[at] = pointer(direction + axis * direction_axis_step, np.float64)[0]
        origin, direction = origin + origin_step, direction + direction_step
    min_distances, min_step = batch.min_distances, batch.min_step
    max_distances, max_step = batch.max_distances, batch.max_step
    distances, crossings = pointer(batch.distances, np.float64), batch.crossings
    for ray in range(count):
        no_unrolling()
        row = first_row + ray
        wave.t_min[ray] = pointer(min_distances + row * min_step, np.float64)[0]
        wave.t_max[ray] = pointer(max_distances + row * max_step, np.float64)[0]
        distances[row], record(crossings, HIT_RECORD, row).object_id = np.inf, -1
        prefetch(crossings + (row + IN_FLIGHT) * _HIT_BYTES)
        prefetch(origin + ray * origin_step)
        prefetch(direction + ray * direction_step)


@inlined
def _mend(batch: RayBatch, wave: Wavefront, ray: Int) -> bool:
    """Returns whether an unusual ray can hit anything. If it is no ray, its distance becomes NaN."""
    t_min, t_max, size = wave.t_min[ray], wave.t_max[ray], 0.0
    is_ray = not (math.isnan(t_min) | math.isnan(t_max))
    for at in range(ray, 3 * RAY_ROW, RAY_ROW):
        is_ray &= math.isfinite(wave.origin[at]) & math.isfinite(wave.direction[at])
        size = max(size, abs(wave.direction[at]))
    if not (is_ray and (size > 0 or batch.ends == BETWEEN_SURFACES)):
        pointer(batch.distances, np.float64)[wave.first_row + ray] = np.nan
        batch.bad_rays += 1
        return False
    # Normalising would turn the direction slightly. A power of two does not.
    while not _SHORTEST < size < _LONGEST and batch.ends != BETWEEN_SURFACES:
        factor = 2.0**100 if size < 1 else 2.0**-100
        size *= factor
        for at in range(ray, 3 * RAY_ROW, RAY_ROW):
            wave.direction[at] *= factor
    return size > 0 and t_min <= t_max
