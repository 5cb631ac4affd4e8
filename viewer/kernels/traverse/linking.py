"""The traversal with its hit filter. They are two kernels, so that two cores can compile them."""

from collections.abc import Callable
from functools import cache, partial

from viewer.kernels.first_run import compile_for_integers
from viewer.kernels.numba_patches import machine_address
from viewer.kernels.traverse.hit_filter import filter_hits
from viewer.kernels.traverse.trace import trace


@cache
def batch_tracer() -> Callable[[int], None]:
    """Traces the RAY_BATCH at an address. It skips numba's choice by type, which shows in a single cast."""
    hit_filter = machine_address(filter_hits)
    return partial(compile_for_integers(trace), hit_filter)
