"""The creases on the graphics card. Those of an object are found once it is large enough in a picture."""

from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np

from viewer.drawing.batching.batches import BatchSet
from viewer.drawing.batching.draw_calls import DrawCall, gather_calls
from viewer.drawing.creases.batching import CreaseBatches, batch_creases
from viewer.drawing.creases.finding import QUICK_TRIANGLES, known_creases
from viewer.drawing.gpu.buffers import GeometryBuffers, SharedBuffers
from viewer.drawing.gpu.instance_table import InstanceTable
from viewer.drawing.view import View
from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.scene.shapes.mesh import Mesh

_LEAST_RADIUS = 12
"""Of an object, in window units. Lines would only darken a smaller one."""
_MOST_INK = 2.0
"""The area of an object's lines, seen or not, over the square of its radius. Past it they crowd."""
_MOST_OBJECTS = 20_000
"""Past this many, those out of sight are forgotten."""
_QUICK_OBJECTS = 64
"""In a scene of no more, what little there is to do is done within the frame."""


class CreaseLines:
    def __init__(self, shared: SharedBuffers, table: InstanceTable) -> None:
        self._shared, self._table = shared, table
        self._batches: CreaseBatches | None = None
        self._buffers: dict[int, GeometryBuffers] = {}
        self._future: Future[CreaseBatches] | None = None
        self._covered: tuple[BatchSet, Bools] | None = None
        self.version = 0
        """Grows whenever lines arrive from the background."""

    @property
    def pending(self) -> bool:
        return self._future is not None

    def complete(self, surfaces: BatchSet, view: View) -> None:
        """Find all that this view needs, now."""
        if (objects := self._to_batch(surfaces, view)) is not None:
            self._take(batch_creases(surfaces, objects))

    def complete_if_quick(self, surfaces: BatchSet, view: View) -> None:
        if len(surfaces.shapes) > _QUICK_OBJECTS or (objects := self._to_batch(surfaces, view)) is None:
            return
        meshes = {shape for shape in surfaces.shapes[objects] if isinstance(shape, Mesh)}
        work = (mesh.triangles if (known := known_creases(mesh)) is None else known for mesh in meshes)
        if sum(map(len, work)) <= QUICK_TRIANGLES:
            self._take(batch_creases(surfaces, objects))

    def start(self, surfaces: BatchSet, view: View) -> None:
        """Find what this view lacks in a thread of its own, so that nothing else waits behind it."""
        if self._future is None and (objects := self._to_batch(surfaces, view)) is not None:
            worker = ThreadPoolExecutor(1, "creases")
            self._future = worker.submit(batch_creases, surfaces, objects)
            worker.shutdown(wait=False)

    def collect(self, seconds: float) -> None:
        """Take the result of `start`, if it comes within this time."""
        if self._future and wait([self._future], seconds).done:
            future, self._future, had_lines = self._future, None, bool(self._buffers)
            self._take(future.result())
            self.version += had_lines or bool(self._buffers)

    def calls(self, surfaces: BatchSet, view: View, budget: float | None) -> list[DrawCall]:
        """Within a budget, the largest objects come first."""
        if self._batches is None or not self._buffers or not view.creases:
            return []
        batch_set, lengths = self._batches
        objects = batch_set.objects
        sizes = self._sizes(view, objects) * self._is_covered(surfaces)[objects]
        items = np.flatnonzero((sizes > 0) & (lengths[objects] <= _MOST_INK * sizes))
        counts = batch_set.counts[batch_set.clusters]
        if budget is not None and counts[items].sum() > budget:
            items = items[np.argsort(-sizes[items], kind="stable")]
            items = np.sort(items[np.cumsum(counts[items]) <= budget])
        return gather_calls(batch_set, self._table, items, np.full(len(items), -1), counts[items])

    def buffers_of(self, call: DrawCall) -> GeometryBuffers:
        return self._buffers[id(call.geometry)]

    def release(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].release()

    def _take(self, batches: CreaseBatches) -> None:
        self.release()
        self._batches, self._covered = batches, None
        for batch in batches.batch_set.batches:
            self._buffers[id(batch.geometry)] = buffers = GeometryBuffers(self._shared, batch.geometry)
            list(buffers.upload())

    def _to_batch(self, surfaces: BatchSet, view: View) -> Ints | None:
        """The objects for new batches, or None if the present ones will do."""
        if not view.creases:
            return None
        covered = self._is_covered(surfaces)
        wanted = np.zeros_like(covered)
        wanted[surfaces.objects] = True  # not the groups, which have no shape
        wanted &= self._sizes(view, slice(len(covered))) > 0
        if not (wanted & ~covered).any():
            return None
        return np.flatnonzero(wanted | covered if covered.sum() < _MOST_OBJECTS else wanted)

    def _is_covered(self, surfaces: BatchSet) -> Bools:
        """For each object, whether the batches hold what its present shape has of creases."""
        if self._covered is None or self._covered[0] is not surfaces:
            covered = np.zeros(len(surfaces.shapes), bool)
            if self._batches:
                shapes = self._batches.batch_set.shapes
                numbers = np.flatnonzero(np.not_equal(shapes, None))  # type: ignore[call-overload]
                covered[numbers] = shapes[numbers] == surfaces.shapes[numbers]
            self._covered = surfaces, covered
        return self._covered[1]

    def _sizes(self, view: View, objects: Ints | slice) -> Floats:
        """Radii in window units, and 0 for objects that are too small or out of sight."""
        table = self._table
        centres, radii = table.centres[:, objects], table.radii[objects]
        sizes = view.pixels_per_length(centres, table.origin, table.length) * radii / view.scale
        large = np.flatnonzero((sizes >= _LEAST_RADIUS) & table.drawn[objects])
        large = large[view.sees(centres[:, large], radii[large], table.origin, table.length)]
        found = np.zeros_like(sizes)
        found[large] = sizes[large]
        return found
