"""Keeps an accelerator in step with a scene's journal, and still under the queries that are running."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from viewer.picking.acceleration.accelerator import Accelerator
from viewer.picking.acceleration.scene_mirror import SceneMirror
from viewer.picking.acceleration.shape_table import ShapeTable
from viewer.scene.events import ElementsHidden, ShapeEvent
from viewer.scene.journal import objects_of
from viewer.scene.scene import Scene


class SceneTracker:
    __slots__ = ("_accelerator", "_journal", "_revision", "_scene", "_updating")

    def __init__(self, scene: Scene) -> None:
        self._scene, self._journal, self._revision = scene, scene.journal, -1
        self._accelerator: Any = None
        self._updating = threading.Lock()

    @property
    def has_points_or_lines(self) -> bool:
        """As of the last query."""
        return self._accelerator.shapes.has_points_or_lines

    def acquire(self) -> Accelerator:
        """The scene as it is now. Pop the result's `readers` when the query is done."""
        revision = self._revision
        if (accelerator := self._accelerator) is not None:
            # Counted before the check: an update that starts later sees the reader, and one that has begun
            # leaves the revisions apart.
            accelerator.readers.append(None)
            if revision == self._journal.revision:
                return accelerator
            accelerator.readers.pop()
        return self._acquire_updated()

    @contextmanager
    def reading(self) -> Iterator[Accelerator]:
        accelerator = self.acquire()
        try:
            yield accelerator
        finally:
            accelerator.readers.pop()

    def _acquire_updated(self) -> Accelerator:
        """The scene is locked only while it is copied, and not while BVHs are built or kernels compiled."""
        is_updating = False
        try:
            with self._journal.lock:
                is_updating, revision = self._updating.acquire(), self._journal.revision
                finish = self._begin_update() if revision != self._revision else None
            if finish:
                self._accelerator = finish()
            self._accelerator.readers.append(None)
            self._revision = revision
            return self._accelerator
        finally:
            if is_updating:
                self._updating.release()

    def _begin_update(self) -> Callable[[], Accelerator]:
        """Copy what changed, and return the rest of the work."""
        scene, old, events = self._scene, self._accelerator, self._journal.events_since(self._revision)
        self._revision = -1  # If the update is cancelled half done, the next one starts afresh.
        # Hiding elements changes no box.
        changed = objects_of([event for event in events or () if type(event) is not ElementsHidden])
        if events is None or old.readers or not (old.suits(changed) and old.mirror.has_room_for(scene)):
            return partial(_built, SceneMirror(scene), old)
        slots = old.mirror.take_in(scene, changed, objects_of(events, ShapeEvent))
        old.mirror.take_in_hidden(scene, objects_of(events))
        return lambda: old if old.follow(changed, slots) else _built(old.mirror, old)


def _built(mirror: SceneMirror, old: Accelerator | None) -> Accelerator:
    return Accelerator(mirror, ShapeTable(mirror, old.shapes if old else None))
