"""Pairing half-edges. Number 3t + k runs from corner k of triangle t to its next corner."""

import numpy as np

from viewer.kernels.compiling import compiled

_BOUNDARY, _NON_MANIFOLD, _UNUSED = -1, -2, -3


@compiled
def radial_cycles(triangles: np.ndarray, used: np.ndarray, vertex_count: int) -> np.ndarray:
    """The next half-edge around the edge of each, as in the radial edge structure (Weiler 1988).

    A counting sort groups the half-edges by their lower vertex, and each group is matched by the higher one.
    That takes linear time whatever the valence, and no read waits for the one before.
    """
    starts = np.zeros(vertex_count + 1, np.int32)
    for row in range(len(triangles)):
        if used[row]:
            for corner in range(3):
                starts[min(triangles[row, corner], triangles[row, (corner + 1) % 3])] += 1
    for vertex in range(vertex_count):
        starts[vertex + 1] += starts[vertex]
    # Each group is filled from its end, which leaves `starts` at its start.
    grouped = np.empty(starts[vertex_count], np.int32)
    radial = np.full(3 * len(triangles), _UNUSED, np.int32)
    for row in range(len(triangles)):
        if used[row]:
            for corner in range(3):
                start, end = triangles[row, corner], triangles[row, (corner + 1) % 3]
                starts[min(start, end)] -= 1
                grouped[starts[min(start, end)]] = 3 * row + corner
                radial[3 * row + corner] = max(start, end)  # Until it is matched.
    met = np.full((vertex_count, 2), -1, np.int32)  # From which lower vertex, and by which half-edge.
    for lower in range(vertex_count):
        for place in range(starts[lower], starts[lower + 1]):
            half_edge = grouped[place]
            higher = radial[half_edge]
            if met[higher, 0] == lower:
                first = met[higher, 1]
                radial[half_edge] = radial[first]
                radial[first] = half_edge
            else:
                met[higher, 0], met[higher, 1] = lower, half_edge
                radial[half_edge] = half_edge
    return radial


@compiled
def twins_of(radial: np.ndarray) -> np.ndarray:
    """The other half-edge where an edge has just two, and else the code that says why there is none."""
    twins = np.empty_like(radial)
    for half_edge in range(len(radial)):
        other = radial[half_edge]
        if other == half_edge:
            other = _BOUNDARY
        elif other >= 0 and radial[other] != half_edge:
            other = _NON_MANIFOLD
        twins[half_edge] = other
    return twins


@compiled
def possible_copies(twins: np.ndarray) -> np.ndarray:
    """Triangles whose every side is non-manifold or leads to one and the same neighbour."""
    possible = np.zeros(len(twins) // 3, np.bool_)
    for row in range(len(possible)):
        a, b, c = twins[3 * row], twins[3 * row + 1], twins[3 * row + 2]
        neighbour = max(a, b, c) // 3
        possible[row] = (
            (a == _NON_MANIFOLD or (a >= 0 and a // 3 == neighbour))
            and (b == _NON_MANIFOLD or (b >= 0 and b // 3 == neighbour))
            and (c == _NON_MANIFOLD or (c >= 0 and c // 3 == neighbour))
        )
    return possible


@compiled
def label_pieces(radial: np.ndarray) -> np.ndarray:
    """Connected components across shared edges, numbered in the order of their first triangles."""
    labels = np.full(len(radial) // 3, -1, np.int32)
    queue = np.empty(len(labels), np.int32)
    count = 0
    for seed in range(len(labels)):
        if labels[seed] >= 0 or radial[3 * seed] == _UNUSED:
            continue
        labels[seed], queue[0], done, end = count, seed, 0, 1
        while done < end:
            for corner in range(3):
                neighbour = radial[3 * queue[done] + corner] // 3
                if labels[neighbour] < 0:
                    labels[neighbour], queue[end] = count, neighbour
                    end += 1
            done += 1
        count += 1
    return labels
