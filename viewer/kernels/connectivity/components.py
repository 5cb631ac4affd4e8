"""Connected components, by union-find with path halving (Tarjan and van Leeuwen 1984)."""

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.records import Int, Numbers


@compiled
def label_components(count: int, links: Numbers) -> Numbers:
    """For each of `count` nodes, the lowest one that `links` (k, 2) join it to."""
    parents = np.arange(count)
    for link in range(len(links)):
        join(parents, links[link, 0], links[link, 1])
    settle(parents)
    return parents


@inlined
def join(parents: Numbers, a: Int, b: Int) -> None:
    a, b = _root(parents, a), _root(parents, b)
    parents[max(a, b)] = min(a, b)


@inlined
def settle(parents: Numbers) -> None:
    """Point each node at its root. One pass does it, as a parent is never higher than its child."""
    for node in range(len(parents)):
        parents[node] = parents[parents[node]]


@inlined
def _root(parents: Numbers, node: Int) -> Int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
