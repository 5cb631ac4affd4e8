"""The graph in which each node has links to its nearest neighbours: rows (n, k), the nearest first."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.connectivity.components import join, settle
from viewer.kernels.geodesics.heap import MinHeap, heap_pop, heap_push
from viewer.kernels.records import Int, Numbers


@compiled
def without_long_links(places: Numbers, neighbours: Numbers, longest: float) -> Numbers:
    """A link leads back to its own node if it is `longest` times as long as the longest of its target."""
    reaches, kept = np.empty(len(places)), neighbours.copy()
    for node in range(len(places)):
        reaches[node] = _distance(places, node, neighbours[node, -1])
    for node in range(len(places)):
        for rank in range(neighbours.shape[1]):
            if _distance(places, node, neighbours[node, rank]) > longest * reaches[neighbours[node, rank]]:
                kept[node, rank] = node
    return kept


@compiled
def least_cosines(normals: Numbers, neighbours: Numbers) -> Numbers:
    """For each node, of the largest turn to a neighbour's normal, of either sign."""
    cosines = np.ones(len(normals), np.float32)
    for node in range(len(normals)):
        x, y, z = normals[node, 0], normals[node, 1], normals[node, 2]
        for rank in range(neighbours.shape[1]):
            other = neighbours[node, rank]
            cosine = abs(x * normals[other, 0] + y * normals[other, 1] + z * normals[other, 2])
            cosines[node] = min(cosines[node], cosine)
    return cosines


@compiled
def label_passable(neighbours: Numbers, passable: Numbers) -> Numbers:
    """For each node, the lowest one that links between passable nodes join it to, in either direction."""
    parents = np.arange(len(neighbours))
    for node in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            if passable[node] and passable[neighbours[node, rank]]:
                join(parents, node, neighbours[node, rank])
    settle(parents)
    return parents


@compiled
def incoming_links(neighbours: Numbers) -> tuple[Numbers, Numbers]:
    """The nodes that have a link to each node, end to end; and where each node's begin, and the last end."""
    starts = np.zeros(len(neighbours) + 1, np.int64)
    for target in neighbours.flat:
        starts[target] += 1
    for node in range(len(neighbours)):
        starts[node + 1] += starts[node]
    sources = np.empty(neighbours.size, np.int32)
    for node in range(len(neighbours)):
        for rank in range(neighbours.shape[1]):
            starts[neighbours[node, rank]] -= 1
            sources[starts[neighbours[node, rank]]] = node
    return sources, starts


@compiled
def search_route(
    places: Numbers,
    neighbours: Numbers,
    sources: Numbers,
    starts: Numbers,
    first: Int,
    last: Int,
    heap: MinHeap,
) -> Numbers:
    """A* (Hart, Nilsson and Raphael 1968), along links in either direction. `heap` has room for each twice.

    Returns the node that each was reached from on its way from `first`, or -1.
    """
    lengths, before = np.full(len(places), np.inf), np.full(len(places), -1, np.int32)
    is_settled, width = np.zeros(len(places), np.bool_), neighbours.shape[1]
    lengths[first], before[first] = 0.0, first
    heap_push(heap, 0.0, first)
    while heap.size[0] and not is_settled[last]:
        node = heap_pop(heap)[1]
        if is_settled[node]:
            continue
        is_settled[node] = True
        for link in range(width + starts[node + 1] - starts[node]):
            other = neighbours[node, link] if link < width else sources[starts[node] + link - width]
            length = lengths[node] + _distance(places, node, other)
            if length < lengths[other] and not is_settled[other]:
                lengths[other], before[other] = length, node
                heap_push(heap, length + _distance(places, other, last), other)
    return before


@inlined
def _distance(places: Numbers, a: Int, b: Int) -> float:
    x, y, z = places[a, 0] - places[b, 0], places[a, 1] - places[b, 1], places[a, 2] - places[b, 2]
    return math.sqrt(x * x + y * y + z * z)
