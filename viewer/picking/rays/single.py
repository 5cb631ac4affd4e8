"""Tracing one ray with as little Python as can be."""

import math
import struct
import threading
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, NoReturn

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats, as_triple
from viewer.kernels.memory import address_of
from viewer.kernels.records import dtype_of, offset_of, struct_of
from viewer.kernels.traverse.linking import tracer_of
from viewer.kernels.traverse.rays import ALL, LISTED_HIT, ListedHit, RayBatch
from viewer.kernels.traverse.wavefront import allocate_wavefront
from viewer.picking.hits.surface_points import RawHit


class _Buffer:
    """The answer comes first: writing the question zeroes it, and leaves the batch's later fields alone."""

    answer: ListedHit
    origin: Annotated[Floats, np.float64, 3]
    direction: Annotated[Floats, np.float64, 3]
    t_min: float
    t_max: float
    batch: RayBatch


_BUFFER = dtype_of(_Buffer)
_RAW_HIT = ("distance", "crossing.object_id", "crossing.triangle", "crossing.weights", "crossing.front")
_LISTED = struct_of(LISTED_HIT, *_RAW_HIT, "crossing.error_bound")
_read = struct_of(_BUFFER, *(f"answer.{field}" for field in _RAW_HIT)).unpack_from
_SETTINGS = ("batch.goal", "batch.ends", "batch.pixel_width", "batch.pixel_growth")
_write = struct_of(_BUFFER, "origin", "direction", "t_min", "t_max", *_SETTINGS).pack_into


def refuse(origin: Any, direction: Any, min_distance: Any, max_distance: Any, names: Any = None) -> NoReturn:
    """Say what is wrong with a ray that could not be traced."""
    origin_name, direction_name = names or ("origin", "direction")
    as_triple(origin, origin_name)
    if not any(as_triple(direction, direction_name)):
        raise ValueError(f"{direction_name} must not be zero")
    for name, value in (("min_distance", min_distance), ("max_distance", max_distance)):
        if not hasattr(value, "__float__") or np.ndim(value) or math.isnan(value):
            raise ValueError(f"{name} must be a number, not {value!r}")
    raise ValueError(f"{origin_name} and {direction_name} must each be three numbers")


class SingleRayTracer(threading.local):
    """A batch of one ray. Each thread has its own."""

    def __init__(self, tlas: int, stack_size: int) -> None:
        self._buffer = buffer = np.zeros(1, _BUFFER)
        self.batch: NDArray[Any] = buffer["batch"]
        self.wavefront = allocate_wavefront(stack_size)
        self.batch["wavefront"] = address_of(self.wavefront)
        self.batch[["tlas", "count", "origin_axis_step", "direction_axis_step"]] = tlas, 1, 8, 8
        places = {
            "origins": "origin",
            "directions": "direction",
            "min_distances": "t_min",
            "max_distances": "t_max",
            "distances": "answer.distance",
            "crossings": "answer.crossing",
        }
        for field, path in places.items():
            self.batch[field] = address_of(buffer) + offset_of(_BUFFER, path)
        self._memory = buffer.view(np.uint8).data
        self._make_list(32)

    def trace(
        self,
        origin: Any,
        direction: Any,
        t_min: float,
        t_max: float,
        goal: int,
        ends: int,
        footprint: tuple[float, float] = (0.0, 0.0),
    ) -> RawHit:
        """On a miss the distance is inf and the object -1. The `footprint` is a pixel's, for DRAWN."""
        memory, (width, growth) = self._memory, footprint
        try:
            x, y, z = origin.tolist() if type(origin) is ndarray else origin
            dx, dy, dz = direction.tolist() if type(direction) is ndarray else direction
            _write(memory, 0, x, y, z, dx, dy, dz, t_min, t_max, goal, ends, width, growth)
        except (TypeError, ValueError, OverflowError, struct.error):
            pass
        else:
            self._trace()
            crossing = _read(memory)
            if crossing[0] == crossing[0]:  # NaN marks a ray that cannot be traced.
                return crossing
        refuse(origin, direction, t_min, t_max)

    def trace_all(self, origin: Any, direction: Any, t_min: float, t_max: float, ends: int) -> list[Any]:
        """Each RawHit with its error bound at the end, nearest first."""
        self.trace(origin, direction, t_min, t_max, ALL, ends)
        found = self._found.item()
        if found > len(self._list):
            self._make_list(2 * found)
            return self.trace_all(origin, direction, t_min, t_max, ends)
        return sorted(_LISTED.iter_unpack(self._list[:found].tobytes()))

    @cached_property
    def _trace(self) -> Callable[[], None]:
        return tracer_of(address_of(self.batch))

    def _make_list(self, capacity: int) -> None:
        self._list, self._found = np.empty(capacity, LISTED_HIT), self.batch["found"]
        self.batch[["listed", "capacity"]] = address_of(self._list), capacity
