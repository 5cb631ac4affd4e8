"""The best visible sample near a pixel, among those that a rule proposes on each element."""

import math
from collections.abc import Iterator
from itertools import tee
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats, Ints, Pixel, Size
from viewer.kernels.frustum.gather import ElementBatch
from viewer.kernels.frustum.sampling import ANY_SAMPLE
from viewer.picking.anchors import seen_hit
from viewer.picking.frustum.gather import batches
from viewer.picking.frustum.pick_frustum import CORNER_COUNTS, PickFrustum
from viewer.picking.hits.hit import Hit
from viewer.picking.snapping.candidates import Rule
from viewer.scene.camera import Camera
from viewer.scene.shapes.topology import ElementKind
from viewer.scene.visibility.near_plane import depth_range

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

POINT_REACH = 1.5
"""How far around its place a point is drawn, in pixels."""
_TIE_PIXELS = 1e-6
_FIRST_RAYS, _BATCHES_BEFORE_PREPASS = 48, 2


class Found(Struct, frozen=True):
    kind: ElementKind
    object_id: int
    element: int
    weights: tuple[float, ...]
    gap: float
    """From the cursor, in pixels."""
    depth: float
    rank: float

    def hit(self, pick_frustum: PickFrustum) -> Hit:
        sample = self.object_id, self.kind, self.element, self.weights
        return seen_hit(pick_frustum.picker.scene, pick_frustum.camera, *sample)


class Neighbourhood:
    """What lies within `radius` pixels of the cursor, gathered once for any number of searches."""

    def __init__(
        self, picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float, far: float = math.inf
    ) -> None:
        near, last = depth_range(picker.scene, camera)
        low, high = np.subtract(pixel, radius), np.add(pixel, radius)
        self.pick_frustum = PickFrustum(picker, camera, size, low, high, depths=(near, min(far, last)))
        self._radius = float(radius)
        self._gathered: dict[ElementKind, Iterator[tuple[ElementBatch, float]]] = {}

    def search(
        self, kind: ElementKind, rule: Rule, reach: float = 0.0, favoured: tuple[int, int, int] | None = None
    ) -> Found | None:
        """The visible sample of least rank. `reach` must be the same in all searches of one kind.

        `favoured` is an object with its first and last triangle, which win where faces share the sample.
        """
        pick_frustum, best, limit = self.pick_frustum, None, self._radius
        pick_frustum.frustum = pick_frustum.frustum._replace(reach=min(reach, limit))
        self._gathered[kind], nearest_first = tee(self._gathered.get(kind) or _gather(pick_frustum, kind))
        for batch, to_come in nearest_first:
            rows, weights = rule(pick_frustum, batch, kind)
            weights, places = pick_frustum.samples(batch, kind, rows, weights)
            ranks, objects, elements = places[:, 3], batch.objects[rows], batch.elements[rows]
            if favoured and kind == "triangle":
                owner, first, last = favoured
                ranks -= _TIE_PIXELS * ((objects == owner) & (first <= elements) & (elements <= last))
            close = np.flatnonzero(ranks < limit)
            close = close[np.lexsort((elements[close], objects[close], ranks[close]))]
            if (at := self._first_seen(batch, kind, rows, places, close)) is not None:
                x, y, depth, limit = places[at].tolist()
                sample = tuple(weights[at, : CORNER_COUNTS[kind]].tolist())
                best = Found(
                    kind, int(objects[at]), int(elements[at]), sample, math.hypot(x, y), depth, limit
                )
            if to_come >= limit:
                break
        return best

    def _first_seen(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, places: Floats, order: Ints
    ) -> int | None:
        """Rays are cast for a few samples first, as one of those is usually seen."""
        order, start = order[places[order, 2] < np.inf], 0
        while len(tried := order[start : 4 * start + _FIRST_RAYS]):
            if len(seen := tried[self.pick_frustum.sees(batch, kind, rows[tried], places[tried])]):
                return int(seen[0])
            start += len(tried)
        return None


def _gather(pick_frustum: PickFrustum, kind: ElementKind) -> Iterator[tuple[ElementBatch, float]]:
    for number, (batch, to_come) in enumerate(batches(pick_frustum, kind, best_first=True)):
        if number and kind != "point":
            # The box of a long slanting element reaches the cursor from far away.
            kept = (
                pick_frustum.samples(batch, kind, np.arange(len(batch.objects)), ANY_SAMPLE)[1][:, 3] < np.inf
            )
            batch = ElementBatch(*(column[kept] for column in batch))
        if len(batch.objects):
            yield batch, to_come
        if number == _BATCHES_BEFORE_PREPASS - 1 and not len(pick_frustum.frustum.occlusion_map):
            pick_frustum.depth_prepass()
