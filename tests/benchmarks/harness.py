"""What every benchmark shares: timing side by side, measuring memory, and a row of the table."""

import ctypes
import gc
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

OURS = "pickview"


@dataclass
class Row:
    """One piece of work, with a figure for pickview and one for each peer."""

    work: str
    unit: str
    figures: dict[str, float]
    more_is_better: bool = False

    def __str__(self):
        ours = self.figures[OURS]
        peers = [
            f"{name} {digits(theirs)} ({digits(ours / theirs if self.more_is_better else theirs / ours, 2)}x)"
            for name, theirs in self.figures.items()
            if name != OURS
        ]
        return f"| {self.work} | {digits(ours)} {self.unit} | {', '.join(peers)} |"


def digits(value, count=3):
    return f"{float(f'{value:.{count}g}'):,.10g}"


def best_seconds(calls, repeats=5):
    """The best time of each named call. They take turns, so that a busy moment is shared."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(repeats):
        for name, call in calls.items():
            began = time.perf_counter()
            result = call()
            best[name] = min(best[name], time.perf_counter() - began)
            del result
        gc.collect()
    return best


def scaled(figures, factor):
    return {name: value * factor for name, value in figures.items()}


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def memory_of(call):
    """The resident bytes that a call adds at its peak, and while its result is kept. Linux only."""

    def resident(field):
        return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Or memory that was freed earlier would serve the call unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Restarts this process's own high-water mark.
    before = resident("VmRSS")
    result = call()
    added = resident("VmHWM") - before, resident("VmRSS") - before
    del result
    return added
