"""The frustum query through the TLAS and each BLAS, for regions, snapping and picks of points and lines.

It is best-first (Hjaltason and Samet 1999) or depth-first. Unlike `bvh/traversal`, it stops when its batch is
full and goes on at the next call, so that Python can stop it early.
"""

from typing import NamedTuple

import numpy as np

from viewer.kernels.bvh.blas import Blas, vertex_at
from viewer.kernels.bvh.nodes import EMPTY, NODE, WIDTH, leaf_range
from viewer.kernels.compiling import inlined, standalone_on_arrays
from viewer.kernels.frustum.culling import INSIDE, OUTSIDE, Frustum, normal_at, place_box, view_direction
from viewer.kernels.frustum.heap import drop_top, push
from viewer.kernels.memory import pointer, record
from viewer.kernels.records import Address, Int
from viewer.kernels.simd.types import Triple
from viewer.kernels.tlas.layout import TLAS
from viewer.kernels.tlas.visibility import is_hidden

NO_OBJECT = -1
ROOM = WIDTH
"""What one step may add to the heap or to the batch."""


class FrustumScene(NamedTuple):
    tlas: np.ndarray
    """One BLAS record, for the BVH over the objects."""
    scene: Address
    """The Tlas record, for what is hidden."""
    world_from_object: np.ndarray
    hittable: np.ndarray
    shape_ids: np.ndarray
    blas_ids: np.ndarray
    """For each shape, its row in `blases`, or -1 to pass it over."""
    scales: np.ndarray
    """For each shape, a factor on its source's coordinates."""
    blases: np.ndarray
    budgets: np.ndarray
    """How many more elements each object may give. With no rows, there is no limit."""
    cull_backfaces: bool
    place_inside: bool
    """Whether an element that lies wholly inside needs its corners."""


class ElementBatch(NamedTuple):
    objects: np.ndarray
    elements: np.ndarray
    inside: np.ndarray
    """Whether the element is known to lie wholly inside the frustum."""
    vertices: np.ndarray
    """Vertex rows (n, 3)."""
    corners: np.ndarray
    """(n, 3, 3) in frustum space."""


@standalone_on_arrays
def gather(
    frustum: Frustum,
    frustum_from_eye: np.ndarray,
    eye: np.ndarray,
    objects: FrustumScene,
    best_first: bool,
    heap: np.ndarray,
    heap_size: np.ndarray,
    batch: ElementBatch,
    matrix: np.ndarray,
) -> int:
    """Gather elements whose leaves reach into the frustum. Returns their count; updates `heap_size`."""
    waiting = heap_size[0]
    count, placed, mirror = 0, NO_OBJECT - 1, 1.0
    limited, wants_boxes = len(objects.budgets) > 0, best_first or len(frustum.occlusion_map) > 0
    while waiting > 0 and count + ROOM <= len(batch.objects) and waiting + ROOM <= len(heap):
        least, owner, child, side = heap[0].rank, heap[0].object, heap[0].child, heap[0].side
        waiting -= 1
        drop_top(heap, waiting)
        if limited and owner != NO_OBJECT and objects.budgets[owner] <= 0:
            continue
        if owner != placed:
            placed, mirror = owner, _place(frustum_from_eye, eye, objects, owner, matrix)
        blas = objects.tlas[0] if owner == NO_OBJECT else objects.blases[_blas_id(objects, owner)]
        order = pointer(blas.order, np.int32)
        start, end = (0, WIDTH) if child >= 0 else leaf_range(child)
        for at in range(start, end):
            next_rank, next_owner, next_child, next_side = least, owner, np.int64(EMPTY), side
            if child >= 0:
                node = record(blas.nodes, NODE, child)
                next_child = np.int64(node.children[at])
                if next_child != EMPTY and (side != INSIDE or wants_boxes):
                    centre, half = _slot_box(matrix, blas, node.planes, at)
                    next_side, next_rank = place_box(frustum, centre, half)
            elif owner == NO_OBJECT:
                next_owner = np.int64(order[at])
                if objects.hittable[next_owner] and _blas_id(objects, next_owner) >= 0:
                    next_child = objects.blases[_blas_id(objects, next_owner)].root
            elif not is_hidden(record(objects.scene, TLAS, 0), owner, blas.corners, np.int64(order[at])):
                batch.objects[count], batch.inside[count] = owner, side == INSIDE
                _put(blas, np.int64(order[at]), objects.place_inside or side != INSIDE, matrix, batch, count)
                if not (objects.cull_backfaces and _faces_away(frustum, batch.corners, count, mirror)):
                    count += 1
                    if limited:
                        objects.budgets[owner] -= 1
            if next_child != EMPTY and next_side != OUTSIDE:
                # One less than the least puts a child before all that waits: depth first.
                push(heap, waiting, next_rank if best_first else least - 1, next_owner, next_child, next_side)
                waiting += 1
    heap_size[0] = waiting
    return count


@inlined
def _blas_id(objects: FrustumScene, owner: Int) -> int:
    return objects.blas_ids[objects.shape_ids[owner]] if objects.shape_ids[owner] >= 0 else -1


@inlined
def _place(
    frustum_from_eye: np.ndarray, eye: np.ndarray, objects: FrustumScene, owner: Int, out: np.ndarray
) -> float:
    """Write an object's matrix into frustum space, and return its determinant."""
    scale = 1.0 if owner == NO_OBJECT else objects.scales[objects.shape_ids[owner]]
    for column in range(4):
        for row in range(3):
            out[row, column] = 0.0
        for k in range(3):
            entry = 1.0 * (k == column) if owner == NO_OBJECT else objects.world_from_object[owner, k, column]
            entry = entry - eye[k] if column == 3 else entry * scale
            for row in range(3):
                out[row, column] += frustum_from_eye[row, k] * entry
    determinant = 0.0
    for k in range(3):
        a, b = (k + 1) % 3, (k + 2) % 3
        determinant += out[0, k] * (out[1, a] * out[2, b] - out[1, b] * out[2, a])
    return determinant


@inlined
def _apply(matrix: np.ndarray, point: Triple) -> Triple:
    x, y, z = point
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3],
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3],
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3],
    )


@inlined
def _slot_box(matrix: np.ndarray, blas: Blas, planes: np.ndarray, slot: int) -> tuple[Triple, Triple]:
    """The centre and the half size of a box around the slot's, in frustum space."""
    x, y, z = np.float64(planes[0, slot]), np.float64(planes[1, slot]), np.float64(planes[2, slot])
    dx, dy, dz = (planes[3, slot] - x) / 2, (planes[4, slot] - y) / 2, (planes[5, slot] - z) / 2
    centre = blas.centre[0] + (x + dx), blas.centre[1] + (y + dy), blas.centre[2] + (z + dz)
    return _apply(matrix, centre), (
        abs(matrix[0, 0]) * dx + abs(matrix[0, 1]) * dy + abs(matrix[0, 2]) * dz,
        abs(matrix[1, 0]) * dx + abs(matrix[1, 1]) * dy + abs(matrix[1, 2]) * dz,
        abs(matrix[2, 0]) * dx + abs(matrix[2, 1]) * dy + abs(matrix[2, 2]) * dz,
    )


@inlined
def _put(blas: Blas, element: Int, placed: bool, matrix: np.ndarray, batch: ElementBatch, row: int) -> None:
    batch.elements[row], corners = element, batch.corners
    for corner in range(blas.corners):
        vertex = np.int64(pointer(blas.elements, np.int32)[element * blas.corners + corner])
        batch.vertices[row, corner] = vertex
        if placed:
            x, y, z = _apply(matrix, vertex_at(blas, vertex))
            corners[row, corner, 0], corners[row, corner, 1], corners[row, corner, 2] = x, y, z


@inlined
def _faces_away(frustum: Frustum, corners: np.ndarray, row: int, mirror: float) -> bool:
    nx, ny, nz = normal_at(corners, row)
    x, y, z = view_direction(frustum, corners[row, 0, 0], corners[row, 0, 1], corners[row, 0, 2])
    return (nx * x + ny * y + nz * z < 0) == (mirror < 0)
