"""Long work reports here, and learns here that it was cancelled."""

from collections.abc import Callable
from contextvars import ContextVar


class Cancelled(BaseException):
    """Raised out of `report` by a listener. Not an Exception, so no reader takes it for a broken file."""


listener: ContextVar[Callable[[str, float | None], None] | None] = ContextVar("listener", default=None)


def report(stage: str, fraction: float | None = None) -> None:
    """Tell whoever waits on this thread what is being done, and how much of it, from 0 to 1."""
    if listen := listener.get():
        listen(stage, fraction)
