"""Edges that too few faces share, or too many."""

import numpy as np

from viewer.geometry.arrays import Bools, Ints
from viewer.scene.connectivity.adjacency import BOUNDARY, NON_MANIFOLD, edge_ends
from viewer.scene.faults.faces import FaceRuns


def faulty_edges(triangles: Ints, twins: Ints, faces: FaceRuns, degenerate: Bools) -> tuple[Ints, Ints]:
    """The open half-edges, and the non-manifold ones.

    A degenerate face can close an edge, as the needle at a T-junction does, but it crowds none.
    """
    codes = twins.ravel()
    unpaired = np.flatnonzero(codes < 0)
    lone, crowded = (unpaired[codes[unpaired] == code] for code in (BOUNDARY, NON_MANIFOLD))
    if len(crowded):
        ends = edge_ends(triangles, crowded).astype(np.int64)
        edges = np.unique(ends.min(axis=1) << 32 | ends.max(axis=1), return_inverse=True)[1]
        if faces.are_polygons:
            # A polygon lies on both sides of its own diagonal, which is no edge.
            keys = edges << 32 | faces.of_triangle[crowded // 3]
            _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
            crowded, edges = crowded[firsts[counts % 2 == 1]], edges[firsts[counts % 2 == 1]]
            lone = np.sort(np.append(lone, crowded[np.bincount(edges)[edges] == 1]))
        crowded = np.sort(crowded[np.bincount(edges, ~degenerate[crowded // 3])[edges] > 2])
    return lone[~degenerate[lone // 3]], crowded[~degenerate[crowded // 3]]
