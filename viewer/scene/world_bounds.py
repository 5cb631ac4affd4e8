"""The boxes around a scene's objects, kept up to date as they change.

A shape's own box gives a quick box in the world, which is too large once the object is turned. The tight one
needs its vertices, so it is found by branch and bound, only for objects that may reach the outside.
"""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, in_blocks, read_only
from viewer.geometry.bounds import EMPTY, box_of, transform_boxes
from viewer.geometry.runs import distinct
from viewer.scene.objects.hierarchy import Hierarchy
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape
from viewer.scene.visibility.strays import bulk_of_scene

_BLOCK = 512
"""Consecutive vertices lie close together in most files, so a box around each block rules most out."""
_MANY_VERTICES = 32 * _BLOCK
_PRODUCTS = 1 << 20
"""Of a vertex and an axis, held at a time."""
_past_float64 = np.errstate(over="ignore", invalid="ignore")
"""A damaged file may reach that far. Its box is then not finite, which those who use it allow for."""

_BLOCK_BOXES = WeakKeyDictionary[Mesh, Floats]()
_LAST_EXTENTS = WeakKeyDictionary[Mesh, tuple[Floats, Floats]]()
"""Of each large mesh, with their axes, so that dragging it reads no vertices."""


class WorldBounds:
    def __init__(self) -> None:
        self._revision = -1
        self.boxes: Floats = np.empty((0, 2, 3))
        """Each object's quick box (n, 2, 3), and room for more; empty for a group or a hidden object."""
        self.whole: Floats = EMPTY
        self._bulk: Floats | None = None
        self._best: Floats = self.boxes
        """The best box known for each object."""
        self._is_tight: Bools = np.empty((0, 3), bool)
        """Along which axes that is the least one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return WorldBounds, ()

    def updated(self, scene: Hierarchy) -> "WorldBounds":
        if scene.journal.revision == self._revision:
            return self
        with scene.journal.lock:
            changed = scene.journal.changed_since(self._revision)
            if changed is None:
                everything = np.arange(scene.row_count)
                self.boxes, self._is_tight = _quick_boxes(scene, everything)
                self._best = self.boxes.copy()
                self.whole = self.tight_box(scene, everything)
            elif len(changed):
                self._update(scene, changed.ravel())
            if changed is None or len(changed):
                self._bulk = None
            self._revision = scene.journal.revision
        return self

    def bulk(self, scene: Hierarchy) -> Floats:
        with scene.journal.lock:
            if self._bulk is None:
                self._bulk = bulk_of_scene(scene, self.boxes[: scene.row_count], self.whole)
            return self._bulk

    @_past_float64
    def tight_box(self, scene: Hierarchy, objects: Ints, known: Floats = EMPTY) -> Floats:
        """The least box around some objects and a known box. Call it under the scene's lock."""
        boxes, is_tight, count = self._best.take(objects, 0), self._is_tight.take(objects, 0), 1
        while True:
            box = box_of(np.concatenate([boxes, known[None]]).reshape(-1, 3))
            if is_tight.all():
                return read_only(box)
            gaps = np.fmin(np.abs(boxes - box), np.inf)
            is_sure = ((gaps == 0) & is_tight[:, None]).any(axis=0) | (box == known)
            if is_sure.all() or np.isnan(box).any():
                return read_only(box)
            # Tighten those nearest to each side that is in doubt, more of them in each round.
            gaps = np.where(is_tight[:, None], np.inf, gaps)[:, ~is_sure]
            nearest = np.argpartition(gaps, min(count, len(gaps)) - 1, axis=0)[:count]
            rows = distinct(nearest[np.take_along_axis(gaps, nearest, 0) < np.inf])
            tightened = np.where(is_tight[rows, None], boxes[rows], _tight_boxes(scene, objects[rows]))
            boxes[rows] = self._best[objects[rows]] = tightened
            is_tight[rows] = self._is_tight[objects[rows]] = True
            count *= 4

    def _update(self, scene: Hierarchy, changed: Ints) -> None:
        if scene.row_count > len(self.boxes):
            spare = np.full((scene.row_count * 5 // 4 - len(self.boxes), 2, 3), np.nan)
            self.boxes, self._best = np.concatenate([self.boxes, spare]), np.concatenate([self._best, spare])
            self._is_tight = np.concatenate([self._is_tight, np.ones((len(spare), 3), bool)])
        may_shrink = (self._best[changed] == self.whole).any()
        self.boxes[changed], self._is_tight[changed] = _quick_boxes(scene, changed)
        self._best[changed] = self.boxes[changed]
        if may_shrink:
            self.whole = self.tight_box(scene, np.arange(scene.row_count))
        else:
            self.whole = self.tight_box(scene, changed, self.whole)


@_past_float64
def _quick_boxes(scene: Hierarchy, objects: Ints) -> tuple[Floats, Bools]:
    """Also along which axes they are tight: those that run along an axis of the object."""
    shapes, slots = scene.shapes, np.where(scene.shown[objects], scene.shape_ids[objects], -1)
    if len(objects) < len(shapes):
        local = np.array([EMPTY if slot < 0 else shapes[slot].bounds for slot in slots.tolist()])
        slots = np.arange(len(objects))
    else:
        local = np.array([*(shape.bounds for shape in shapes), EMPTY])  # The last row serves -1.
    boxes, is_tight = np.empty((len(objects), 2, 3)), np.empty((len(objects), 3), bool)
    for block in in_blocks(len(objects)):
        transforms = scene.world_from_object.take(objects[block], axis=0)
        boxes[block], is_tight[block] = _placed_boxes(transforms, local[slots[block]])
    return boxes, is_tight


def _placed_boxes(transforms: Floats, local: Floats) -> tuple[Floats, Bools]:
    boxes = transform_boxes(transforms, local)
    # A quarter turn leaves rounding in place of its zeros.
    x, y, z = np.abs(transforms[:, :3, :3]).transpose(2, 0, 1)
    is_aligned = x + y + z <= np.maximum(np.maximum(x, y), z) * (1 + 1e-15)
    return boxes, is_aligned | ~np.isfinite(boxes[:, 0] + boxes[:, 1]).all(axis=1, keepdims=True)


def _tight_boxes(scene: Hierarchy, objects: Ints) -> Floats:
    transforms, slots = scene.world_from_object[objects], scene.shape_ids[objects]
    boxes, order = np.empty((len(objects), 2, 3)), np.argsort(slots)
    for rows in np.split(order, np.flatnonzero(np.diff(slots[order])) + 1):
        axes = transforms[rows, :3, :3].reshape(-1, 3)
        boxes[rows] = _extents(scene.shapes[slots[rows[0]]], axes).reshape(-1, 3, 2).mT
    return boxes + transforms[:, None, :3, 3]


def _extents(shape: Shape, axes: Floats) -> Floats:
    """The least and the greatest product (n, 2) of each of `axes` (n, 3) with a point of the shape."""
    if not isinstance(shape, Mesh):
        return np.outer(shape.radius * np.linalg.norm(axes, axis=1), (-1, 1))
    if (last := _LAST_EXTENTS.get(shape)) and np.array_equal(last[0], axes):
        return last[1]
    vertices = shape.vertices if shape.used_vertices is None else shape.vertices[shape.used_vertices]
    if len(vertices) < _MANY_VERTICES:
        vertices, step = _finite(vertices), _PRODUCTS // len(vertices)
        return np.concatenate([_ranges(vertices, axes[at : at + step]) for at in range(0, len(axes), step)])
    if shape not in _BLOCK_BOXES:
        _BLOCK_BOXES[shape] = _block_boxes(vertices)
    extents = np.array([_range_by_blocks(vertices, _BLOCK_BOXES[shape], axis) for axis in axes])
    _LAST_EXTENTS[shape] = axes, extents
    return extents


def _finite(vertices: Floats) -> Floats:
    return vertices if np.isfinite(vertices).all() else vertices[np.isfinite(vertices).all(axis=1)]


def _ranges(vertices: Floats, axes: Floats) -> Floats:
    x, y, z = np.array(vertices.T, np.float64, order="C")
    products = axes[:, :1] * x + axes[:, 1:2] * y + axes[:, 2:] * z
    return np.column_stack([products.min(axis=1, initial=np.inf), products.max(axis=1, initial=-np.inf)])


def _block_boxes(vertices: Floats) -> Floats:
    starts = np.arange(0, len(vertices), _BLOCK)
    return np.stack([np.fmin.reduceat(vertices, starts), np.fmax.reduceat(vertices, starts)], axis=1)


def _range_by_blocks(vertices: Floats, boxes: Floats, axis: Floats) -> tuple[float, float]:
    ((low, high),) = _ranges(_finite(vertices[:: _BLOCK // 2]), axis[None])
    ends = boxes * axis
    is_within = (ends.min(axis=1).sum(axis=1) >= low) & (ends.max(axis=1).sum(axis=1) <= high)
    blocks = np.flatnonzero(~is_within)
    for at in range(0, len(blocks), 64):
        rows = (blocks[at : at + 64, None] * _BLOCK + np.arange(_BLOCK)).ravel()
        ((least, most),) = _ranges(_finite(vertices.take(rows, 0, mode="clip")), axis[None])
        low, high = min(low, least), max(high, most)
    return low, high
