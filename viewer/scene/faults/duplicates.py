"""Faces that repeat an earlier one."""

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.connectivity.adjacency import BOUNDARY, Adjacency
from viewer.scene.faults.faces import FaceRuns

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def duplicate_rows(adjacency: Adjacency, faces: FaceRuns, areas: Floats) -> Bools:
    """For each triangle, whether its face is a copy."""
    copies = np.zeros(len(areas), bool)
    copies[adjacency.copies] = True
    if faces.are_triangles:
        return copies
    duplicate = faces.all(copies) | (faces.any(copies & (areas > 0)) & faces.all(copies | (areas == 0)))
    return duplicate | _repeated_outlines(adjacency, faces) if faces.are_polygons else duplicate


def _repeated_outlines(adjacency: Adjacency, faces: FaceRuns) -> Bools:
    """A polygon that starts at another corner, or runs the other way, is split along other diagonals."""
    twins, rows = adjacency.twins, np.arange(len(adjacency.twins))
    # Each edge of such a polygon is crowded, or else leads to its double alone.
    suspects = faces.all((twins != BOUNDARY).all(axis=1))
    neighbours = faces.of_triangle[np.maximum(twins, 0) // 3]
    is_outer = (twins >= 0) & (neighbours != faces.of_triangle[:, None])
    least = np.minimum.reduceat(np.where(is_outer, neighbours, len(rows)).ravel(), 3 * faces.first_rows)
    is_other = is_outer & (neighbours != least[faces.of_triangle, None])
    suspects = suspects & ~faces.any(is_other[:, 0] | is_other[:, 1] | is_other[:, 2])
    # Or the two splits have a triangle in common, whose edges are then paired as if it were single.
    shared = np.zeros(len(rows), bool)
    shared[adjacency.copies] = shared[adjacency.originals[adjacency.copies]] = True
    rows = rows[suspects | faces.any(shared)]
    repeated = np.zeros(len(faces.first_rows), bool)
    if len(rows):
        polygons, starts = np.unique(faces.of_triangle[rows], return_index=True)
        outlines = np.bitwise_xor.reduceat(_edge_hashes(adjacency.triangles[rows]).ravel(), 3 * starts)
        repeated[polygons] = outlines != 0
        repeated[polygons[np.unique(outlines, return_index=True)[1]]] = False
    return repeated[faces.of_triangle]


def _edge_hashes(triangles: Ints) -> Ints:
    """64 bits for each edge, in either direction. A diagonal comes twice, and so cancels under XOR."""
    starts = triangles.astype(np.uint64)
    ends = np.roll(starts, -1, axis=1)
    hashes = np.minimum(starts, ends) << np.uint64(32) | np.maximum(starts, ends)
    for _ in range(3):
        hashes = (hashes ^ hashes >> np.uint64(29)) * _MIXER
    return np.where(starts == ends, np.uint64(0), hashes)
