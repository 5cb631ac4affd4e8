"""What lies behind a rectangle or an outline in the picture, and which of it can be seen."""

import math
from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats, Ints, Size, unit
from viewer.kernels.frustum.clipping import SCRATCH_SHAPE
from viewer.kernels.frustum.culling import Frustum
from viewer.kernels.frustum.gather import ElementBatch
from viewer.kernels.frustum.sampling import GIVEN, sample_elements, scatter_samples
from viewer.kernels.workers import share
from viewer.picking.frustum.outlines import rasterise
from viewer.picking.rays.camera_rays import principal_pixel
from viewer.picking.rays.clouds import hidden_by_clouds, widest_splat
from viewer.picking.rays.pixels import ON_SURFACE_PIXELS
from viewer.scene.annotations.anchoring import ROUNDING
from viewer.scene.camera import Camera
from viewer.scene.shapes.topology import ElementKind
from viewer.scene.visibility.near_plane import depth_range

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

CORNER_COUNTS: dict[ElementKind, int] = {"triangle": 3, "line": 2, "point": 1}
_OCCLUSION_MARGIN_PIXELS = 8.0
"""How deep one can see into a gap that is narrower than a pixel."""
_OCCLUSION_MARGIN_SPLATS = 16.0
"""Where a cloud is seen at a glancing angle, its splats cover points that lie this many radii deeper."""
_DENSE_SPLAT_PIXELS = 2.0
"""Up to this radius, the pre-pass's depths tell what a cloud hides. Wider splats are few enough to search."""
_SURROUNDING_PIXELS, _FRONT_LAYER_PIXELS = 3, 4.0
_GRID_OFFSET = np.array([0.00137, 0.00291])
"""Keeps the depth pre-pass's rays off edges with round coordinates, where a hidden face would tie."""
_SAMPLES_A_JOB = 1 << 15
_NO_OUTLINE, _NO_CELLS = np.empty((0, 2)), np.empty((0, 0), np.int32)


class PickFrustum:
    """The frustum behind the pixels from `low` to `high`, cut by the sections."""

    def __init__(
        self,
        picker: "Picker",
        camera: Camera,
        size: Size,
        low: ArrayLike,
        high: ArrayLike,
        *,
        outline: Floats | None = None,
        depths: tuple[float, float] | None = None,
    ) -> None:
        scene = picker.scene
        self.picker, self.camera, self.size = picker, camera, size
        with picker.reading() as accelerator:
            self._has_clouds = accelerator.shapes.has_clouds
        self._deepest_seen: Floats | None = None
        """For each cell, the depth beyond which a dense cloud hides all; NaN where splats are wide."""
        self.culls = scene.cull_backfaces
        self.eye, self._scratch = np.array(camera.eye), np.empty(SCRATCH_SHAPE)
        self.centre, half = np.add(low, high) / 2, np.subtract(high, low) / 2
        near, far = depths or depth_range(scene, camera)
        perspective, pixel = camera.ortho_height is None, float(camera.height_at(1.0)) / size[1]

        # In perspective the frustum leans toward the region, and otherwise it is shifted there.
        x, y = ((self.centre - principal_pixel(camera, size)) * pixel).tolist()
        stretch, skew, _, _ = camera.lens(size)
        dx, dy = (half * pixel).tolist()
        lean = np.array([[stretch, skew, -x * perspective], [0, -1, -y * perspective], [0, 0, 1]])
        self.from_eye = lean @ camera.basis
        if not perspective:
            self.eye += (x + skew * y) / stretch * camera.basis[0] - y * camera.basis[1]
        planes = [[0, 0, -1, near], [0, 0, 1, -far]]
        for a, b, reach in ((1, 0, dx), (-1, 0, dx), (0, 1, dy), (0, -1, dy)):
            planes.append([a, b, -reach, 0] if perspective else [a, b, 0, -reach])
        for section in scene.sections:
            normal = unit(section.normal)
            across = np.linalg.solve(self.from_eye.T, normal)
            planes.append([*across, normal @ (self.eye - section.point)])

        corner = np.floor(low) - 1 + _GRID_OFFSET - self.centre
        self._grid = math.ceil(half[1] - corner[1]), math.ceil(half[0] - corner[0])
        outline = _NO_OUTLINE if outline is None else np.ascontiguousarray(outline - self.centre)
        windings, crossed = (
            rasterise(outline - corner, self._grid) if len(outline) else (_NO_CELLS, _NO_CELLS)
        )
        rounding = 2 * ROUNDING * (max(map(abs, camera.eye)) + max(abs(near), abs(far)))
        self.frustum = Frustum(
            perspective, pixel, float(near), float(far), np.array(planes, np.float64), rounding,
            outline, float(corner[0]), float(corner[1]), windings, crossed, np.empty((0, 0)), 0.0,
        )  # fmt: skip

    def pixel_size(self, depth: float | Floats) -> float | Floats:
        return self.camera.height_at(depth) / self.size[1]

    def samples(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, where: int | Floats, *, facing: bool = True
    ) -> tuple[Floats, Floats]:
        """Weights (n, 3), and pixel, depth and rank (n, 4), of a sample on each of a batch's `rows`.

        `where` is the weights, or ANY_SAMPLE to find some. The rank is infinite unless the sample
        lies in the frustum and, with `facing`, on a face that is not seen edge-on.
        """
        attempt, weights = (where, np.empty((len(rows), 3))) if isinstance(where, int) else (GIVEN, where)
        places, count = np.empty((len(rows), 4)), CORNER_COUNTS[kind]
        elements = batch.corners, batch.inside, count, rows
        sample_elements(
            self.frustum, *elements, attempt, facing or self.culls, weights, places, self._scratch
        )
        return weights, places

    def scattered_samples(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, attempts: range, *, facing: bool
    ) -> tuple[Ints, Floats, Floats]:
        """The rows, weights and places of further samples, but for those that are plainly not seen."""
        step = _SAMPLES_A_JOB // len(attempts)
        pieces = {}

        def work(jobs: Iterator[int]) -> None:
            room = min(step, len(rows)) * len(attempts)
            found = np.empty(room, np.int64), np.empty((room, 3)), np.empty((room, 4))
            scratch, span = np.empty(SCRATCH_SHAPE), (attempts.start, attempts.stop)
            for job in jobs:
                elements = batch.corners, batch.inside, CORNER_COUNTS[kind], rows[job * step :][:step]
                count = scatter_samples(self.frustum, *elements, span, facing or self.culls, *found, scratch)
                pieces[job] = [each[:count].copy() for each in found]

        share(max(-(-len(rows) // step), 1), work)
        sampled, weights, places = map(np.concatenate, zip(*map(pieces.get, sorted(pieces)), strict=True))
        return sampled, weights, places

    def sees(
        self, batch: ElementBatch, kind: ElementKind, rows: Ints, places: Floats, spheres: bool = False
    ) -> Bools:
        """Whether each sample shows. With `spheres`, any part of its object that shows there will do."""
        seen = places[:, 2] < np.inf
        if not seen.all():
            rows, places = rows[seen], places.compress(seen, axis=0)
        if not len(rows):
            return seen
        pixels = places[:, :2] + self.centre
        hits = self.picker.pick_many(self.camera, self.size, pixels, clouds=False)
        behind, rounding = places[:, 2] - hits.depth, self.frustum.rounding
        if kind == "triangle":
            own = hits.object_id == batch.objects[rows]
            if not spheres:
                own &= hits.triangle == batch.elements[rows]
            # Of two faces in one place, either may be hit.
            shows = own | (np.abs(behind) <= 64 * rounding)
        else:
            shows = behind <= ON_SURFACE_PIXELS * self.pixel_size(places[:, 2]) + rounding
        if self._has_clouds:
            shows[shows] = ~self._behind_clouds(pixels.compress(shows, axis=0), places[shows, 2])
        seen[seen] = shows
        return seen

    def depth_prepass(self, hide: bool = True) -> tuple[Ints, Ints]:
        """Cast a ray through each pixel. With `hide`, their depths become the occlusion map.

        Returns the objects and triangles that were hit within the outline.
        """
        frustum, (rows, columns) = self.frustum, self._grid
        left, top = self.centre + np.array([frustum.left, frustum.top])
        rim = _SURROUNDING_PIXELS if self._has_clouds else 0
        pixels = np.empty((rows + 1 + 2 * rim, columns + 1 + 2 * rim, 2))
        pixels[..., 0] = left + np.arange(-rim, columns + 1 + rim)
        pixels[..., 1] = top + np.arange(-rim, rows + 1 + rim)[:, None]
        hits = self.picker.pick_many(self.camera, self.size, pixels.reshape(-1, 2))
        if hide:
            self._keep_depths(hits.depth.reshape(pixels.shape[:2]), rim)
        inside = np.zeros((rows + 1, columns + 1), bool)
        if len(frustum.outline):
            uncrossed = np.diff(np.diff(frustum.crossed, axis=0), axis=1) == 0
            inside[2:-1, 2:-1] = ((frustum.windings != 0) & uncrossed)[2:, 2:]
        met = np.flatnonzero(np.pad(inside, rim).ravel() & (hits.object_id >= 0))
        # What shows only through a chance gap between splats does not count.
        met = met[~self._behind_clouds(pixels.reshape(-1, 2)[met], hits.depth[met])] if rim else met
        return hits.object_id[met].astype(np.int64), hits.triangle[met].astype(np.int64)

    def _keep_depths(self, depths: Floats, rim: int) -> None:
        """From those at the corners of the grid's cells, and of a rim of cells more if there are clouds."""
        corners = depths[1:, 1:], depths[1:, :-1], depths[:-1, 1:], depths[:-1, :-1]
        grid = slice(rim, rim + self._grid[0]), slice(rim, rim + self._grid[1])
        farthest = reduce(np.maximum, corners)[grid]
        pixel = self.pixel_size(farthest)
        margin = _OCCLUSION_MARGIN_PIXELS * pixel + _OCCLUSION_MARGIN_SPLATS * widest_splat(
            self.picker, pixel
        )
        self.frustum = self.frustum._replace(occlusion_map=farthest + margin)
        if rim:
            # As in `hidden_by_clouds`, a place shows unless all four sides are nearer. The least depth of a
            # cell closes chance gaps.
            nearest, sides = reduce(np.minimum, corners), (slice(2 * rim, None), slice(None, -2 * rim))
            deepest = reduce(np.maximum, (nearest[y, x] for y in sides for x in sides))
            pixel = self.pixel_size(nearest[grid])
            is_dense = widest_splat(self.picker, pixel) <= _DENSE_SPLAT_PIXELS * pixel
            self._deepest_seen = np.where(is_dense, deepest + _FRONT_LAYER_PIXELS * pixel, np.nan)

    def _behind_clouds(self, pixels: Floats, depths: Floats) -> Bools:
        """By the pre-pass where it can tell, and elsewhere by a search."""
        hidden, doubted = np.zeros(len(depths), bool), np.arange(len(depths))
        if self._deepest_seen is not None:
            columns, rows = (
                (pixels - (self.centre + np.array([self.frustum.left, self.frustum.top]))).astype(np.intp).T
            )
            deepest = self._deepest_seen.take(np.ravel_multi_index((rows, columns), self._grid, mode="clip"))
            hidden, doubted = depths > deepest, np.flatnonzero(np.isnan(deepest))
        hidden[doubted] = hidden_by_clouds(
            self.picker, self.camera, self.size, pixels[doubted], depths[doubted]
        )
        return hidden
