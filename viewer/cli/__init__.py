"""The command line: arguments in, JSON out. Each command's module is imported only when it runs."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from viewer import progress
from viewer.cli.arguments import parse
from viewer.termination import unwinding_on_termination

INTERRUPTED, PIPE_CLOSED = 130, 141
"""The statuses that a shell gives for these two signals."""
_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # The process is ours. Searching the libraries' objects for cycles costs a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        # NumPy's threads would spin for 30 ms at its import and after each product, on cores that we need.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # As under pythonw, or when the caller has closed it.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    progress.explains_waits = sys.stderr.isatty()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            command, args = parse(sys.argv[1:] if argv is None else list(argv))
            with unwinding_on_termination():
                return import_module(f"viewer.cli.commands.{command}").run(args) or 0
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _PIPE_ERRORS and error.filename is None:
            # Python flushes once more on leaving, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return PIPE_CLOSED
        if os.environ.get("PICKVIEW_TRACEBACK"):
            raise
        from viewer.cli.terminal import printable

        print("pickview:", *map(printable, _explained(error).splitlines()), file=sys.stderr)
        return 1


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, ValueError | OSError) or type(error).__module__.startswith("viewer."):
        return str(error)
    return f"unexpected {type(error).__name__}: {error} (PICKVIEW_TRACEBACK=1 shows where)"
