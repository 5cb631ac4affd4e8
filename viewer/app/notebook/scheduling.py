"""When the widgets of a kernel are stepped: by its event loop between cells, and by `step` within one."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from viewer.app.notebook.kernel_messages import shell_filter

_POLL_SECONDS = 0.004
_RETRY_SECONDS = 0.05

stepping = threading.RLock()
"""ImGui has one current context for the whole process, so widgets take turns."""


class Scheduler:
    """`step` runs on the event loop when woken, and again after the seconds that it returns."""

    def __init__(self, step: Callable[[], float]) -> None:
        self._step: Callable[[], float] | None = step
        self._woken = threading.Event()
        self._is_queued = False
        self._timer: asyncio.TimerHandle | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        with suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()

    def wake(self) -> None:
        """From any thread."""
        self._woken.set()
        if self._loop and not self._is_queued and not self._loop.is_closed():
            self._is_queued = True
            self._loop.call_soon_threadsafe(self._run)

    def wait(self, seconds: Callable[[], float]) -> None:
        """Take in the kernel's messages until woken, or for so many seconds."""
        self._woken.clear()
        deadline = time.monotonic() + seconds()
        while True:
            if messages := shell_filter():
                messages.poll()
            left = deadline - time.monotonic()
            if left <= 0 or self._woken.wait(min(left, _POLL_SECONDS)):
                return

    def stop(self) -> None:
        self._step = None

    def _run(self) -> None:
        assert self._loop
        self._is_queued, delay = False, _RETRY_SECONDS
        if self._timer:
            self._timer.cancel()
        if self._step is None:
            return
        # A thread that holds the lock may be waiting for messages that only this loop can read.
        if stepping.acquire(blocking=False):
            try:
                delay = self._step()
            finally:
                stepping.release()
        self._timer = self._loop.call_later(delay, self._run)
