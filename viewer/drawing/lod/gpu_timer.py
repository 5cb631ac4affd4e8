"""How long a graphics card takes over some commands, which return long before it has run them."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter, thread_time

import moderngl


class GpuTimer:
    """One timer query. Reading it waits for the commands that it covers, so it is also their fence."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._query = ctx.query(time=True)
        self._cpu_seconds = 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = thread_time()
        with self._query:
            yield
        self._cpu_seconds = thread_time() - began

    def wait(self) -> float:
        """The seconds of the last `timing`: the card's or the processor's, whichever sets the pace."""
        began = perf_counter()
        gpu_seconds = self._query.elapsed * 1e-9
        # Some drivers wait, and then report no time.
        return max(gpu_seconds or perf_counter() - began, self._cpu_seconds)
