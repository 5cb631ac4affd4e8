"""The rules for snapping and picking: each proposes some spots on every element of a batch."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.kernels.gathering import Batch
from viewer.picking.polygon_parts import PolygonParts, edge_weights, parts_by_mesh
from viewer.picking.sight import CORNER_COUNTS, Sight
from viewer.scene.mesh import ElementKind

Proposal: TypeAlias = tuple[Ints, Floats]
"""Rows of a batch, with a spot's weights (n, 3) for each."""
Rule: TypeAlias = Callable[[Sight, Batch, ElementKind], Proposal]

_STEPS_PIXELS = np.array([0, *range(-7, 0), *range(1, 8)])
"""Where else to try along an edge, whose nearest spot may be hidden."""
_MOST_STEPPED = 64


def at_vertices(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    proposals = [_at_corners(sight, batch, kind)]
    for rows, parts in _polygons(sight, batch, kind):
        places, edges, shares, _ = parts.pieces()
        proposals.append((rows[places], edge_weights(edges, shares[:, 0])))
    return _joined(proposals)


def on_edges(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    own = _all_edges(batch, kind)
    for rows, parts in _polygons(sight, batch, kind):
        own[rows] = parts.on_outline()
    return _along_edges(sight, batch, *np.nonzero(own))


def at_midpoints(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    whole, proposals = _all_edges(batch, kind), []
    for rows, parts in _polygons(sight, batch, kind):
        whole[rows], (places, edges, shares, _) = parts.whole_edges(), parts.pieces()
        proposals.append((rows[places], edge_weights(edges, shares.mean(axis=1))))
    rows, edges = np.nonzero(whole)
    return _joined([(rows, edge_weights(edges, 0.5)), *proposals])


def at_centres(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    weights: Floats = np.full((len(batch.objects), 3), 1 / 3)
    for rows, parts in _polygons(sight, batch, kind):
        weights[rows] = parts.centres()
    # A quad's centre lies on its diagonal, and rounding may put it just outside both halves.
    rows = np.flatnonzero(weights.min(axis=1) > -1e-9)
    weights = np.maximum(weights[rows], 0)
    return rows, weights / weights.sum(axis=1, keepdims=True)


def _polygons(sight: Sight, batch: Batch, kind: ElementKind) -> Iterable[tuple[Ints, PolygonParts]]:
    return parts_by_mesh(sight.picker.scene, batch.objects, batch.elements) if kind == "triangle" else ()


def _joined(proposals: list[Proposal]) -> Proposal:
    return np.concatenate([rows for rows, _ in proposals]), np.concatenate([spots for _, spots in proposals])


def _at_corners(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    count = CORNER_COUNTS[kind]
    rows, corners = np.divmod(np.arange(len(batch.objects) * count), count)
    return rows, np.eye(3)[corners]


def _all_edges(batch: Batch, kind: ElementKind) -> Bools:
    """A mask with a row for each element, and a column for each of its edges."""
    return np.ones((len(batch.objects), 3 if kind == "triangle" else 1), bool)


def _along_edges(sight: Sight, batch: Batch, rows: Ints, firsts: Ints) -> Proposal:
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
    shares = np.where(length > 1e-6, np.minimum(np.maximum(shares, 0), 1), b[:, 2:] < a[:, 2:])
    # In a crowd, only the nearest edges are tried beside their nearest spot.
    tried = np.ones(shares.shape, bool)
    tried[np.argsort(np.hypot(*(origin + shares[:, :1] * run).T))[_MOST_STEPPED:], 1:] = False
    shares = shares * size_a / (shares * size_a + (1 - shares) * size_b)
    kept = kept[np.nonzero(tried)[0]]
    return rows[kept], edge_weights(firsts[kept], (enters + shares * (leaves - enters))[tried])
