"""T-junctions: one side of a seam has vertices that the other lacks, so it is open but has no width."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_WIDEST = 1e-3
"""Of the shorter edge. A sliver that is wider than this is a hole, however small the edge."""
_BEARING = np.array([0.31, 0.53, 0.79])
"""Nearly a unit vector, along no likely edge."""


def crack_fillers(vertices: Floats, open_edges: Ints, tolerance: float) -> Ints:
    """Triangles (k, 3) with no area that close the cracks among open edges (b, 2).

    Two edges that leave a vertex in the same direction are zipped into the edge between their far ends
    (Borodin, Novotni and Klein 2002, "Progressive Gap Closing for Mesh Repairing").
    """
    edges, fillers = open_edges, [np.empty((0, 3), np.int32)]
    while len(edges):
        first, second, hubs, near, far = _overlapping(vertices, edges, tolerance)
        if not len(hubs):
            break
        fillers.append(np.column_stack([hubs, near, far]))
        rest = np.delete(edges, np.concatenate([first, second]), axis=0)
        edges = _unpaired(np.concatenate([rest, np.column_stack([near, far])]))
    return np.concatenate(fillers)


def _overlapping(vertices: Floats, edges: Ints, tolerance: float) -> tuple[Ints, ...]:
    """Pairs of edges that share no edge with another pair, their common vertex, and their other ends."""
    spans = vertices.take(edges[:, 1], axis=0).astype(np.float64) - vertices.take(edges[:, 0], axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->i", spans, spans))
    # End 2e + k is vertex k of edge e. Sorted by vertex and bearing, those that overlap are neighbours.
    starts, bearings = edges.ravel(), np.einsum("ij,j->i", spans, _BEARING) / lengths
    keys = (4.0 * edges + bearings[:, None] * (1, -1)).ravel()
    order = np.argsort(keys)
    close = np.flatnonzero(np.diff(keys[order]) <= 2 * _WIDEST)
    a, b = order[close], order[close + 1]
    first, second = a // 2, b // 2
    shorter, longer = np.sort([lengths[first], lengths[second]], axis=0)
    widths = np.linalg.norm(np.cross(spans[first], spans[second]), axis=1) / longer
    overlap = (np.einsum("ij,ij->i", spans[first], spans[second]) > 0) == (a % 2 == b % 2)
    overlap &= widths <= np.minimum(tolerance, _WIDEST * shorter)
    a, b, first, second = a[overlap], b[overlap], first[overlap], second[overlap]
    numbers = np.arange(len(a))
    claims = np.full(len(edges), len(a))
    np.minimum.at(claims, np.concatenate([first, second]), np.tile(numbers, 2))
    free = (claims[first] == numbers) & (claims[second] == numbers)
    return first[free], second[free], starts[a[free]], starts[a[free] ^ 1], starts[b[free] ^ 1]


def _unpaired(edges: Ints) -> Ints:
    low, high = np.minimum(*edges.T), np.maximum(*edges.T)
    keys, counts = np.unique(low.astype(np.int64) << 32 | high, return_counts=True)
    keys = keys[counts % 2 == 1]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)
