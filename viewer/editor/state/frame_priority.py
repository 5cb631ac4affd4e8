"""Gives frames the interpreter ahead of jobs.

NumPy lets go of the GIL hundreds of times in a frame. Beside a job that runs Python, each is a wait to get it
back, and the frame takes ten times as long: the convoy effect.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

_SWITCH_SECONDS = 0.0005
"""In place of Python's 5 ms, for the jobs that cannot pause, as the compiler's."""
_TURN_SECONDS = 0.02
"""A job runs this long between pauses, so that it ends even while frames follow each other."""
_LONGEST_PAUSE = 0.1
"""The frame may be waiting for a lock that the job holds."""


class FramePriority:
    def __init__(self) -> None:
        self._frame_end: threading.Event | None = None

    @contextmanager
    def frame(self) -> Iterator[None]:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(min(usual, _SWITCH_SECONDS))
        end = self._frame_end = threading.Event()
        try:
            yield
        finally:
            self._frame_end = None
            end.set()
            sys.setswitchinterval(usual)

    def new_pause(self) -> Callable[[], None]:
        """One job's `progress.pause`. It waits once in a frame at most."""
        turn_ends = perf_counter() + _TURN_SECONDS
        awaited: threading.Event | None = None

        def pause() -> None:
            nonlocal turn_ends, awaited
            if (end := self._frame_end) and end is not awaited and perf_counter() > turn_ends:
                end.wait(_LONGEST_PAUSE)
                turn_ends, awaited = perf_counter() + _TURN_SECONDS, end

        return pause
