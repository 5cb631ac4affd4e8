"""Going through all that lies behind a region, and keeping what counts.

An element counts once a sample on it is found that lies within the region and is drawn, or also seen.
"""

from collections.abc import Iterator

import numpy as np

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.kernels.frustum.gather import ElementBatch
from viewer.kernels.frustum.sampling import ANY_SAMPLE, find_cut_out
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.elements.polygon_parts import edge_weights, parts_by_mesh
from viewer.picking.elements.selections import check_selected
from viewer.picking.frustum.gather import UNLIMITED, batches
from viewer.picking.frustum.pick_frustum import CORNER_COUNTS, PickFrustum
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

_CORNER_ATTEMPTS, _LATER_ATTEMPTS = range(1, 4), (range(4, 10), range(10, 32))
"""After an element's middle its corners are tried, and then more where a part may lie between them. Those of
one range are tried together, as rays are quickest in large batches."""
_SMALL_PIXELS, _THIN_PIXELS = 3.0, 1.0
_FEW_ELEMENTS = 20_000
"""In a scene of no more, a face can have every attempt, and vertices are tested sooner than pixels."""
_SLIVER_TESTS, _LEAST_SLIVER_TESTS = 300_000, 8
"""Triangles tested for a sliver that shows, among all objects that seem hidden and for each of them."""
_REMEMBERED = 1 << 20


class RegionQuery:
    def __init__(
        self, accelerator: Accelerator, pick_frustum: PickFrustum, mode: SelectionMode, through: bool
    ) -> None:
        self._pick_frustum, self._mode = pick_frustum, mode
        self._scene, self._accelerator = pick_frustum.picker.scene, accelerator
        self._has_cutouts = accelerator.shapes.has_cutouts
        self._kinds = ELEMENT_KINDS[:1] if mode == "face" else ELEMENT_KINDS
        counts = {
            kind: accelerator.shapes.elements(kind).count_in(accelerator.mirror) for kind in self._kinds
        }
        self._total = sum(counts.values())
        self._through = through or not (counts["triangle"] or accelerator.shapes.has_clouds)
        self._inside_counts = self._through and not (self._has_cutouts or pick_frustum.culls)
        self._keys: list[Ints] = [np.empty(0, np.int64)]
        self._count, self._fraction = 0, 0.0
        self._recent = np.zeros(_REMEMBERED, np.int64)
        """Most keys that were taken, inverted and each in the slot of its hash. It only saves work."""
        self._taken = np.zeros(accelerator.mirror.capacity, bool)
        self._budgets = np.zeros(accelerator.mirror.capacity, np.int64) if mode == "object" else UNLIMITED

    def run(self) -> Selection:
        """The rays that it casts report as part of its own progress."""
        listen = progress.listener.get()
        token = progress.listener.set(listen and (lambda *_: listen("Selecting", self._fraction)))
        try:
            return self._run()
        finally:
            progress.listener.reset(token)

    def _run(self) -> Selection:
        progress.report("Selecting")
        done = 0
        if self._wants_prepass():
            self._depth_prepass()
        for kind, batch in self._batches():
            self._fraction = min(done / self._total, 1.0)
            progress.report("Selecting")
            done += len(batch.objects)
            if self._mode == "vertex":
                self._try_corners(batch, kind)
            else:
                self._try_elements(batch, kind)
        return Selection.of(self._mode, 0, np.concatenate(self._keys))

    def _wants_prepass(self) -> bool:
        if self._mode == "vertex":
            return not self._through and self._total > _FEW_ELEMENTS
        # Trying samples can miss a sprig of a cut-out face, or the rim of a sphere.
        has_spheres = self._mode == "object" and bool(self._accelerator.shapes.records["is_sphere"].any())
        return not self._through or self._has_cutouts or has_spheres

    def _depth_prepass(self) -> None:
        objects, triangles = self._pick_frustum.depth_prepass(hide=not self._through)
        if self._mode != "vertex":
            keys = objects << 32 if self._mode == "object" else (objects << 32 | triangles)[triangles >= 0]
            self._take(keys[np.diff(keys, prepend=-1) != 0])

    def _batches(self) -> Iterator[tuple[ElementKind, ElementBatch]]:
        spheres = self._mode == "object"
        for kind in self._kinds:
            for budget in self._rounds(kind):
                self._budgets[:] = np.where(self._taken, 0, budget)[: len(self._budgets)]
                found = batches(
                    self._pick_frustum,
                    kind,
                    best_first=False,
                    spheres=spheres,
                    budgets=self._budgets,
                    place_inside=not self._inside_counts,
                )
                yield from ((kind, batch) for batch, _ in found)

    def _rounds(self, kind: ElementKind) -> Iterator[int]:
        """How many elements each object that is still in doubt may give, in each traversal."""
        # One leaf settles most objects, so all get that much before any gets more.
        yield 1
        if self._mode == "object":
            in_doubt = int(np.count_nonzero(self._budgets[~self._taken] <= 0))
            if in_doubt and kind == "triangle" and not self._through:
                # The depth pre-pass has found all that show by as much as a pixel.
                yield max(_SLIVER_TESTS // in_doubt, _LEAST_SLIVER_TESTS)
            elif in_doubt:
                yield 2**62

    def _try_corners(self, batch: ElementBatch, kind: ElementKind) -> None:
        for corner in range(CORNER_COUNTS[kind]):
            keys = batch.objects << 32 | batch.vertices[:, corner]
            rows = self._in_doubt(batch, keys)
            weights = np.zeros((len(rows), 3))
            weights[:, corner] = 1
            self._take(keys[rows[self._try(batch, kind, rows, weights)[1]]])
        if kind == "triangle":
            self._try_straight_corners(batch)

    def _try_straight_corners(self, batch: ElementBatch) -> None:
        # A quad has one only to meet its neighbours, which then bring that vertex.
        for rows, parts in parts_by_mesh(self._scene, batch.objects, batch.elements, least_size=3):
            places, edges, shares, vertices = parts.stretches()
            if len(rows := rows[places]):
                counted = batch.inside[rows] & self._inside_counts
                weights = edge_weights(edges, shares[:, 0])[~counted]
                counted[~counted] = self._try(batch, "triangle", rows[~counted], weights)[1]
                self._take((batch.objects[rows] << 32 | vertices)[counted])

    def _try_elements(self, batch: ElementBatch, kind: ElementKind) -> None:
        keys = batch.objects << 32 | (batch.elements if self._mode == "face" else 0)
        rows = self._in_doubt(batch, keys)
        within, counted = self._try(batch, kind, rows, ANY_SAMPLE)
        self._take(keys[rows[counted]])
        rows = rows[within & ~counted]
        for attempts in () if kind == "point" else (_CORNER_ATTEMPTS, *_LATER_ATTEMPTS):
            if attempts == _LATER_ATTEMPTS[0] and self._total > _FEW_ELEMENTS:
                rows = rows[self._may_be_missed(batch.corners[rows, : CORNER_COUNTS[kind]])]
            if not len(rows := rows[self._lacks(keys[rows])]):
                break
            samples = self._pick_frustum.scattered_samples(
                batch, kind, rows, attempts, facing=not self._through
            )
            is_found = np.zeros(len(keys), bool)
            is_found[samples[0][self._which_count(batch, kind, *samples)]] = True
            self._take(keys[is_found])
            rows = rows[~is_found[rows]]

    def _in_doubt(self, batch: ElementBatch, keys: Ints) -> Ints:
        """Take what needs no test, and return the rows that do."""
        lacking = self._lacks(keys)
        if self._inside_counts:
            self._take(keys[lacking & batch.inside])
            lacking &= ~batch.inside
        return np.flatnonzero(lacking)

    def _may_be_missed(self, corners: Floats) -> Bools:
        """Which elements are long, and thin enough to lie between the pre-pass's rays, if there was one."""
        depths = corners[..., 2:]
        pixels = corners[..., :2] / self._pick_frustum.pixel_size(
            np.maximum(depths, self._pick_frustum.frustum.near)
        )
        (ax, ay), (bx, by) = (pixels[:, 1] - pixels[:, 0]).T, (pixels[:, -1] - pixels[:, 0]).T
        length = np.maximum(np.hypot(ax, ay), np.hypot(bx, by))
        thin = np.abs(ax * by - ay * bx) < _THIN_PIXELS * length
        return (length > _SMALL_PIXELS) & (thin | self._through)

    def _try(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, where: int | Floats
    ) -> tuple[Bools, Bools]:
        """For a sample on each row: whether it is within the region, and whether it also counts."""
        weights, places = self._pick_frustum.samples(batch, kind, rows, where, facing=not self._through)
        within = places[:, 3] < np.inf
        counted, at = within.copy(), np.flatnonzero(within)
        counted[at] = self._which_count(batch, kind, rows[at], weights.take(at, 0), places.take(at, 0))
        return within, counted

    def _which_count(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, weights: Floats, places: Floats
    ) -> Bools:
        """Which samples within the region are seen or, going through, are drawn."""
        if not self._through:
            return self._pick_frustum.sees(batch, kind, rows, places, self._mode == "object")
        cut = np.zeros(len(rows), bool)
        if self._has_cutouts and kind == "triangle":
            # At the very edge, a repeating texture gives the texel of its other side.
            inset = weights + 1e-6 * (1 / 3 - weights)
            find_cut_out(self._accelerator.address, batch.objects[rows], batch.elements[rows], inset, cut)
        return ~cut

    def _lacks(self, keys: Ints) -> Bools:
        return ~self._taken[keys >> 32] if self._mode == "object" else self._recent[_slots(keys)] != ~keys

    def _take(self, keys: Ints) -> None:
        self._keys.append(keys)
        if self._mode == "object":
            self._taken[keys >> 32], self._budgets[keys >> 32] = True, 0
        else:
            self._recent[_slots(keys)] = ~keys
            self._count += len(keys)
            check_selected(self._count)


def _slots(keys: Ints) -> Ints:
    return (keys + (keys >> 32) * 40507) & (_REMEMBERED - 1)
