"""Tracing many rays, in chunks, on all cores."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer import progress
from viewer.geometry.arrays import Floats, as_vectors
from viewer.kernels.memory import address_of
from viewer.kernels.records import struct_of
from viewer.kernels.traverse.linking import tracer_of
from viewer.kernels.traverse.rays import DRAWN, HIT_RECORD, RAY_BATCH
from viewer.kernels.workers import core_count, share
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.hits.batch import RawHits
from viewer.picking.rays.camera_rays import Footprint
from viewer.picking.rays.single import refuse
from viewer.picking.rays.sorting import MOST_SORTED, may_sort, sorting_order, trace_in_order

_write = struct_of(
    RAY_BATCH,
    *("goal", "ends", "pixel_width", "pixel_growth", "tlas", "count"),
    *("origins", "origin_step", "origin_axis_step", "directions", "direction_step", "direction_axis_step"),
    *("min_distances", "min_step", "max_distances", "max_step", "distances", "crossings"),
).pack_into

_SMALLEST_CHUNK, _LARGEST_CHUNK = 1 << 11, 1 << 14
"""Rays that a thread takes at a time. Small chunks share evenly, and large ones spare Python's calls."""
_SAMPLE = 256
_MANY = 4096
"""A smaller batch is not worth the wait for a single-level BVH, with its own kernels."""

Rays: TypeAlias = Callable[[slice], tuple[Floats, Floats, Floats, Floats]]
"""Gives origins, directions, and least and greatest distances for a run of rays. One may stand for all."""


def given_rays(
    origins: ArrayLike,
    directions: ArrayLike,
    min_distance: ArrayLike,
    max_distance: ArrayLike,
    names: tuple[str, str],
) -> tuple[Rays, tuple[int, ...]]:
    """A caller's arrays as Rays, and the shape that they broadcast to."""
    vectors = as_vectors(origins, names[0]), as_vectors(directions, names[1])
    try:
        shape = np.broadcast_shapes(*(each.shape[:-1] for each in vectors)) or (1,)
    except ValueError:
        shapes = f"{vectors[0].shape} and {vectors[1].shape}"
        raise ValueError(f"{names[0]} and {names[1]} must be equally many, not of shapes {shapes}") from None
    columns: list[Floats] = [np.broadcast_to(each, (*shape, 3)).reshape(-1, 3) for each in vectors]
    for name, limit in (("min_distance", min_distance), ("max_distance", max_distance)):
        try:
            columns.append(np.broadcast_to(np.asarray(limit, np.float64), shape).reshape(-1))
        except (TypeError, ValueError):
            raise ValueError(f"{name} must be a number, or one number for each ray") from None
    return lambda run: (columns[0][run], columns[1][run], columns[2][run], columns[3][run]), shape


def _runs(count: int, are_sorted: bool) -> list[slice]:
    """The chunks of a batch, in the order to trace them."""
    cores = core_count()
    if are_sorted:  # These are long, so each core gets equally many.
        chunk = math.ceil(count / (cores * math.ceil(count / (cores * MOST_SORTED))))
    else:
        chunk = min(max(count // (8 * cores), _SMALLEST_CHUNK), _LARGEST_CHUNK)
    # Cores that write side by side would each clear the same new page of memory.
    starts = sorted(range(0, count, chunk), key=lambda start: start * cores % count)
    runs = [slice(start, min(start + chunk, count)) for start in starts]
    if chunk < _LARGEST_CHUNK:
        return runs
    # A few rays on each core soon show whether a single-level BVH would pay.
    samples = [slice(run.start, min(run.start + _SMALLEST_CHUNK, run.stop)) for run in runs[:cores]]
    rests = [slice(sample.stop, run.stop) for sample, run in zip(samples, runs, strict=False)]
    return [run for run in samples + rests + runs[cores:] if run.start < run.stop]


def _columns(rays: Rays, run: slice) -> list[Floats]:
    return [np.asarray(each, np.float64) for each in rays(run)]


def _sorting_pays(accelerator: Accelerator, rays: Rays, count: int) -> bool:
    """Judged by a few rays from the middle."""
    if not may_sort(accelerator, count // core_count()):
        return False
    return sorting_order(accelerator, _columns(rays, slice(count // 2, count // 2 + _SAMPLE))) is not None


def trace_many(
    accelerator: Accelerator,
    rays: Rays,
    shape: tuple[int, ...],
    goal: int,
    ends: int,
    names: tuple[str, str],
    footprint: Footprint = (0.0, 0.0),
) -> RawHits:
    count = math.prod(shape)
    distances, crossings = np.empty(count), np.empty(count, HIT_RECORD)
    are_sorted = goal != DRAWN and _sorting_pays(accelerator, rays, count)
    runs = _runs(count, are_sorted)
    bad_chunks = []

    def work(numbers: Iterator[int]) -> None:
        batch, traced = np.zeros(1, RAY_BATCH), None
        fields = batch.view(np.uint8).data

        def trace(tlas: int, inputs: Sequence[Floats], *outputs: NDArray[Any]) -> None:
            layout = [value for each in inputs for value in (address_of(each), *each.strides)]
            _write(
                fields, 0, goal, ends, *footprint, tlas, len(outputs[0]), *layout, *map(address_of, outputs)
            )
            tracer_of(address_of(batch))()

        for number in numbers:
            to_come = count - count * number // len(runs)
            quickest = accelerator.heuristic.quickest(accelerator, to_come) if count >= _MANY else accelerator
            if quickest is not traced:  # Each has stacks of its own size, for this thread alone.
                traced, batch["wavefront"] = quickest, address_of(quickest.tracer.wavefront)
            run = runs[number]
            inputs = _columns(rays, run)
            if are_sorted and (order := sorting_order(accelerator, inputs)) is not None:
                trace_in_order(partial(trace, traced.address), order, inputs, distances[run], crossings[run])
            else:
                trace(traced.address, inputs, distances[run], crossings[run])
            if batch["bad_rays"][0]:
                bad_chunks.append(number)

    share(len(runs), work, lambda done: progress.report("Casting rays", done) if done else None)
    if bad_chunks:
        row = int(np.isnan(distances).argmax())
        place = "".join(f"[{index}]" for index in np.unravel_index(row, shape))
        origin, direction, least, most = [each[0].tolist() for each in rays(slice(row, row + 1))]
        refuse(origin, direction, least, most, [name + place for name in names])
    return RawHits(distances, crossings)
