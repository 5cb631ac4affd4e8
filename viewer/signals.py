"""Announcing events to listeners that the announcer does not know."""

from collections.abc import Callable
from typing import Generic, TypeVar

Payload = TypeVar("Payload")


class Signal(Generic[Payload]):
    def __init__(self) -> None:
        # Replaced and never changed, so that a listener may leave while it is called.
        self._listeners: tuple[Callable[[Payload], object], ...] = ()

    def connect(self, listener: Callable[[Payload], object]) -> Callable[[], None]:
        """Returns what disconnects it."""
        self._listeners += (listener,)

        def disconnect() -> None:
            self._listeners = tuple(each for each in self._listeners if each is not listener)

        return disconnect

    def emit(self, payload: Payload) -> None:
        for listener in self._listeners:
            listener(payload)
