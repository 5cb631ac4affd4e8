"""T-junctions: one side of a seam has vertices that the other lacks, so it is open but has no width."""

import numpy as np

from viewer.geometry.arrays import Floats, Ints

_WIDEST = 1e-3
"""Of the shorter edge. A sliver that is wider than this is a hole, however small the edge."""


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
    order = np.argsort(edges.ravel(), kind="stable")
    starts, ends = edges.ravel()[order], edges[:, ::-1].ravel()[order]
    spans = vertices[ends].astype(np.float64) - vertices[starts]
    lengths = np.linalg.norm(spans, axis=1)
    # Sorted by direction about each vertex, edges that overlap are neighbours.
    by_direction = np.lexsort((spans @ (0.31, 0.53, 0.79) / lengths, starts))
    a, b = by_direction[:-1], by_direction[1:]
    shorter, longer = np.minimum(lengths[a], lengths[b]), np.maximum(lengths[a], lengths[b])
    widths = np.linalg.norm(np.cross(spans[a], spans[b]), axis=1) / longer
    overlap = (starts[a] == starts[b]) & (np.einsum("ij,ij->i", spans[a], spans[b]) > 0)
    overlap &= widths <= np.minimum(tolerance, _WIDEST * shorter)
    a, b = a[overlap], b[overlap]
    first, second, numbers = order[a] // 2, order[b] // 2, np.arange(len(a))
    claims = np.full(len(edges), len(a))
    np.minimum.at(claims, np.concatenate([first, second]), np.tile(numbers, 2))
    free = (claims[first] == numbers) & (claims[second] == numbers)
    return first[free], second[free], starts[a[free]], ends[a[free]], ends[b[free]]


def _unpaired(edges: Ints) -> Ints:
    distinct, counts = np.unique(np.sort(edges, axis=1), axis=0, return_counts=True)
    return distinct[counts % 2 == 1]
