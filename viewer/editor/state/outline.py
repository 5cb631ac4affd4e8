"""The rows of the outliner: which objects are listed, and in what order."""

import unicodedata
from contextlib import suppress
from functools import cached_property

from viewer.geometry.runs import distinct
from viewer.scene.scene import Scene

# A small scene opens with every group unfolded.
_UNFOLDED_UP_TO = 200


def _searchable(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


class Outline:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._count = scene.row_count
        self.query = ""
        self.unfolded = (
            set(range(scene.row_count)) if len(scene) <= _UNFOLDED_UP_TO else set(scene.children_of(-1))
        )
        self.scroll_to: int | None = None
        """A row that the list should bring into view."""
        self._rows: list[int] | None = None

    @property
    def rows(self) -> list[int]:
        """The objects listed: the matches while there is a query, else the unfolded hierarchy."""
        if self._rows is None:
            self._rows = self._matches() if self.query.strip() else self._hierarchy()
        return self._rows

    def refresh(self) -> None:
        """After objects came, went, or got other names or parents."""
        if len(self.scene) <= _UNFOLDED_UP_TO:
            self.unfolded.update(range(self._count, self.scene.row_count))
        self._count, self._rows = self.scene.row_count, None
        vars(self).pop("_names", None)

    def search(self, query: str) -> None:
        self.query, self._rows, self.scroll_to = query, None, 0

    def toggle(self, number: int) -> None:
        self.unfolded ^= {number}
        self._rows = None

    def reveal(self, number: int) -> None:
        ancestor = int(self.scene.parents[number])
        while ancestor >= 0:
            if ancestor not in self.unfolded:
                self.toggle(ancestor)
            ancestor = int(self.scene.parents[ancestor])
        with suppress(ValueError):  # it does not match the query
            self.scroll_to = self.rows.index(number)

    @cached_property
    def _names(self) -> list[str]:
        pairs = zip(self.scene.names, self.scene.exists.tolist(), strict=True)
        return [_searchable(name) if exists else "" for name, exists in pairs]

    def _matches(self) -> list[int]:
        first, *others = _searchable(self.query).split()
        found = [number for number, name in enumerate(self._names) if first in name]
        for word in others:
            found = [number for number in found if word in self._names[number]]
        return found

    def _hierarchy(self) -> list[int]:
        rows, pending = [], list(reversed(self.scene.children_of(-1)))
        opened = self.unfolded.intersection(distinct(self.scene.parents).tolist())
        while pending:
            rows.append(number := pending.pop())
            if number in opened:
                pending.extend(reversed(self.scene.children_of(number)))
        return rows
