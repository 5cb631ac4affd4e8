"""The best visible spot near a pixel, among those that a rule proposes on each element."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, Pixel, Size
from viewer.kernels.gathering import Batch
from viewer.picking.gathering import batches
from viewer.picking.hit import Hit, hit_at
from viewer.picking.polygon_parts import edge_weights
from viewer.picking.sight import CORNER_COUNTS, Sight
from viewer.scene.camera import Camera
from viewer.scene.mesh import ElementKind

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

Proposal: TypeAlias = tuple[Ints, Floats]
"""Rows of a batch, with a spot's weights (n, 3) for each."""
Rule: TypeAlias = Callable[[Sight, Batch, ElementKind], Proposal]

POINT_REACH = 1.5
"""How far around its place a point is drawn, in pixels."""
_TIE_PIXELS = 1e-6
_STEPS_PIXELS = np.array([0, 1, -1, 2, -2, 4, -4, 6, -6])
"""Where else to try along an edge, whose nearest spot may be hidden."""


@dataclass(frozen=True)
class Found:
    kind: ElementKind
    object_id: int
    element: int
    weights: tuple[float, ...]
    gap: float
    """From the cursor, in pixels."""
    depth: float
    rank: float

    def hit(self, sight: Sight) -> Hit:
        """As seen along the ray through the spot itself."""
        scene, camera = sight.picker.scene, sight.camera
        spot = self.object_id, self.kind, self.element, self.weights
        if camera.ortho_height is None:
            return hit_at(scene, *spot, camera.eye)
        forward = camera.basis[2]
        point = np.array(hit_at(scene, *spot).point)
        return hit_at(scene, *spot, point - ((point - camera.eye) @ forward) * forward, forward)


def sight_around(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float, far: float = math.inf
) -> Sight:
    near, last = camera.depth_range(picker.scene.bounds)
    low, high = np.subtract(pixel, radius), np.add(pixel, radius)
    return Sight(picker, camera, size, low, high, depths=(near, min(far, last)))


def search(
    sight: Sight,
    kind: ElementKind,
    rule: Rule,
    radius: float,
    reach: float = 0.0,
    favoured: tuple[int, int, int] | None = None,
) -> Found | None:
    """The spot of least rank within `radius` pixels.

    `favoured` is an object with its first and last triangle, which win where faces share the spot.
    """
    sight.frustum = sight.frustum._replace(reach=min(reach, radius))
    best, limit = None, float(radius)
    for number, (batch, to_come) in enumerate(batches(sight, kind, best_first=True)):
        rows, weights = rule(sight, batch, kind)
        weights, places = sight.spots(batch, kind, rows, weights)
        ranks, objects, elements = places[:, 3], batch.objects[rows], batch.elements[rows]
        if favoured and kind == "triangle":
            ranks -= _TIE_PIXELS * (
                (objects == favoured[0]) & (favoured[1] <= elements) & (elements <= favoured[2])
            )
        close = np.flatnonzero(ranks < limit)
        if len(close) and len(seen := close[sight.sees(batch, kind, rows[close], places[close])]):
            at = seen[np.lexsort((elements[seen], objects[seen], ranks[seen]))[0]]
            x, y, depth, limit = places[at].tolist()
            spot = tuple(weights[at, : CORNER_COUNTS[kind]].tolist())
            best = Found(kind, int(objects[at]), int(elements[at]), spot, math.hypot(x, y), depth, limit)
        if to_come >= limit:
            break
        if number == 1 and not len(sight.frustum.horizons):
            sight.survey()
    return best


def at_corners(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    count = CORNER_COUNTS[kind]
    rows, corners = np.divmod(np.arange(len(batch.objects) * count), count)
    return rows, np.eye(3)[corners]


def all_edges(batch: Batch, kind: ElementKind) -> Bools:
    """A mask with a row for each element, and a column for each of its edges."""
    return np.ones((len(batch.objects), 3 if kind == "triangle" else 1), bool)


def along_lines(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    return along_edges(sight, batch, *np.nonzero(all_edges(batch, kind)))


def along_edges(sight: Sight, batch: Batch, rows: Ints, firsts: Ints) -> Proposal:
    """Spots on each edge's stretch within the sight: the nearest to the cursor, and some beside it."""
    planes, seconds = sight.frustum.planes, (firsts + 1) % 3
    start, end = batch.corners[rows, firsts], batch.corners[rows, seconds]
    before, after = (corner @ planes[:, :3].T + planes[:, 3] for corner in (start, end))
    before, after = (np.where(np.abs(each) > sight.frustum.rounding, each, 0) for each in (before, after))
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossing = before / (before - after)
        enters, leaves = (
            np.where(before > 0, crossing, 0).max(axis=1),
            np.where(after > 0, crossing, 1).min(axis=1),
        )
        kept = np.flatnonzero((enters < leaves) & ~((before > 0) & (after > 0)).any(axis=1))
        enters, leaves, start, span = enters[kept, None], leaves[kept, None], start[kept], (end - start)[kept]
        a, b = start + enters * span, start + leaves * span
        size_a, size_b = sight.pixel_size(a[:, 2:]), sight.pixel_size(b[:, 2:])
        origin, run = a[:, :2] / size_a, b[:, :2] / size_b - a[:, :2] / size_a
        length = np.hypot(run[:, :1], run[:, 1:])
        shares = (_STEPS_PIXELS - (origin * run).sum(axis=1, keepdims=True) / length) / length
    # An edge that is seen end-on shows its nearer end.
    shares = np.where(length > _TIE_PIXELS, np.minimum(np.maximum(shares, 0), 1), b[:, 2:] < a[:, 2:])
    shares = shares * size_a / (shares * size_a + (1 - shares) * size_b)
    shares = (enters + shares * (leaves - enters)).ravel()
    kept = np.repeat(kept, len(_STEPS_PIXELS))
    return rows[kept], edge_weights(firsts[kept], shares)
