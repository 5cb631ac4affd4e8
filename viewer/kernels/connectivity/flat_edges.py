"""Telling the diagonals of flat faces from edges at which a surface bends."""

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.connectivity.dihedral import side_vector

_LEAST_COSINE = 0.9998
"""Of about a degree. Triangles that are smaller than the tolerance may still meet at a real angle."""


@compiled
def flat_edges(
    vertices: np.ndarray,
    triangles: np.ndarray,
    twins: np.ndarray,
    normals: np.ndarray,
    cosines: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Whether, at each half-edge, one of the two triangles lies within `tolerance` of the other's plane."""
    flat = np.zeros(len(twins), np.bool_)
    for half_edge in range(len(twins)):
        twin = twins[half_edge]
        if twin > half_edge and cosines[half_edge] > _LEAST_COSINE:
            flat[half_edge] = flat[twin] = (
                _height(vertices, triangles, normals, half_edge, twin) <= tolerance
                or _height(vertices, triangles, normals, twin, half_edge) <= tolerance
            )
    return flat


@compiled
def breadth_first(neighbours: np.ndarray, seed: int, limit: int) -> np.ndarray:
    """Up to `limit` rows of a graph, nearest to the seed first. A negative neighbour is none."""
    seen = np.zeros(len(neighbours), np.bool_)
    queue = np.empty(min(limit, len(neighbours)), np.int32)
    seen[seed], queue[0], done, end = True, seed, 0, 1
    while done < end < len(queue):
        for at in range(neighbours.shape[1]):
            other = neighbours[queue[done], at]
            if other >= 0 and not seen[other] and end < len(queue):
                seen[other], queue[end] = True, other
                end += 1
        done += 1
    return queue[:end].copy()


@inlined
def _height(vertices: np.ndarray, triangles: np.ndarray, normals: np.ndarray, own: int, twin: int) -> float:
    """Of the twin's far corner over the plane of a half-edge's own triangle."""
    row = own // 3
    x, y, z = side_vector(vertices, triangles[row, own % 3], triangles[twin // 3, (twin + 2) % 3])
    return abs(x * normals[row, 0] + y * normals[row, 1] + z * normals[row, 2])
