"""Objects' names, and unique paths where they repeat."""

from array import array
from collections.abc import Sequence
from threading import Lock
from typing import Any

from viewer.scene.read_only_list import ReadOnlyList

REMOVED = -2
"""In place of the parent of an object that is gone."""

# Paths are made on first use, which may come from two threads at once.
_MAKING_PATHS = Lock()


class Paths:
    """Names from the root joined by "/". A repeat gets "[2]", "[3]" and so on, in object order."""

    def __init__(self) -> None:
        self.texts: ReadOnlyList[str] = ReadOnlyList()
        """Empty for an object that is gone."""
        self.numbers: dict[str, int] = {}
        self._repeats: dict[str, int] = {}

    def catch_up(self, names: Sequence[str], parents: Sequence[int]) -> None:
        """Make the paths of the objects that were appended since the last call."""
        known, numbers, repeats = len(self.texts), self.numbers, self._repeats
        made: dict[int, str] = {}
        count = len(parents)
        for number in _parents_first(parents, known):
            path = plain = names[number]
            if (parent := parents[number]) >= 0:
                path = plain = f"{made[parent] if parent >= known else self.texts[parent]}/{plain}"
            while path in numbers:
                repeats[plain] = repeats.get(plain, 1) + 1
                path = f"{plain}[{repeats[plain]}]"
            numbers[path], made[number] = number, path
        list.extend(self.texts, [made.get(number, "") for number in range(known, count)])


def _parents_first(parents: Sequence[int], start: int) -> list[int]:
    """The objects from `start` on, each after its parent, and siblings in the order of their numbers."""
    order: list[int] = []
    placed: set[int] = set()
    waiting: dict[int, list[int]] = {}  # After reparenting, a parent can have the higher number.
    for number in range(start, len(parents)):
        parent = parents[number]
        if parent >= start and parent not in placed:
            waiting.setdefault(parent, []).append(number)
        elif parent != REMOVED:
            ready = [number]
            for each in ready:
                ready += waiting.pop(each, ())
            order += ready
            placed.update(ready)
    return order


class Naming:
    """Names and parents. They are only appended to, so a hit keeps the path that it was found under."""

    def __init__(self, names: ReadOnlyList[str], parents: "array[int]") -> None:
        self.names, self.parents = names, parents
        self._paths = Paths()

    def __reduce__(self) -> tuple[Any, ...]:
        return Naming, (self.names, self.parents)

    @property
    def paths(self) -> Sequence[str]:
        if len(self._paths.texts) < len(self.parents):
            with _MAKING_PATHS:
                self._paths.catch_up(self.names, self.parents)
        return self._paths.texts

    def number_at(self, path: str) -> int | None:
        return self._paths.numbers.get(path) if self.paths else None
