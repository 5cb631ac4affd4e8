"""The segments in which a plane crosses triangles."""

import numpy as np

from viewer.kernels.bvh.blas import BLAS, Blas, vertex_at
from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Int, Numbers


@compiled
def slice_triangles(
    mesh: Address, vertex_count: int, placements: Numbers, tolerances: Numbers
) -> tuple[Numbers, Numbers]:
    """Where z = 0 crosses the triangles of a Blas, under each of `placements` (k, 4, 4).

    Returns segments (s, 4) that have the triangles' backs on their left, and the placement of each.
    A vertex counts as below the plane unless it is more than the tolerance above it. Two triangles give
    the same point for an edge that they share, so closed shells give closed loops.
    """
    blas = record(mesh, BLAS, 0)
    rows, above = pointer(blas.elements, np.int32), np.empty(vertex_count, np.uint8)
    crossed = np.empty(blas.count + 1, np.int64)
    segments, owners, total = np.empty((0, 4)), np.empty(0, np.int64), 0
    for placement in range(len(placements)):
        matrix, count = placements[placement], 0
        for vertex in range(vertex_count):
            above[vertex] = _coordinate(blas, vertex, matrix, 2) > tolerances[placement]
        for first in range(0, 3 * blas.count, 3):
            corners_above = above[rows[first]] + above[rows[first + 1]] + above[rows[first + 2]]
            crossed[count] = first
            count += (corners_above == 1) | (corners_above == 2)
        if total + count > len(owners):
            room = max(count, total)
            segments = np.concatenate((segments, np.empty((room, 4))))
            owners = np.concatenate((owners, np.empty(room, np.int64)))
        for first in crossed[:count]:
            for corner in range(3):
                start, end = np.int64(rows[first + corner]), np.int64(rows[first + (corner + 1) % 3])
                if above[start] and not above[end]:
                    segments[total, 0], segments[total, 1] = _crossing(blas, end, start, matrix)
                elif above[end] and not above[start]:
                    segments[total, 2], segments[total, 3] = _crossing(blas, start, end, matrix)
            owners[total] = placement
            total += 1
    return segments[:total], owners[:total]


@inlined
def _coordinate(blas: Blas, vertex: Int, matrix: Numbers, axis: Int) -> float:
    x, y, z = vertex_at(blas, vertex)
    return matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]


@inlined
def _crossing(blas: Blas, below: Int, above: Int, matrix: Numbers) -> tuple[float, float]:
    low, high = _coordinate(blas, below, matrix, 2), _coordinate(blas, above, matrix, 2)
    share = max(low / (low - high), 0.0)
    x, y = _coordinate(blas, below, matrix, 0), _coordinate(blas, below, matrix, 1)
    return (
        x + share * (_coordinate(blas, above, matrix, 0) - x),
        y + share * (_coordinate(blas, above, matrix, 1) - y),
    )
