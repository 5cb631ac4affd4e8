"""What happens while a kernel is not in the cache: the wait is explained, and shared between the cores.

numba compiles one function at a time in a process. So other processes compile what will be wanted next, and
a lock on each kernel's cache files keeps two of them from doing the same work.
"""

import atexit
import gc
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from viewer import progress
from viewer.child_python import start_python
from viewer.kernels.workers import core_count

AFTER_THE_BUILD = ("viewer.kernels.traverse.trace:trace",)
"""What follows the first BVH build, the likelier first. They take integers alone, so need no real call."""
_BUILD_KERNELS = "viewer.kernels.bvh."
_LONGEST_WAIT = 30
"""Seconds. A process that holds a lock for longer is taken to be stopped."""
_REASON = (
    "compiling for this machine. Each part takes a few seconds when it is first used, once;"
    " `pickview compile` does them all."
)


@contextmanager
def turn_to_compile(module: str, lock_file: Path) -> Iterator[None]:
    """Waits for any other process that is compiling this kernel, so look in the cache again within."""
    from filelock import FileLock

    progress.explain_wait(_REASON)
    if module.startswith(_BUILD_KERNELS):
        _compile_ahead()
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Without the lock, work is at worst done twice.
            stack.enter_context(FileLock(lock_file, timeout=_LONGEST_WAIT))
        if gc.isenabled():  # Searching the compiler's objects for cycles takes a tenth of its time.
            gc.disable()
            stack.callback(gc.enable)
        yield


@cache
def _compile_ahead() -> None:
    if core_count() == 1 or getattr(sys, "frozen", False) or not sys.executable:
        return
    for rank, name in enumerate(AFTER_THE_BUILD):
        with suppress(OSError):
            child = start_python("-m", __name__, name, str(rank))
            # numba renames a finished file into place, so the cache is whole whenever this strikes.
            atexit.register(child.wait)
            atexit.register(child.kill)


def compile_for_integers(kernel: Any) -> None:
    from numba import int64

    kernel.compile((int64,) * len(inspect.signature(kernel.py_func).parameters))


def _serve(name: str, rank: int) -> None:
    if rank and hasattr(os, "nice"):
        os.nice(10)  # It may never be wanted, so it takes only a core that is idle.
    compile_for_integers(resolve_name(name))
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
