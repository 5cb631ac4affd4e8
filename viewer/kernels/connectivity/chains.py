"""Ordering linked edges into polylines. End 2e is the start of edge e, and 2e + 1 its finish."""

import numpy as np

from viewer.kernels.compiling import compiled


@compiled
def trace_chains(links: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The end by which each edge is entered, chain after chain, and the bounds of the chains.

    `links` gives for each end the end of another edge that it is joined to, or -1.
    """
    count = len(links) // 2
    entries, starts, done = (
        np.empty(count, np.int64),
        np.empty(count + 1, np.int64),
        np.zeros(count, np.bool_),
    )
    written = chains = 0
    for only_open in (True, False):
        for first in range(len(links)):
            if done[first // 2] or (only_open and links[first] >= 0):
                continue
            starts[chains], end = written, first
            chains += 1
            while end >= 0 and not done[end // 2]:
                done[end // 2], entries[written] = True, end
                written += 1
                end = links[end ^ 1]
    starts[chains] = written
    return entries, starts[: chains + 1].copy()
