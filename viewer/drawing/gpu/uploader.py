"""Keeps the GPU's copy of a scene in step with the scene and the style."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import Context
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import numpy as np

from viewer import progress
from viewer.drawing.batching.batches import Batch, BatchSet, build_batches
from viewer.drawing.batching.drawn_shapes import DrawnShapes, drawn_shapes, layout_key
from viewer.drawing.batching.submeshes import batched_style
from viewer.drawing.batching.updates import outdated_objects, updated_batches
from viewer.drawing.gpu.gpu_scene import GpuScene
from viewer.drawing.gpu.programs import Programs
from viewer.drawing.lod.pacing import Pacing
from viewer.drawing.lod.reuse import inherited_lods
from viewer.drawing.lod.vertex_clustering import lods_of
from viewer.geometry.arrays import Ints
from viewer.scene.events import ElementsHidden, Moved, Reparented, ShapeEvent
from viewer.scene.journal import objects_of
from viewer.scene.scene import Scene
from viewer.scene.shapes.attributes import element_count
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.style import Style

HUGE = 2_500_000
"""Past this many elements, even a scene's first picture is an LOD."""
_HUGE_FOR_A_GPU = 40_000_000
"""A graphics card's first picture is an LOD only past this many."""
_MOST_SHAPES_AT_ONCE, _MOST_ELEMENTS_AT_ONCE = 2000, 500_000
"""New shapes past either are batched in the thread, as they would stall a frame."""
_SETTLING_SECONDS = 0.7
"""No LODs are made for this long after a scene changes: the picker comes first, and more may follow."""
_LOD_WAIT_SECONDS = 0.04
"""After this long a moving frame is drawn at full detail, which is slow, but shows that the window lives."""

Result = TypeVar("Result")


class CacheKey(NamedTuple):
    """When it changes, everything is batched anew."""

    scene: Scene
    style: Style

    @classmethod
    def of(cls, scene: Scene, style: Style) -> "CacheKey":
        return cls(scene, batched_style(style))

    def batch_set(self, software: bool, earlier: BatchSet | None = None) -> BatchSet:
        built = build_batches(self.scene, self.style)
        if earlier and (inherited := inherited_lods(built.batches, earlier.batches)):
            built = built.with_replaced(inherited)
        if built.effort <= (HUGE if software else _HUGE_FOR_A_GPU):
            return built
        return built.with_replaced(lods_of(built.lacking_lods, software))


class SceneUploader:
    """A change costs the batches that it touches. A new scene or style is batched in a thread and uploaded
    over several frames, while the last copy is still drawn."""

    def __init__(self, programs: Programs, pacing: Pacing) -> None:
        self._programs, self._pacing = programs, pacing
        self.gpu_scene: GpuScene | None = None
        """None until the scene can be drawn."""
        self.updates = 0
        """Grows whenever `gpu_scene` is changed in place."""
        self.progress: tuple[str, float | None] | None = None
        self._key: CacheKey | None = None
        self._wanted: CacheKey | None = None
        self._revision = -1
        self._layout: object = None
        self._prepared: tuple[Style, BatchSet] | None = None
        self._work: Iterator[Future[Any] | None] | None = None
        self._next: GpuScene | None = None
        self._lods: Future[dict[Batch, Batch]] | None = None
        self._shown_at = self._updated_at = -_SETTLING_SECONDS
        self._worker = ThreadPoolExecutor(1, "batching")

    def prepare(self, scene: Scene, style: Style) -> None:
        """It also serves a scene that takes over this one's objects, as in a reload."""
        key = CacheKey.of(scene, style)
        self._prepared = key.style, key.batch_set(self._programs.software)

    @property
    def busy(self) -> bool:
        return self._work is not None

    def shows(self, scene: Scene) -> bool:
        return self._key is not None and self._key.scene is scene

    def update(self, scene: Scene, style: Style, deadline: float) -> bool:
        """Work until the deadline, and say whether more remains."""
        key = CacheKey.of(scene, style)
        was_reloaded = self.shows(scene) and scene.journal.reloaded_at > self._revision
        if key != self._wanted or was_reloaded:
            self._start_over(keep=self.shows(scene) and not was_reloaded)
            self._wanted, self._work = key, None if key == self._key else self._replace(key)
        while self._work or not self._catch_up(key):
            self._work = self._work or self._replace(key)
            for awaited in self._work:
                if awaited:
                    wait([awaited], max(deadline - perf_counter(), 0))
                if perf_counter() > deadline:
                    return True
            self._work = None
        return False

    def start_lods(self, now: bool = False) -> None:
        if perf_counter() < max(self._updated_at, -np.inf if now else self._shown_at) + _SETTLING_SECONDS:
            return
        if self.gpu_scene and self.gpu_scene.batch_set.lacking_lods and self._lods is None and not self._work:
            batches = self.gpu_scene.batch_set.lacking_lods
            self._lods = self._submit(partial(lods_of, batches, self._programs.software))

    def take_lods(self, needed: bool) -> None:
        """Draw with them from now on if they are ready, and wait a moment for them if they are needed."""
        if needed:
            self.start_lods(now=True)
        if self.gpu_scene and self._lods and wait([self._lods], needed * _LOD_WAIT_SECONDS).done:
            list(self.gpu_scene.upload(self.gpu_scene.batch_set.with_replaced(self._lods.result())))
            self._lods = None

    def release(self) -> None:
        self._start_over(keep=False)
        self._worker.shutdown(wait=False)
        self._prepared = None

    def _catch_up(self, key: CacheKey) -> bool:
        """Take in added, removed and reshaped objects. Returns False if they are too many for one frame."""
        scene, gpu_scene = key.scene, self.gpu_scene
        assert gpu_scene
        if self._revision == scene.journal.revision:
            return True
        with scene.lock:
            if scene.journal.reloaded_at > self._revision:
                return False
            layout, revision = layout_key(scene), scene.journal.revision
            candidates = _maybe_reshaped(scene, self._revision) if layout == self._layout else None
            if candidates is not None and not len(candidates):
                self._revision = revision
                return True
            drawn = drawn_shapes(scene)
        outdated = outdated_objects(gpu_scene.batch_set, drawn, candidates)
        if _is_too_much(gpu_scene.batch_set, drawn, outdated):
            return False
        self._revision, self._layout = revision, layout
        if not len(outdated):
            return True
        batch_set, redone = updated_batches(gpu_scene.batch_set, drawn, outdated, key.style)
        list(gpu_scene.upload(batch_set))
        gpu_scene.table.set_frames(batch_set.frames, redone)
        self.updates, self._updated_at = self.updates + 1, perf_counter()
        return True

    def _submit(self, work: Callable[[], Result]) -> Future[Result]:
        wanted = self._wanted

        def listen(stage: str, fraction: float | None) -> None:
            if self._wanted is not wanted:
                raise progress.Cancelled
            self.progress = stage, fraction

        context = Context()
        context.run(progress.listener.set, listen)
        return self._worker.submit(context.run, work)

    def _replace(self, key: CacheKey) -> Iterator[Future[Any] | None]:
        revision, layout = key.scene.journal.revision, layout_key(key.scene)
        batch_set = self._take_prepared(key)
        if batch_set is None:
            earlier = self.gpu_scene.batch_set if self.gpu_scene else None
            future = self._submit(partial(key.batch_set, self._programs.software, earlier))
            while not future.done():
                yield future
            batch_set = future.result()
        self.progress = "Preparing to draw", None
        self._next = GpuScene(self._programs, key.scene, batch_set, self._pacing)
        yield from self._next.upload(batch_set)
        if self.gpu_scene:
            self._next.has_ties = self.gpu_scene.has_ties
            self.gpu_scene.release()
        self.gpu_scene, self._next, self._key, self._revision = self._next, None, key, revision
        self._shown_at, self._lods, self._layout = perf_counter(), None, layout

    def _take_prepared(self, key: CacheKey) -> BatchSet | None:
        if (prepared := self._prepared) is None or prepared[0] != key.style:
            return None
        if not np.array_equal(drawn_shapes(key.scene).by_object(), prepared[1].shapes):
            return None
        self._prepared = None
        return prepared[1]

    def _start_over(self, keep: bool) -> None:
        if self._next:
            self._next.release()
        if self.gpu_scene and not keep:
            self.gpu_scene.release()
            self.gpu_scene = self._key = None
        self._next = self._wanted = self._work = self._lods = None


def _maybe_reshaped(scene: Scene, revision: int) -> Ints | None:
    """The objects whose drawn shape can have changed since then. None if that is not known."""
    kinds = [ShapeEvent, ElementsHidden]
    if scene.coloring and scene.coloring.hidden:  # it may hide by a world coordinate
        kinds += [Moved, Reparented]
    events = scene.journal.events_since(revision)
    return None if events is None else np.concatenate([objects_of(events, kind) for kind in kinds])


def _is_too_much(batch_set: BatchSet, drawn: DrawnShapes, outdated: Ints) -> bool:
    """A shape that is drawn already, or whose topology is, costs little."""
    shapes = {drawn.shapes[slot] for slot in np.unique(drawn.shape_ids[outdated]).tolist() if slot >= 0}
    if not shapes:
        return False
    known = {batch.shape.topology for batch in batch_set.batches if isinstance(batch.shape, Mesh)}
    meshes = [shape for shape in shapes if isinstance(shape, Mesh) and shape.topology not in known]
    elements = sum(element_count(mesh.topology) for mesh in meshes)
    return len(meshes) > _MOST_SHAPES_AT_ONCE or elements > _MOST_ELEMENTS_AT_ONCE
