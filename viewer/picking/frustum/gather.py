"""Runs the compiled frustum query, a batch of elements at a time."""

from collections.abc import Iterator

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.frustum.culling import INTERSECTING
from viewer.kernels.frustum.gather import NO_OBJECT, ROOM, ElementBatch, FrustumScene, gather
from viewer.kernels.frustum.heap import HEAP_ENTRY
from viewer.kernels.memory import address_of
from viewer.kernels.records import one_record
from viewer.picking.frustum.pick_frustum import PickFrustum
from viewer.scene.shapes.topology import ElementKind

UNLIMITED: Ints = np.empty(0, np.int64)
_FIRST_BATCH, _LARGEST_BATCH = 64, 32768
"""A small first batch lets a search stop early, and large later ones spare calls."""


def batches(
    pick_frustum: PickFrustum,
    kind: ElementKind,
    *,
    best_first: bool,
    spheres: bool = False,
    budgets: Ints = UNLIMITED,
    place_inside: bool = True,
) -> Iterator[tuple[ElementBatch, float]]:
    """Ever larger batches of the elements in or near a frustum, each with the least rank still to come."""
    with pick_frustum.picker.reading() as accelerator:
        table, mirror, bvh = accelerator.shapes.elements(kind), accelerator.mirror, accelerator.bvh
        if table.is_empty:
            return
        objects = FrustumScene(
            one_record(
                BLAS, nodes=address_of(bvh.nodes), order=address_of(bvh.order), centre=(*bvh.centre, 0)
            ),
            accelerator.address,
            mirror.world_from_object,
            mirror.hittable,
            mirror.shape_ids,
            table.with_spheres if spheres else table.without_spheres,
            table.scales,
            table.blases,
            budgets,
            pick_frustum.culls and kind == "triangle",
            place_inside,
        )
        yield from _gathered(pick_frustum, objects, bvh.root, best_first)


def _gathered(
    pick_frustum: PickFrustum, objects: FrustumScene, root: int, best_first: bool
) -> Iterator[tuple[ElementBatch, float]]:
    heap, matrix, waiting, size = (
        np.empty(1024, HEAP_ENTRY),
        np.empty((3, 4)),
        np.ones(1, np.int64),
        _FIRST_BATCH,
    )
    heap[:1] = one_record(
        HEAP_ENTRY, rank=-np.inf if best_first else 0, object=NO_OBJECT, child=root, side=INTERSECTING
    )
    while waiting[0]:
        rows, inside = np.empty((2, size), np.int64), np.empty(size, bool)
        batch = ElementBatch(rows[0], rows[1], inside, np.empty((size, 3), np.int64), np.empty((size, 3, 3)))
        count = gather(
            pick_frustum.frustum,
            pick_frustum.from_eye,
            pick_frustum.eye,
            objects,
            best_first,
            heap,
            waiting,
            batch,
            matrix,
        )
        if waiting[0] + ROOM > len(heap):
            heap = np.concatenate([heap, heap, heap, heap])
        if count:
            yield (
                ElementBatch(*(column[:count] for column in batch)),
                float(heap[0]["rank"]) if waiting[0] else np.inf,
            )
            size = min(4 * size, _LARGEST_BATCH)
