"""Approximate distances along a surface, by fast marching with circular fronts (Novotni and Klein 2002)."""

import math

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.geodesics.heap import MinHeap, heap_pop, heap_push
from viewer.kernels.geodesics.surface import (
    GeodesicMesh,
    crossing,
    next_of,
    norm,
    position,
    separation,
    unfolded,
)
from viewer.kernels.records import Int

_OVERSHOOT = 1.02
"""The march goes this much past its goal, so that the paths that nearly tie are covered too."""


@compiled
def marched_distances(
    mesh: GeodesicMesh, triangle: Int, point: tuple, goal: Int, heap: MinHeap
) -> np.ndarray:
    """From a point in a triangle to each vertex, up to the triangle `goal`. Empty if that is out of reach.

    Farther vertices get the distance at which the march stopped. `heap` holds twice the half-edges.
    """
    vertices, corners, fans, fan_starts = mesh.vertices, mesh.corners, mesh.fans, mesh.fan_starts
    distances, done = np.full(len(vertices), np.inf), np.zeros(len(vertices), np.bool_)
    for vertex in corners[3 * triangle : 3 * triangle + 3]:
        distances[vertex] = separation(point, position(vertices, vertex))
        heap_push(heap, distances[vertex], vertex)
    limit, corners_left = np.inf, 3
    while heap.size[0]:
        distance, vertex = heap_pop(heap)
        if done[vertex]:
            continue
        if distance > limit:
            break
        done[vertex] = True
        if vertex == corners[3 * goal] or vertex == corners[3 * goal + 1] or vertex == corners[3 * goal + 2]:
            corners_left -= 1
            limit = _OVERSHOOT * distance if corners_left == 0 else limit
        here = position(vertices, vertex)
        for at in range(fan_starts[vertex], fan_starts[vertex + 1]):
            side = next_of(fans[at])
            for known, other in (
                (corners[side], corners[next_of(side)]),
                (corners[next_of(side)], corners[side]),
            ):
                if done[other]:
                    continue
                there = position(vertices, other)
                reach = distance + separation(here, there)
                if done[known]:
                    reach = min(
                        reach, _across(here, distance, position(vertices, known), distances[known], there)
                    )
                if reach < distances[other]:
                    distances[other] = reach
                    heap_push(heap, reach, other)
    return np.minimum(distances, limit) if corners_left == 0 else distances[:0]


@inlined
def _across(a: tuple, to_a: float, b: tuple, to_b: float, point: tuple) -> float:
    """The distance from the source that lies so far from a and b, if it sees the point between them."""
    length = separation(a, b)
    source_x = (to_a * to_a - to_b * to_b + length * length) / (2 * length)
    depth = math.sqrt(max(to_a * to_a - source_x * source_x, 0.0))
    x, y = unfolded(a, b, length, point)
    return (
        norm(x - source_x, y + depth)
        if depth > 0 and 0 <= crossing(source_x, depth, x, y) <= length
        else np.inf
    )
