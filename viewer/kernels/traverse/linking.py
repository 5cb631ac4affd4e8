"""The traversal with its hit filter. They are two kernels, so that two cores can compile them."""

from collections.abc import Callable

from viewer.kernels.traverse.hit_filter import filter_hits
from viewer.kernels.traverse.trace import trace


def tracer_of(batch_address: int) -> Callable[[], None]:
    """What traces the RAY_BATCH at an address, each time that it is called."""
    hit_filter = filter_hits.address()
    return trace.bound(hit_filter, batch_address)
