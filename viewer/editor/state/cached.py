"""Keeps a value from frame to frame."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cached(Generic[Value]):
    """The last value computed, reused while what it depends on stays the same."""

    def __init__(self) -> None:
        self._entry: tuple[tuple[object, ...], Value] | None = None

    def get(self, depends_on: tuple[object, ...], compute: Callable[[], Value]) -> Value:
        if self._entry is None or self._entry[0] != depends_on:
            self._entry = depends_on, compute()
        return self._entry[1]
