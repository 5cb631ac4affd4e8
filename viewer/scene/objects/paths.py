"""Objects' names, and unique paths where they repeat."""

from array import array
from collections.abc import Iterator, Sequence
from threading import Lock
from typing import Any, overload

from viewer.scene.objects.read_only_list import ReadOnlyList

REMOVED = -2
"""In place of the parent of an object that is gone."""

_NO_NODE = -1
_LONGEST_KEPT = 256
"""A longer path is joined anew when it is asked for: those of a deep hierarchy add up to its size squared."""

# Paths are made on first use, which may come from two threads at once.
_MAKING_PATHS = Lock()


class Paths:
    """Names from the root joined by "/". A repeat gets "[2]", "[3]" and so on, in object order.

    They are held as a trie of the pieces between slashes, as a name may hold slashes of its own.
    """

    def __init__(self) -> None:
        self.nodes: list[int] = []
        """Of each object."""
        self.texts: ReadOnlyList[str] | None = ReadOnlyList()
        """Each object's path, until one of them is too long to keep."""
        self._edges: dict[tuple[int, str], int] = {}
        self._keys: list[tuple[int, str]] = []
        """Each node's parent and piece."""
        self._texts: list[str | None] = []
        self._owners: dict[int, int] = {}
        self._repeats: dict[tuple[int, str], int] = {}

    def catch_up(self, names: Sequence[str], parents: Sequence[int]) -> None:
        """Make the paths of the objects that were appended since the last call."""
        known, count, owners = len(self.nodes), len(parents), self._owners
        made = [_NO_NODE] * (count - known)
        for number in _parents_first(parents, known):
            parent, last = parents[number], names[number]
            above = (
                _NO_NODE if parent < 0 else made[parent - known] if parent >= known else self.nodes[parent]
            )
            if "/" in last:
                *pieces, last = last.split("/")
                for piece in pieces:
                    above = self._node((above, piece))
            node = self._node(plain := (above, last))
            while node in owners:
                self._repeats[plain] = repeat = self._repeats.get(plain, 1) + 1
                node = self._node((above, f"{last}[{repeat}]"))
            owners[node], made[number - known] = number, node
        texts: list[Any] = ["" if node == _NO_NODE else self._texts[node] for node in made]
        if None in texts:
            self.texts = None
        elif self.texts is not None:
            list.extend(self.texts, texts)
        self.nodes += made

    def text_of(self, number: int) -> str:
        """Empty for an object that is gone."""
        node, pieces = self.nodes[number], []
        while node != _NO_NODE and self._texts[node] is None:
            node, piece = self._keys[node]
            pieces.append(piece)
        start = None if node == _NO_NODE else self._texts[node]
        return "/".join(([] if start is None else [start]) + pieces[::-1]) if pieces else start or ""

    def number_at(self, path: str) -> int | None:
        node: int | None = _NO_NODE
        for piece in path.split("/"):
            if node is None:
                return None
            node = self._edges.get((node, piece))
        return None if node is None else self._owners.get(node)

    def _node(self, key: tuple[int, str]) -> int:
        node = self._edges.setdefault(key, len(self._keys))
        if node == len(self._keys):
            above, text = key
            start = "" if above == _NO_NODE else self._texts[above]
            if above != _NO_NODE and start is not None:
                text = f"{start}/{text}"
            self._keys.append(key)
            self._texts.append(None if start is None or len(text) > _LONGEST_KEPT else text)
        return node


class PathList(Sequence[str]):
    """The paths of the first objects, as a list would hold them."""

    def __init__(self, paths: Paths, count: int) -> None:
        self._paths, self._count = paths, count

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, key: int) -> str: ...
    @overload
    def __getitem__(self, key: slice) -> list[str]: ...
    def __getitem__(self, key: int | slice) -> str | list[str]:
        chosen = range(self._count)[key]
        return (
            self._paths.text_of(chosen) if isinstance(chosen, int) else list(map(self._paths.text_of, chosen))
        )

    def __iter__(self) -> Iterator[str]:
        return map(self._paths.text_of, range(self._count))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, PathList):
            ours, theirs = self._paths, other._paths
            if ours._keys == theirs._keys and ours.nodes[: self._count] == theirs.nodes[: other._count]:
                return True
        if not isinstance(other, PathList | list):
            return NotImplemented
        return len(other) == self._count and all(map(str.__eq__, self, other))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(list(self))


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
        made = self._made()
        return PathList(made, len(made.nodes)) if made.texts is None else made.texts

    def paths_of_first(self, count: int) -> Sequence[str]:
        made = self._made()
        return PathList(made, count) if made.texts is None else made.texts[:count]

    def take_paths(self, twin: "Naming") -> None:
        """From one with the same names and parents, which makes its own again if it is asked for them."""
        with _MAKING_PATHS:
            self._paths, twin._paths = twin._paths, Paths()

    def number_at(self, path: str) -> int | None:
        return self._made().number_at(path)

    def _made(self) -> Paths:
        if len(self._paths.nodes) < len(self.parents):
            with _MAKING_PATHS:
                self._paths.catch_up(self.names, self.parents)
        return self._paths
