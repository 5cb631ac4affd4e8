"""Spreading kernel calls over the cores.

The threads last for one piece of work, so none is missing after a fork.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share(
    count: int, work: Callable[[Iterator[int]], object], report: Callable[[float], object] = lambda _: None
) -> None:
    """Call `work` once on each core, with iterators that between them give each number below `count` once.

    The calling thread takes part, and reports the fraction done. If `report` raises, all work stops.
    """
    numbers = iter(range(count))

    def reported() -> Iterator[int]:
        for number in numbers:
            report(number / count)
            yield number

    helpers = min(core_count(), count) - 1 if count > 1 else 0
    with ExitStack() as stack:
        futures = []
        if helpers:
            pool = stack.enter_context(ThreadPoolExecutor(helpers))
            stack.callback(list, numbers)  # After an exception, leave the helpers nothing to start.
            futures = [pool.submit(work, numbers) for _ in range(helpers)]
        work(reported())
    for future in futures:
        future.result()
