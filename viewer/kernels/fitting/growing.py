"""Region growing: the connected triangles or points that lie on a surface."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.connectivity.dihedral import side_vector
from viewer.kernels.fitting.distances import (
    CONE,
    cylindrical,
    distance_and_normal,
    profile_of,
)

_CORE_SHARE = 0.7
"""A cloud's point passes the region on if this share of its neighbours lie on the surface too."""


@compiled
def grow_triangles(
    vertices: np.ndarray,
    triangles: np.ndarray,
    neighbours: np.ndarray,
    normals: np.ndarray,
    loose: np.ndarray,
    surface: np.ndarray,
    seeds: np.ndarray,
    band: float,
    slack: float,
    least_cosine: float,
    limit: int,
) -> tuple[np.ndarray, float]:
    """The triangles whose corners lie within `band` of the surface, and whose normals agree with it there.

    `loose` vertices may lie up to `slack` further inside. Also returns the least distance of a triangle that
    was refused for its distance alone.
    """
    seen = np.zeros(len(triangles), np.bool_)
    measured, known = np.zeros(len(vertices), np.bool_), np.empty((len(vertices), 4), np.float32)
    queue = np.empty(min(len(triangles), 3 * limit + len(seeds)), np.int32)
    profile, end, kept, nearest_miss = profile_of(surface), _enqueue(seeds, seen, queue), 0, np.inf
    for done in range(len(queue)):
        if done == end or kept == limit:
            break
        row, worst, agrees = queue[done], 0.0, True
        for corner in range(3):
            vertex = triangles[row, corner]
            if not measured[vertex]:
                measured[vertex] = True
                known[vertex, 0], known[vertex, 1], known[vertex, 2], known[vertex, 3] = distance_and_normal(
                    surface, profile, vertices, vertex
                )
            distance, x, y, z = known[vertex, 0], known[vertex, 1], known[vertex, 2], known[vertex, 3]
            worst = max(worst, distance, -distance - (slack if loose[vertex] else 0.0))
            if abs(x * normals[row, 0] + y * normals[row, 1] + z * normals[row, 2]) < least_cosine:
                agrees &= profile[0] == CONE and cylindrical(surface, vertices, vertex)[0] <= 4 * band
        if agrees and worst > band:
            nearest_miss = min(nearest_miss, worst)
        elif agrees:
            queue[kept] = row
            kept += 1
            for side in range(3):
                neighbour = neighbours[row, side]
                if neighbour >= 0 and not seen[neighbour]:
                    seen[neighbour], queue[end] = True, neighbour
                    end += 1
    return queue[:kept].copy(), nearest_miss


@compiled
def grow_points(
    points: np.ndarray,
    neighbours: np.ndarray,
    surface: np.ndarray,
    seeds: np.ndarray,
    band: float,
    limit: int,
) -> np.ndarray:
    """The points within `band` of the surface.

    As in DBSCAN (Ester et al. 1996) only core points spread it, so it does not run along a wall that it cuts.
    """
    seen = np.zeros(len(points), np.bool_)
    sides = np.zeros(len(points), np.int8)  # 1 within the band, -1 outside it, 0 unknown.
    queue = np.empty(len(points), np.int32)
    profile, end, kept = profile_of(surface), _enqueue(seeds, seen, queue), 0
    for done in range(len(queue)):
        if done == end or kept == limit:
            break
        row, within = queue[done], 0
        if abs(distance_and_normal(surface, profile, points, row)[0]) > band:
            continue
        queue[kept] = row
        kept += 1
        for at in range(neighbours.shape[1]):
            other = neighbours[row, at]
            if sides[other] == 0:
                sides[other] = (
                    1 if abs(distance_and_normal(surface, profile, points, other)[0]) <= band else -1
                )
            within += sides[other] > 0
        if within >= _CORE_SHARE * neighbours.shape[1]:
            for at in range(neighbours.shape[1]):
                other = neighbours[row, at]
                if not seen[other]:
                    seen[other], queue[end] = True, other
                    end += 1
    return queue[:kept].copy()


@compiled
def border_depths(neighbours: np.ndarray, rows: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """How many steps each of a region's rows lies from its border, counting from 1. 0 if there is none.

    `depths` is scratch: a zero for each row of the graph. NumPy's zeros cost only where they are used.
    """
    for row in rows:
        depths[row] = -1
    queue, end = np.empty(len(rows), np.int32), 0
    for row in rows:
        for at in range(neighbours.shape[1]):
            if depths[row] < 0 and (neighbours[row, at] < 0 or depths[neighbours[row, at]] == 0):
                depths[row], queue[end] = 1, row
                end += 1
    for done in range(len(rows)):
        if done == end:
            break
        for at in range(neighbours.shape[1]):
            other = neighbours[queue[done], at]
            if other >= 0 and depths[other] < 0:
                depths[other], queue[end] = depths[queue[done]] + 1, other
                end += 1
    found = np.empty(len(rows), np.int32)
    for at in range(len(rows)):
        found[at] = max(depths[rows[at]], 0)
    return found


@compiled
def similar_triangles(
    vertices: np.ndarray,
    triangles: np.ndarray,
    neighbours: np.ndarray,
    seed: int,
    count: int,
    random: np.ndarray,
) -> np.ndarray:
    """A random connected set around a seed, which favours triangles of its size and shape.

    A tessellator covers one surface with like triangles, so such a set is likely to lie on one surface.
    """
    rows, costs = np.empty(3 * count + 1, np.int32), np.empty(3 * count + 1)
    rows[0], costs[0], end, taken = seed, 0.0, 1, 0
    length, height = _length_and_height(vertices, triangles, seed)
    while taken < min(count, end):
        best = taken
        for at in range(taken, end):
            best = at if costs[at] < costs[best] else best
        row, cost = rows[best], costs[best]
        rows[best], costs[best], rows[taken] = rows[taken], costs[taken], row
        taken += 1
        for side in range(3):
            other = neighbours[row, side]
            known = other < 0
            for at in range(end):
                known |= rows[at] == other
            if not known:
                other_length, other_height = _length_and_height(vertices, triangles, other)
                unlike = abs(math.log(other_length / length)) + abs(math.log(other_height / height))
                rows[end], costs[end] = other, 0.5 * cost + (0.2 + unlike) * random[end % len(random)]
                end += 1
    return rows[:taken].copy()


@compiled
def area_moments(vertices: np.ndarray, triangles: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
    """The area of some triangles, and their centre of area."""
    area, centre, origin = 0.0, np.zeros(3), triangles[rows[0], 0]
    for row in rows:
        length, height = _length_and_height(vertices, triangles, row)
        area += length * height / 2
        for corner in range(3):
            for axis in range(3):
                offset = np.float64(vertices[triangles[row, corner], axis]) - vertices[origin, axis]
                centre[axis] += length * height / 6 * offset
    for axis in range(3):
        centre[axis] = vertices[origin, axis] + centre[axis] / area
    return area, centre


@compiled
def corners_of(triangles: np.ndarray, rows: np.ndarray, vertex_count: int) -> np.ndarray:
    """The distinct vertices of some triangles."""
    seen, found, end = np.zeros(vertex_count, np.bool_), np.empty(3 * len(rows), np.int32), 0
    for row in rows:
        for corner in range(3):
            vertex = triangles[row, corner]
            found[end] = vertex
            end += not seen[vertex]
            seen[vertex] = True
    return found[:end].copy()


@compiled
def border_of(neighbours: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The half-edges of some triangles that lead to none of them."""
    inside, found, end = np.zeros(len(neighbours), np.bool_), np.empty(3 * len(rows), np.int32), 0
    for row in rows:
        inside[row] = True
    for row in rows:
        for side in range(3):
            if neighbours[row, side] < 0 or not inside[neighbours[row, side]]:
                found[end] = 3 * row + side
                end += 1
    return found[:end].copy()


@inlined
def _enqueue(seeds: np.ndarray, seen: np.ndarray, queue: np.ndarray) -> int:
    for at in range(len(seeds)):
        seen[seeds[at]], queue[at] = True, seeds[at]
    return len(seeds)


@inlined
def _length_and_height(vertices: np.ndarray, triangles: np.ndarray, row: int) -> tuple[float, float]:
    """A triangle's longest side and its height over that, neither quite zero."""
    ux, uy, uz = side_vector(vertices, triangles[row, 0], triangles[row, 1])
    vx, vy, vz = side_vector(vertices, triangles[row, 1], triangles[row, 2])
    third = (ux + vx) ** 2 + (uy + vy) ** 2 + (uz + vz) ** 2
    length = math.sqrt(max(ux * ux + uy * uy + uz * uz, vx * vx + vy * vy + vz * vz, third, 1e-200))
    x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    return length, max(math.sqrt(x * x + y * y + z * z) / length, 1e-100)
