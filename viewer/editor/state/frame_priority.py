"""Gives frames the interpreter ahead of jobs.

NumPy lets go of the GIL hundreds of times in a frame. Beside a job that runs Python, each is a wait to get it
back, and the frame takes ten times as long: the convoy effect. A job that calls NumPy in a loop is worse. It
lets go and takes the GIL again before another thread has woken, so Python never makes it switch.
"""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter, sleep

_SWITCH_SECONDS = 0.0005
"""In place of Python's 5 ms, for the jobs that cannot pause, as the compiler's."""
_TURN_SECONDS = 0.02
"""A job runs this long between pauses, so that it ends even while frames follow each other."""
_LONGEST_PAUSE = 0.1
"""The frame may be waiting for a lock that the job holds. So from then on, frame and jobs take turns."""
_HANDOVER_EVERY, _HANDOVER_SECONDS = 0.004, 0.0001
"""Between frames a job sleeps just long enough for the window's thread to wake, and to take in input."""


class FramePriority:
    def __init__(self) -> None:
        self._frame: tuple[float, threading.Event] | None = None
        """When the one that is being drawn began, and its end."""

    @contextmanager
    def frame(self) -> Iterator[None]:
        usual, end = sys.getswitchinterval(), threading.Event()
        sys.setswitchinterval(min(usual, _SWITCH_SECONDS))
        self._frame = perf_counter(), end
        try:
            yield
        finally:
            self._frame = None
            end.set()
            sys.setswitchinterval(usual)

    def new_pause(self) -> Callable[[], None]:
        """One job's `progress.pause`."""
        turn_ends, next_handover = perf_counter() + _TURN_SECONDS, 0.0

        def pause() -> None:
            nonlocal turn_ends, next_handover
            now = perf_counter()
            if (frame := self._frame) and now > turn_ends:
                began, end = frame
                end.wait(_until_next_turn(now - began))
                turn_ends = perf_counter() + _TURN_SECONDS
            elif now > next_handover:
                sleep(_HANDOVER_SECONDS)
                next_handover = perf_counter() + _HANDOVER_EVERY

        return pause


def _until_next_turn(frame_age: float) -> float:
    """All jobs take their turns at the same time, so that none runs in the frame's."""
    left = _LONGEST_PAUSE - frame_age
    return left if left > 0 else left % (2 * _TURN_SECONDS)
