"""The one walk through the trees for boxes, lassos, snapping and picks of points and lines.

It stops when its batch is full and goes on at the next call, so the caller can stop early.
"""

from typing import Any, NamedTuple

import numpy as np

from viewer.kernels.compiling import compiled, inlined
from viewer.kernels.frustum import Frustum, normal_at, rank_box, sight_to
from viewer.kernels.memory import pointer, record
from viewer.kernels.sources import vertex_at
from viewer.kernels.tree import EMPTY, NODE, WIDTH, leaf_range

WAITING = np.dtype([("rank", np.float64), ("object", np.int32), ("child", np.int32)])
"""An entry of the heap: a node or leaf of an object's tree, or of the tree over the objects."""
NO_OBJECT = -1
ROOM = 8
"""What one step may add to the heap or to the batch."""


class Objects(NamedTuple):
    world_from_object: np.ndarray
    shown: np.ndarray
    shape_ids: np.ndarray
    source_ids: np.ndarray
    """For each shape, its row in `sources`, or -1 to pass it over."""
    scales: np.ndarray
    """For each shape, a factor on its source's coordinates."""
    sources: np.ndarray
    budgets: np.ndarray
    """How many more elements each object may give. With no rows, there is no limit."""
    cull_backfaces: bool


class Batch(NamedTuple):
    objects: np.ndarray
    elements: np.ndarray
    vertices: np.ndarray
    """Vertex rows (n, 3)."""
    corners: np.ndarray
    """(n, 3, 3) in sight space."""


@compiled
def gather(
    frustum: Frustum,
    sight_from_eye: np.ndarray,
    eye: np.ndarray,
    object_tree: np.ndarray,
    objects: Objects,
    best_first: bool,
    heap: np.ndarray,
    waiting: int,
    batch: Batch,
    matrix: np.ndarray,
) -> tuple[int, int]:
    """Gather elements whose leaves reach into the frustum. Returns their count, and the heap's new size."""
    count, placed, mirror = 0, NO_OBJECT - 1, 1.0
    while waiting > 0 and count + ROOM <= len(batch.objects) and waiting + ROOM <= len(heap):
        least, owner, child = heap[0].rank, heap[0].object, heap[0].child
        waiting -= 1
        _sink(heap, waiting)
        if owner != NO_OBJECT and len(objects.budgets) > 0 and objects.budgets[owner] <= 0:
            continue
        if owner != placed:
            placed, mirror = owner, _place(sight_from_eye, eye, objects, owner, matrix)
        source = object_tree[0] if owner == NO_OBJECT else objects.sources[_source_id(objects, owner)]
        order = pointer(source.order, np.int32)
        start, end = (0, WIDTH) if child >= 0 else leaf_range(child)
        for at in range(start, end):
            next_rank, next_owner, next_child = least, np.int64(owner), np.int64(EMPTY)
            if child >= 0:
                next_child = record(source.nodes, NODE, np.int64(child)).children[at]
                if next_child != EMPTY:
                    next_rank = _rank_slot(frustum, matrix, source, np.int64(child), at)
            elif owner == NO_OBJECT:
                next_owner = order[at]
                if objects.shown[next_owner] and _source_id(objects, next_owner) >= 0:
                    next_child = objects.sources[_source_id(objects, next_owner)].root
            else:
                _put(source, owner, order[at], matrix, batch, count)
                if not (objects.cull_backfaces and _faces_away(frustum, batch.corners, count, mirror)):
                    count += 1
                    if len(objects.budgets) > 0:
                        objects.budgets[owner] -= 1
            if next_child != EMPTY and next_rank < np.inf:
                # One less than the least puts a child before all that waits: depth first.
                _rise(heap, waiting, next_rank if best_first else least - 1, next_owner, next_child)
                waiting += 1
    return count, waiting


@inlined
def _source_id(objects: Objects, owner: int) -> int:
    return objects.source_ids[objects.shape_ids[owner]] if objects.shape_ids[owner] >= 0 else -1


@inlined
def _place(
    sight_from_eye: np.ndarray, eye: np.ndarray, objects: Objects, owner: int, out: np.ndarray
) -> float:
    """Write an object's matrix into sight space, and return its determinant."""
    scale = 1.0 if owner == NO_OBJECT else objects.scales[objects.shape_ids[owner]]
    for column in range(4):
        for row in range(3):
            out[row, column] = 0.0
        for k in range(3):
            entry = 1.0 * (k == column) if owner == NO_OBJECT else objects.world_from_object[owner, k, column]
            entry = entry - eye[k] if column == 3 else entry * scale
            for row in range(3):
                out[row, column] += sight_from_eye[row, k] * entry
    determinant = 0.0
    for k in range(3):
        a, b = (k + 1) % 3, (k + 2) % 3
        determinant += out[0, k] * (out[1, a] * out[2, b] - out[1, b] * out[2, a])
    return determinant


@inlined
def _apply(matrix: np.ndarray, row: int, x: float, y: float, z: float) -> float:
    return matrix[row, 0] * x + matrix[row, 1] * y + matrix[row, 2] * z + matrix[row, 3]


@inlined
def _spread(matrix: np.ndarray, row: int, x: float, y: float, z: float) -> float:
    return abs(matrix[row, 0]) * x + abs(matrix[row, 1]) * y + abs(matrix[row, 2]) * z


@inlined
def _rank_slot(frustum: Frustum, matrix: np.ndarray, source: Any, node: int, slot: int) -> float:
    planes = record(source.nodes, NODE, node).planes
    dx = (np.float64(planes[3, slot]) - planes[0, slot]) / 2
    dy = (np.float64(planes[4, slot]) - planes[1, slot]) / 2
    dz = (np.float64(planes[5, slot]) - planes[2, slot]) / 2
    x = source.centre[0] + (planes[0, slot] + dx)
    y = source.centre[1] + (planes[1, slot] + dy)
    z = source.centre[2] + (planes[2, slot] + dz)
    if not dx >= 0:
        return np.inf
    return rank_box(
        frustum,
        _apply(matrix, 0, x, y, z),
        _apply(matrix, 1, x, y, z),
        _apply(matrix, 2, x, y, z),
        _spread(matrix, 0, dx, dy, dz),
        _spread(matrix, 1, dx, dy, dz),
        _spread(matrix, 2, dx, dy, dz),
    )


@inlined
def _put(source: Any, owner: int, element: int, matrix: np.ndarray, batch: Batch, row: int) -> None:
    batch.objects[row], batch.elements[row] = owner, element
    for corner in range(source.corners):
        vertex = np.int64(pointer(source.elements, np.int32)[element * source.corners + corner])
        batch.vertices[row, corner] = vertex
        x, y, z = vertex_at(source, vertex)
        for axis in range(3):
            batch.corners[row, corner, axis] = _apply(matrix, axis, x, y, z)


@inlined
def _faces_away(frustum: Frustum, corners: np.ndarray, row: int, mirror: float) -> bool:
    nx, ny, nz = normal_at(corners, row)
    x, y, z = sight_to(frustum, corners[row, 0, 0], corners[row, 0, 1], corners[row, 0, 2])
    return (nx * x + ny * y + nz * z < 0) == (mirror < 0)


@inlined
def _rise(heap: np.ndarray, at: int, rank: float, owner: int, child: int) -> None:
    while at > 0 and heap[(at - 1) >> 1].rank > rank:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at].rank, heap[at].object, heap[at].child = rank, owner, child


@inlined
def _sink(heap: np.ndarray, size: int) -> None:
    """Fill the top of a heap with the entry that follows its last."""
    at, below = 0, 1
    while below < size:
        below += below + 1 < size and heap[below + 1].rank < heap[below].rank
        if heap[below].rank >= heap[size].rank:
            break
        heap[at] = heap[below]
        at, below = below, 2 * below + 1
    heap[at] = heap[size]
