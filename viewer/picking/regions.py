"""Box and lasso selection of objects, faces and vertices."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer import progress
from viewer.geometry.arrays import Bools, Floats, Ints, Size, unit
from viewer.kernels.gathering import Batch
from viewer.kernels.sampling import ANY, find_cut_out
from viewer.picking.elements import check_selected, whole_faces
from viewer.picking.faces import first_rows
from viewer.picking.gathering import UNLIMITED, batches, catalogue_of
from viewer.picking.sight import CORNER_COUNTS, Sight
from viewer.scene.anchoring import ROUNDING
from viewer.scene.camera import Camera
from viewer.scene.mesh import ELEMENT_KINDS, ElementKind, Mesh
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection, SelectionMode
from viewer.scene.shapes import box

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_TRIM_PIXELS = 1e-6
"""Cut off the outline's box, so that the outline crosses every face that covers it."""
_ATTEMPTS, _SMALL_ATTEMPTS, _SMALL_PIXELS = 32, 4, 3.0
"""How many spots of a face are tried before it counts as hidden or cut out; fewer on a small one."""
_REMEMBERED = 1 << 20
_ANY_SIZE = (1000, 1000)
_ON_SURFACE = 1e-4
"""How far under a surface a landmark may lie and still show, as a share of the picture's height."""


def select_region(
    picker: "Picker",
    camera: Camera,
    size: Size,
    outline: ArrayLike,
    mode: SelectionMode = "object",
    through: bool = False,
) -> Selection:
    """All that has a part within `outline` (k, 2): a part that shows or, with `through`, any that is drawn.

    Two pixels are the opposite corners of a box.
    """
    pixels = np.array(outline, np.float64).reshape(-1, 2)
    if not np.isfinite(pixels).all():
        raise ValueError("outline must be finite")
    if len(pixels) == 2:
        pixels = np.column_stack([pixels[[0, 1, 1, 0], 0], pixels[[0, 0, 1, 1], 1]])
    low = np.maximum(pixels.min(axis=0, initial=np.inf) + _TRIM_PIXELS, -0.5)
    high = np.minimum(pixels.max(axis=0, initial=-np.inf) - _TRIM_PIXELS, np.subtract(size, 0.5))
    if not (low < high).all():
        return Selection(mode)
    gathering = _Gathering(Sight(picker, camera, size, low, high, outline=pixels), mode, through)
    selection = gathering.gather()
    return whole_faces(picker.scene, selection) if mode == "face" else selection


def visible_points(picker: "Picker", camera: Camera, points: ArrayLike) -> Bools:
    """Whether each of `points` (n, 3) is before the camera, not cut away and behind no surface."""
    scene, places = picker.scene, np.asarray(points, np.float64).reshape(-1, 3)
    pixels, depths = camera.project(places, _ANY_SIZE)
    slack = _ON_SURFACE * np.abs(camera.height_at(depths)) + ROUNDING * np.abs(places).max(axis=1, initial=0)
    visible = np.isfinite(pixels).all(axis=1) & ((depths > 0) | (camera.ortho_height is not None))
    for section in scene.sections:
        visible &= (places - section.point) @ unit(section.normal) <= slack
    at = np.flatnonzero(visible)
    visible[at] = picker.pick_many(camera, _ANY_SIZE, pixels[at]).depth >= (depths - slack)[at]
    return visible


def prepare(picker: "Picker") -> None:
    """Build and compile all that snapping, regions and picks of points and lines need. Safe in a thread."""
    scene, camera = picker.scene, Camera()
    for kind in ELEMENT_KINDS:
        catalogue_of(scene, kind)
    for shape in scene.shapes:
        if isinstance(shape, Mesh) and shape.triangle_labels.faces is not None:
            first_rows(shape)
    sample = Scene()
    sample.add(box())
    select_region(type(picker)(sample), camera, (8, 8), [(0, 0), (7, 7)], "vertex")


class _Gathering:
    def __init__(self, sight: Sight, mode: SelectionMode, through: bool) -> None:
        self._sight, self._mode, self._through = sight, mode, through
        self._scene = sight.picker.scene
        self._world = sight.picker.world()
        self._has_cutouts = self._world.shapes.records["cutouts"].any()
        self._keys: list[Ints] = [np.empty(0, np.int64)]
        self._count = 0
        self._recent = np.zeros(_REMEMBERED, np.int64)
        """Most keys that were taken, inverted and each in the slot of its hash. It only saves work."""
        self._taken = np.zeros(len(self._scene), bool)
        self._budgets = np.zeros(len(self._scene), np.int64) if mode == "object" else UNLIMITED

    def gather(self) -> Selection:
        progress.report("Selecting", 0.0)
        if not self._through:
            objects, triangles = self._sight.survey()
            if self._mode != "vertex":
                keys = (
                    objects << 32 if self._mode == "object" else (objects << 32 | triangles)[triangles >= 0]
                )
                self._take(keys[np.diff(keys, prepend=-1) != 0])
        for kind, batch in self._batches():
            progress.report("Selecting", None)
            if self._mode == "vertex":
                self._try_corners(batch, kind)
            else:
                self._try_elements(batch, kind)
        keys = np.concatenate(self._keys)
        return Selection.of(self._mode, 0, keys)

    def _batches(self) -> Iterator[tuple[ElementKind, Batch]]:
        whole_objects = self._mode == "object"
        for kind in ("triangle",) if self._mode == "face" else ELEMENT_KINDS:
            # One leaf settles most objects, so all get that much before any gets more.
            for budget in (1, 2**62) if whole_objects else (0,):
                self._budgets[:] = np.where(self._taken, 0, budget)[: len(self._budgets)]
                walk = batches(
                    self._sight, kind, best_first=False, spheres=whole_objects, budgets=self._budgets
                )
                yield from ((kind, batch) for batch, _ in walk)

    def _try_corners(self, batch: Batch, kind: ElementKind) -> None:
        for corner in range(CORNER_COUNTS[kind]):
            keys = batch.objects << 32 | batch.vertices[:, corner]
            rows = np.flatnonzero(self._lacks(keys))
            weights = np.zeros((len(rows), 3))
            weights[:, corner] = 1
            self._take(keys[rows[self._try(batch, kind, rows, weights)[1]]])

    def _try_elements(self, batch: Batch, kind: ElementKind) -> None:
        keys = batch.objects << 32 | (batch.elements if self._mode == "face" else 0)
        rows = np.flatnonzero(self._lacks(keys))
        for attempt in range(ANY, 1 if kind == "point" else _ATTEMPTS):
            within, drawn = self._try(batch, kind, rows, attempt)
            self._take(keys[rows[drawn]])
            rows = rows[~drawn & (within | (attempt != ANY))]
            rows = rows[self._lacks(keys[rows])]
            if attempt + 1 == _SMALL_ATTEMPTS:
                corners = batch.corners[rows, : CORNER_COUNTS[kind]]
                small = _SMALL_PIXELS * self._sight.pixel_size(corners[:, 0, 2])
                rows = rows[np.ptp(corners, axis=1).max(axis=1) > small]
            if not len(rows):
                break

    def _try(self, batch: Batch, kind: ElementKind, rows: Ints, where: int | Floats) -> tuple[Bools, Bools]:
        """For a spot on each row: whether it is within the region, and whether it also counts."""
        weights, places = self._sight.spots(batch, kind, rows, where, facing=not self._through)
        within = places[:, 3] < np.inf
        drawn, at = within.copy(), np.flatnonzero(within)
        if len(at) and not self._through:
            drawn[at] = self._sight.sees(batch, kind, rows[at], places[at], self._mode == "object")
        elif self._has_cutouts and kind == "triangle":
            cut, spots = np.empty(len(at), bool), rows[at]
            find_cut_out(self._world.address, batch.objects[spots], batch.elements[spots], weights[at], cut)
            drawn[at] = ~cut
        return within, drawn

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
