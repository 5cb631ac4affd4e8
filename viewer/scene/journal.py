"""What changed in a scene: told to listeners at once, and kept for the caches that catch up later."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from threading import RLock
from typing import Any

import numpy as np

from viewer.geometry.arrays import Ints
from viewer.scene.events import Event, ObjectEvent, Reloaded
from viewer.signals import Signal

_KEPT_EVENTS = 1024
"""A cache that falls further behind starts afresh, which is then about as quick."""
NO_OBJECTS: Ints = np.empty(0, np.int64)


class Journal:
    def __init__(self) -> None:
        self.lock = RLock()
        """Held while the scene changes, and while a cache reads it."""
        self.revision = 0
        """Counts the events that affect surfaces."""
        self.reloaded_at = 0
        """The revision that the last reload led to."""
        self._events: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self._recorded: Signal[Event] = Signal()

    def __reduce__(self) -> tuple[Any, ...]:
        """Listeners and caches stay in their own process."""
        return Journal, ()

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Call `listener` after each change, in the thread that made it. Returns what ends that."""
        return self._recorded.connect(listener)

    def record(self, event: Event) -> None:
        if event.affects_surfaces:
            self._events.appendleft(event)
            self.revision += 1
            if type(event) is Reloaded:
                self.reloaded_at = self.revision
        self._recorded.emit(event)

    def events_since(self, revision: int) -> list[Event] | None:
        """Those that affect surfaces, newest first. None means start afresh, as does revision -1."""
        with self.lock:
            count = self.revision - revision
            is_kept = count <= len(self._events) and revision >= self.reloaded_at
            return list(islice(self._events, count)) if is_kept else None

    def changed_since(self, revision: int, kind: type[ObjectEvent] = ObjectEvent) -> Ints | None:
        """The objects of those events that are of a kind, perhaps with repeats."""
        events = self.events_since(revision)
        return None if events is None else objects_of(events, kind)


def objects_of(events: list[Event], kind: type[ObjectEvent] = ObjectEvent) -> Ints:
    changed = [event.objects for event in events if isinstance(event, kind)]
    return changed[0] if len(changed) == 1 else np.concatenate(changed, axis=None) if changed else NO_OBJECTS
