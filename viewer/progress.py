"""Long work reports here, and learns here that it was cancelled."""

import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache


class Cancelled(BaseException):
    """Raised out of `report` by a listener. Not an Exception, so no reader takes it for a broken file."""


listener: ContextVar[Callable[[str, float | None], None] | None] = ContextVar("listener", default=None)
pause: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)
explains_waits = True
"""Off where a program reads the error stream."""


def report(stage: str, fraction: float | None = None) -> None:
    """Tell whoever waits on this thread what is being done, and how much of it, from 0 to 1."""
    if listen := listener.get():
        listen(stage, fraction)


def give_way() -> None:
    """For a step of a long loop in Python: a window's job waits here while a frame needs the interpreter."""
    if wait := pause.get():
        wait()


@cache
def explain_wait(reason: str) -> None:
    """Say once, on the error stream, why an answer is slow to come."""
    if explains_waits and sys.stderr:
        print("pickview:", reason, file=sys.stderr, flush=True)
