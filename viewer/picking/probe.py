"""Tracing one ray with as little Python as can be."""

import math
import struct
import threading
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import as_triple
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import ALL, BATCH, CROSSING, RAY
from viewer.kernels.tracing import QUEUE_BYTES, trace

_BUFFER = np.dtype(
    [("distance", np.float64), ("crossing", CROSSING), ("ray", np.float64, 8), ("batch", BATCH)]
)
_QUESTION = struct.Struct("8d2q")
"""Origin, direction, least and greatest distance; and the batch's first fields, `goal` and `ends`."""
_ANSWER = struct.Struct("4d2i4xi")
"""Distance, three weights, object, triangle and side."""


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
        self._own_output = address_of(buffer["distance"]), address_of(buffer["crossing"]), 1
        self.batch[["distances", "crossings", "capacity"]] = self._own_output
        memory = buffer.view(np.uint8).data
        self._calls = (
            partial(_QUESTION.pack_into, memory, ray - address_of(buffer)),
            partial(trace, address_of(self.batch)),
            partial(_ANSWER.unpack_from, memory),
        )

    def trace(self, origin: Any, direction: Any, least: float, most: float, goal: int, ends: int) -> Any:
        """The crossing's distance (inf on a miss), three weights, object, triangle and side."""
        ask, run, read = self._calls
        try:
            x, y, z = origin.tolist() if type(origin) is np.ndarray else origin
            dx, dy, dz = direction.tolist() if type(direction) is np.ndarray else direction
            ask(x, y, z, dx, dy, dz, least, most, goal, ends)
        except (TypeError, ValueError, struct.error):
            pass
        else:
            run()
            answer = read()
            if answer[0] == answer[0]:  # NaN marks a ray that cannot be traced.
                return answer
        refuse(origin, direction, least, most)

    def trace_all(self, origin: Any, direction: Any, least: float, most: float, ends: int) -> list[Any]:
        """Every crossing as (distance, object, triangle, weights, slack, side), in no order."""
        capacity = 32
        while True:
            distances, crossings = np.empty(capacity), np.empty(capacity, CROSSING)
            self.batch[["distances", "crossings", "capacity"]] = (
                address_of(distances),
                address_of(crossings),
                capacity,
            )
            try:
                self._buffer["distance"] = 0
                self.trace(origin, direction, least, most, ALL, ends)
            finally:
                self.batch[["distances", "crossings", "capacity"]] = self._own_output
            if math.isnan(distances[0]):
                refuse(origin, direction, least, most)
            found = int(self.batch["found"][0])
            if found <= capacity:
                columns = (
                    crossings[name][:found].tolist()
                    for name in ("object_id", "triangle", "weights", "slack", "front")
                )
                return list(zip(distances[:found].tolist(), *columns, strict=True))
            capacity = found
