"""Leaving no temporary file behind when the process is told to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

drafts: set[Path] = set()
"""The files that any thread is writing, and would rename when done."""


class _Terminated(BaseException):
    pass


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Within the block SIGTERM unwinds the stack, as Ctrl+C does, and then ends the process as usual.

    A program's own handler is left alone. Only the main thread can set one.
    """
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in _SIGNALS if is_main and signal.getsignal(number) == signal.SIG_DFL]
    received = []

    def unwind(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # A second one is obeyed at once.
        received.append(number)
        raise _Terminated

    try:
        for number in taken:
            signal.signal(number, unwind)
        yield
    finally:
        for number in taken:
            if signal.getsignal(number) is unwind:
                signal.signal(number, signal.SIG_DFL)
        if received:
            for draft in list(drafts):
                with suppress(OSError):
                    draft.unlink()
            signal.raise_signal(received[0])
