"""What happens while a kernel is not in the cache: the wait is explained, and shared between the cores.

numba compiles one function at a time in a process. So other processes compile what will be wanted next, and
a lock on each kernel's cache files keeps two of them from doing the same work.
"""

import atexit
import gc
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from subprocess import Popen

from viewer import progress
from viewer.child_python import start_python
from viewer.kernels.workers import core_count

AFTER_THE_BUILD = ("viewer.kernels.traverse.trace:trace", "viewer.kernels.traverse.hit_filter:filter_hits")
"""What follows the first BVH build, the slower first. They are standalone, so need no real call."""
FOR_MANY_RAYS = tuple(
    f"viewer.kernels.{module}:{name}"
    for module, names in (
        ("bvh.sah_build", ("gather_boxes", "split_branches", "find_costs", "write_nodes")),
        ("tlas.single_level", ("list_leaves", "fill_leaves", "box_leaves", "orient_leaves")),
    )
    for name in names
)
"""Those that build a single-level BVH. Rays are answered without them too."""
FOR_SCATTERED_RAYS = ("viewer.kernels.traverse.ray_order:sort_rays",)
"""Likewise."""
_BUILD_KERNELS = ("viewer.kernels.bvh.subtrees", "viewer.kernels.bvh.partition")
_LONGEST_WAIT = 30
"""Seconds. A process that holds a lock for longer is taken to be stopped."""
_REASON = (
    "compiling for this machine. Each part takes a few seconds when it is first used, once;"
    " `pickview compile` does them all."
)


@contextmanager
def turn_to_compile(module: str, lock_file: Path | None) -> Iterator[None]:
    """Waits for any other process that is compiling this kernel, so look in the cache again within."""
    from filelock import FileLock

    progress.explain_wait(_REASON)
    if module in _BUILD_KERNELS:
        for name in AFTER_THE_BUILD[: core_count() - 1]:
            _start_compiling(name)
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # Without the lock, work is at worst done twice.
            if lock_file:
                stack.enter_context(FileLock(lock_file, timeout=_LONGEST_WAIT))
        if gc.isenabled():  # Searching the compiler's objects for cycles takes a tenth of its time.
            gc.disable()
            stack.callback(gc.enable)
        yield


def is_compiling_apart(names: tuple[str, ...]) -> bool:
    """Have another process compile these kernels, unless that is done. Returns whether it is at work."""
    if core_count() == 1 or not any(resolve_name(name).awaits_compiling for name in names):
        return False
    child = _start_compiling(*names)
    return child is not None and child.poll() is None


@cache
def _start_compiling(*names: str) -> "Popen[bytes] | None":
    if getattr(sys, "frozen", False) or not sys.executable:
        return None
    try:
        child = start_python("-m", __name__, *names)
    except OSError:
        return None
    # A finished file is renamed into place, so the cache is whole whenever this strikes.
    atexit.register(child.wait)
    atexit.register(child.kill)
    return child


def compile_now(names: Iterable[str]) -> None:
    for name in names:
        resolve_name(name).address()


if __name__ == "__main__":
    gc.disable()
    compile_now(sys.argv[1:])
    os._exit(0)
