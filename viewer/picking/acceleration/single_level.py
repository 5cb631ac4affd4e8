"""A single-level BVH over the triangles of all objects, which a picker in heavy use builds.

It saves most where objects overlap, or triangles are long and slanting. A ray is still carried into the
object of each leaf and meets the same triangle test there, so no digit of a hit changes. Its broad phase is
one ray-sphere test, against the sphere around the whole scene.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer import progress
from viewer.geometry.arrays import Floats, Ints
from viewer.kernels.bvh.blas import BLAS
from viewer.kernels.bvh.leaves import LEAF
from viewer.kernels.bvh.nodes import WIDTH, Bvh, leaf_of
from viewer.kernels.bvh.sah_build import build_sah_bvh
from viewer.kernels.compiling import in_python
from viewer.kernels.intersect.oriented_box import ORIENTED_BOX_BYTES
from viewer.kernels.memory import address_of, aligned
from viewer.kernels.records import one_record
from viewer.kernels.tlas.layout import INSTANCE, SHAPE
from viewer.kernels.tlas.single_level import (
    CORNER_BYTES,
    LEAF_SOURCE,
    box_leaves,
    fill_leaves,
    list_leaves,
    orient_leaves,
)
from viewer.kernels.workers import share
from viewer.picking.rays.single import SingleRayTracer

_CHUNK = 1 << 14
_FINEST, _FINEST_IF_CROWDED = 0.7, 1.1
"""A leaf gets at most this many boxes for each time that its triangles' area goes into its box's."""
_CROWDED = 12
"""Leaves in the way of the average line through the scene. With fewer, tighter boxes spare little."""
_MOST_BOXES = 64
_FEWEST_SPARE_BOXES, _MOST_SPARE_BOXES = 1 << 18, 1 << 21
"""More boxes fit the triangles more closely, and cost memory and time to build."""


class SingleLevelBvh:
    """To the kernels it is a TLAS of one more object, alone in it, whose leaves name their true objects."""

    def __init__(
        self, tlas: NDArray[Any], instances: NDArray[Any], matrices: Floats, used: Ints, triangles: int
    ) -> None:
        """It holds only for as long as the accelerator that owns these arrays."""
        count, sources = len(instances), np.empty(triangles, LEAF_SOURCE)
        self._instances, waiting = aligned(count + 1, INSTANCE), np.empty(tlas["stack_size"].item(), np.int32)
        self._instances[:count] = instances
        table = address_of(self._instances)
        listed = list_leaves(table, address_of(used), len(used), address_of(sources), address_of(waiting))
        self._blas = one_record(BLAS)
        self._shape = one_record(SHAPE, blas=address_of(self._blas))
        self._instances[count:] = one_record(
            INSTANCE,
            centre=tlas["centre"],
            radius=tlas["radius"],
            is_hittable=True,
            slot=-1,
            shape=address_of(self._shape),
            object_from_world=np.eye(3, 4),
        )
        frames = _frames(self._instances, used)
        self._leaves = _leaves_from(self._instances, frames, sources[:listed])
        bvh, is_crowded = _bvh_over(self._instances, matrices, self._leaves)
        self._nodes = bvh.nodes
        self._blas[["nodes", "root", "centre"]] = address_of(bvh.nodes), bvh.root, (*bvh.centre, 0)
        self._tlas, self._order = tlas.copy(), np.array([count], np.int32)
        self._tlas[["instances", "order"]] = address_of(self._instances), address_of(self._order)
        self.stack_size = bvh.stack_size + 3 * WIDTH
        self._tlas[["first_child", "leaves"]] = in_python(leaf_of)(0, 1), address_of(self._leaves)
        self._tlas["has_frames"] = (frames[used] != count).any()
        self._tlas["stack_size"] = self.stack_size
        self.address = address_of(self._tlas)
        self.tracer = SingleRayTracer(self.address, self.stack_size)
        if is_crowded:
            self._oriented_boxes = aligned(listed * ORIENTED_BOX_BYTES, np.uint8)
            self._tlas["oriented_boxes"] = address_of(self._oriented_boxes)
            given = self.address, address_of(matrices)
            _in_runs(listed, lambda run, room: orient_leaves(*given, run.start, run.stop, room))


def _in_runs(count: int, kernel: Callable[[slice, int], None]) -> None:
    """Call a kernel on all cores, with runs of leaves and the address of room for one leaf's corners."""

    def work(numbers: Iterator[int]) -> None:
        room = aligned(CORNER_BYTES, np.uint8)
        for number in numbers:
            kernel(slice(number * _CHUNK, min((number + 1) * _CHUNK, count)), address_of(room))

    share(-(-count // _CHUNK), work, lambda _: progress.report("Casting rays"))


def _frames(instances: NDArray[Any], used: Ints) -> Ints:
    """For each used object, the first with its transform. The last instance, where rays start, has none."""
    frames, numbers = np.zeros(len(instances), np.int64), np.append(len(instances) - 1, used)
    inverses = instances["object_from_world"][numbers].reshape(len(numbers), -1)
    transforms = np.column_stack([instances["position"][numbers], inverses]) + 0.0  # No -0.0 is left.
    keys = transforms.view(f"V{transforms[0].nbytes}").ravel()
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    frames[numbers] = numbers[firsts][kinds]
    return frames


def _leaves_from(instances: NDArray[Any], frames: Ints, sources: NDArray[Any]) -> NDArray[Any]:
    leaves = aligned(len(sources), LEAF)

    def fill(run: slice, _: int) -> None:
        given = address_of(instances), address_of(frames), address_of(sources[run])
        fill_leaves(*given, address_of(leaves[run]), run.stop - run.start)

    _in_runs(len(leaves), fill)
    return leaves


def _bvh_over(instances: NDArray[Any], matrices: Floats, leaves: NDArray[Any]) -> tuple[Bvh, bool]:
    """Also says whether the leaves are crowded."""
    corners, areas = _boxes(instances, matrices, leaves, np.ones(len(leaves), np.int64))
    x, y, z = (np.ptp(column) if len(column) else 0.0 for column in corners.T)
    is_crowded = bool(areas[:, 0].sum() > _CROWDED * (x * y + y * z + z * x))
    finest = _FINEST_IF_CROWDED if is_crowded else _FINEST
    if ((counts := _box_counts(areas[:, 0], areas[:, 1], finest)) > 1).any():
        corners = _boxes(instances, matrices, leaves, counts)[0]
    named = in_python(leaf_of)(np.arange(len(leaves), dtype=np.int32), np.bitwise_count(leaves["used_lanes"]))
    return build_sah_bvh(corners, named.repeat(counts)), is_crowded


def _boxes(
    instances: NDArray[Any], matrices: Floats, leaves: NDArray[Any], counts: Ints
) -> tuple[Floats, Floats]:
    """The corners of each leaf's `counts` boxes, and its two areas."""
    ends = np.concatenate([[0], np.cumsum(counts)])
    corners, areas = np.empty((2 * ends[-1], 3)), np.empty((len(leaves), 2))

    def box(run: slice, room: int) -> None:
        given = address_of(instances), address_of(matrices), address_of(leaves[run])
        written = address_of(ends[1:][run]), address_of(corners), address_of(areas[run])
        box_leaves(*given, run.stop - run.start, *written, room)

    _in_runs(len(leaves), box)
    return corners, areas


def _box_counts(areas: Floats, triangle_areas: Floats, finest: float) -> Ints:
    """k boxes have a kth of the area of one, so a budget is best shared by the square roots of the areas."""
    with np.errstate(all="ignore"):
        useful = np.fmin(finest * areas / triangle_areas, _MOST_BOXES)
        weights = np.sqrt(areas, where=useful >= 2, out=np.zeros(len(areas)))
        budget = np.clip(len(areas), _FEWEST_SPARE_BOXES, _MOST_SPARE_BOXES)
        return np.fmax(np.fmin(1 + weights * (budget / weights.sum()), useful), 1).astype(np.int64)
