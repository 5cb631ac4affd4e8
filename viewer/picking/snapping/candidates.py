"""The rules for snapping and picking: each proposes some samples on every element of a batch."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.kernels.frustum.gather import ElementBatch
from viewer.picking.edges.mesh_edges import surface_edges
from viewer.picking.elements.polygon_parts import PolygonParts, edge_weights, parts_by_mesh
from viewer.picking.elements.selections import by_mesh
from viewer.picking.frustum.pick_frustum import CORNER_COUNTS, PickFrustum
from viewer.scene.connectivity.flatness import diagonals
from viewer.scene.shapes.topology import ElementKind

Candidates: TypeAlias = tuple[Ints, Floats]
"""Rows of a batch, with a sample's weights (n, 3) for each."""
Rule: TypeAlias = Callable[[PickFrustum, ElementBatch, ElementKind], Candidates]

_STEPS_PIXELS = np.array([0, *range(-7, 0), *range(1, 8)])
"""Where else to try along an edge, whose nearest sample may be hidden."""
_MOST_STEPPED = 64


def at_vertices(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    candidates = [_at_corners(pick_frustum, batch, kind)]
    for rows, parts in _polygons(pick_frustum, batch, kind):
        places, edges, shares, _ = parts.stretches()
        candidates.append((rows[places], edge_weights(edges, shares[:, 0])))
    return _joined(candidates)


def on_edges(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    own = ~_diagonals(pick_frustum, batch, kind)
    for rows, parts in _polygons(pick_frustum, batch, kind):
        own[rows] = parts.on_outline()
    return _along_edges(pick_frustum, batch, *np.nonzero(own))


def on_creases(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    """Only the edges that a person sees, and not those between the facets of a curved face."""
    sharp = np.zeros((len(batch.objects), 3), bool)
    for mesh, rows in by_mesh(pick_frustum.picker.scene, batch.objects):
        sharp[rows] = surface_edges(mesh).segments_at(mesh, batch.elements[rows]) >= 0
    return _along_edges(pick_frustum, batch, *np.nonzero(sharp))


def at_midpoints(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    whole, candidates = ~_diagonals(pick_frustum, batch, kind), []
    for rows, parts in _polygons(pick_frustum, batch, kind):
        whole[rows], (places, edges, shares, _) = parts.whole_edges(), parts.stretches()
        candidates.append((rows[places], edge_weights(edges, shares.mean(axis=1))))
    rows, edges = np.nonzero(whole)
    return _joined([(rows, edge_weights(edges, 0.5)), *candidates])


def at_centres(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    weights: Floats = np.full((len(batch.objects), 3), 1 / 3)
    weights[_diagonals(pick_frustum, batch, kind).any(axis=1)] = -1
    for rows, parts in _polygons(pick_frustum, batch, kind):
        weights[rows] = parts.centres()
    for mesh, places in by_mesh(pick_frustum.picker.scene, batch.objects):
        if mesh.cad_faces:  # They may be curved. The flat ones are found as patches.
            weights[places] = -1
    # A quad's centre lies on its diagonal, and rounding may put it just outside both halves.
    rows = np.flatnonzero(weights.min(axis=1) > -1e-9)
    weights = np.maximum(weights[rows], 0)
    return rows, weights / weights.sum(axis=1, keepdims=True)


def _polygons(
    pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind
) -> Iterable[tuple[Ints, PolygonParts]]:
    return (
        parts_by_mesh(pick_frustum.picker.scene, batch.objects, batch.elements) if kind == "triangle" else ()
    )


def _joined(candidates: list[Candidates]) -> Candidates:
    return np.concatenate([rows for rows, _ in candidates]), np.concatenate(
        [samples for _, samples in candidates]
    )


def _at_corners(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Candidates:
    count = CORNER_COUNTS[kind]
    rows, corners = np.divmod(np.arange(len(batch.objects) * count), count)
    return rows, np.eye(3)[corners]


def _diagonals(pick_frustum: PickFrustum, batch: ElementBatch, kind: ElementKind) -> Bools:
    """Which edges lie within a flat face: a row for each element, and a column for each of its edges."""
    flat = np.zeros((len(batch.objects), 3 if kind == "triangle" else 1), bool)
    for mesh, rows in by_mesh(pick_frustum.picker.scene, batch.objects) if kind == "triangle" else ():
        flat[rows] = diagonals(mesh, batch.elements[rows])
    return flat


def _along_edges(pick_frustum: PickFrustum, batch: ElementBatch, rows: Ints, firsts: Ints) -> Candidates:
    """Samples on each edge's stretch in the pick frustum: the nearest to the cursor, and some beside it."""
    planes, seconds = pick_frustum.frustum.planes, (firsts + 1) % 3
    start, end = batch.corners[rows, firsts], batch.corners[rows, seconds]
    before, after = (corner @ planes[:, :3].T + planes[:, 3] for corner in (start, end))
    before, after = (
        np.where(np.abs(each) > pick_frustum.frustum.rounding, each, 0) for each in (before, after)
    )
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossing = before / (before - after)
        enters, leaves = (
            np.where(before > 0, crossing, 0).max(axis=1),
            np.where(after > 0, crossing, 1).min(axis=1),
        )
        kept = np.flatnonzero((enters < leaves) & ~((before > 0) & (after > 0)).any(axis=1))
        enters, leaves, start, span = enters[kept, None], leaves[kept, None], start[kept], (end - start)[kept]
        a, b = start + enters * span, start + leaves * span
        size_a, size_b = pick_frustum.pixel_size(a[:, 2:]), pick_frustum.pixel_size(b[:, 2:])
        origin, run = a[:, :2] / size_a, b[:, :2] / size_b - a[:, :2] / size_a
        length = np.hypot(run[:, :1], run[:, 1:])
        shares = (_STEPS_PIXELS - (origin * run).sum(axis=1, keepdims=True) / length) / length
    # An edge that is seen end-on shows its nearer end.
    shares = np.where(length > 1e-6, np.minimum(np.maximum(shares, 0), 1), b[:, 2:] < a[:, 2:])
    # In a crowd, only the nearest edges are tried beside their nearest sample.
    tried = np.ones(shares.shape, bool)
    tried[np.argsort(np.hypot(*(origin + shares[:, :1] * run).T))[_MOST_STEPPED:], 1:] = False
    shares = shares * size_a / (shares * size_a + (1 - shares) * size_b)
    kept = kept[np.nonzero(tried)[0]]
    return rows[kept], edge_weights(firsts[kept], (enters + shares * (leaves - enters))[tried])
