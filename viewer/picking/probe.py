"""Tracing one ray with as little Python as can be."""

import math
import struct
import threading
from typing import Any, NoReturn

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from viewer.geometry.arrays import as_triple
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import ALL, BATCH, CROSSING, LISTED, RAY
from viewer.kernels.tracing import QUEUE_BYTES, trace
from viewer.picking.spot import Crossing

_BUFFER = np.dtype(
    [("distance", np.float64), ("crossing", CROSSING), ("ray", np.float64, 8), ("batch", BATCH)]
)
_QUESTION = struct.Struct("8d2q")
"""Origin, direction, least and greatest distance; and the batch's first fields, `goal` and `ends`."""
_ANSWER = struct.Struct("d2i3di")
"""A Crossing."""
_LISTED = struct.Struct("d2i3dif")
_RAY_OFFSET = LISTED.itemsize
_write, _read = _QUESTION.pack_into, _ANSWER.unpack_from


def make_room(batch: Any, in_flight: int, stack_size: int) -> NDArray[np.uint8]:
    """Give a BATCH record room for its rays in flight. Keep the result for as long as the batch."""
    rays = in_flight * RAY.itemsize
    room = aligned(rays + QUEUE_BYTES + 8 * in_flight * stack_size, np.uint8)
    start = address_of(room)
    batch[["in_flight", "rays", "queues", "stacks"]] = (
        in_flight,
        start,
        start + rays,
        start + rays + QUEUE_BYTES,
    )
    return room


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


class Probe(threading.local):
    """A batch of one ray. Each thread has its own."""

    def __init__(self, world: int, stack_size: int) -> None:
        self._buffer = buffer = np.zeros(1, _BUFFER)
        self.batch: NDArray[Any] = buffer["batch"]
        self._room = make_room(self.batch, 1, stack_size)
        ray = address_of(buffer["ray"])
        self.batch[["world", "count", "origin_axis_step", "direction_axis_step"]] = world, 1, 8, 8
        self.batch[["origins", "directions", "min_distances", "max_distances"]] = (
            ray,
            ray + 24,
            ray + 48,
            ray + 56,
        )
        self.batch[["distances", "crossings"]] = (
            address_of(buffer["distance"]),
            address_of(buffer["crossing"]),
        )
        self._places = buffer.view(np.uint8).data, address_of(self.batch)
        self._make_list(32)

    def trace(self, origin: Any, direction: Any, least: float, most: float, goal: int, ends: int) -> Crossing:
        """On a miss the distance is inf and the object -1."""
        memory, batch = self._places
        try:
            x, y, z = origin.tolist() if type(origin) is ndarray else origin
            dx, dy, dz = direction.tolist() if type(direction) is ndarray else direction
            _write(memory, _RAY_OFFSET, x, y, z, dx, dy, dz, least, most, goal, ends)
        except (TypeError, ValueError, OverflowError, struct.error):
            pass
        else:
            trace(batch)
            crossing = _read(memory)
            if crossing[0] == crossing[0]:  # NaN marks a ray that cannot be traced.
                return crossing
        refuse(origin, direction, least, most)

    def trace_all(self, origin: Any, direction: Any, least: float, most: float, ends: int) -> list[Any]:
        """Each Crossing with its slack at the end, nearest first."""
        self.trace(origin, direction, least, most, ALL, ends)
        found = self._found.item()
        if found > len(self._list):
            self._make_list(2 * found)
            return self.trace_all(origin, direction, least, most, ends)
        return sorted(_LISTED.iter_unpack(self._list[:found].tobytes()))

    def _make_list(self, capacity: int) -> None:
        self._list, self._found = np.empty(capacity, LISTED), self.batch["found"]
        self.batch[["listed", "capacity"]] = address_of(self._list), capacity
