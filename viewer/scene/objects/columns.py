"""The flat arrays that hold a row for each object of a scene."""

from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import read_only

Array = TypeVar("Array")


class ObjectColumns(dict[str, NDArray[Any]]):
    """By name, read-only views of the rows in use. `storage` is writable, and has room to grow."""

    def __init__(self, blanks: dict[str, Any]) -> None:
        self._blanks, self.count = blanks, 0
        self.storage = {name: np.array([blank])[:0] for name, blank in blanks.items()}
        self._capacity = 0

    def __missing__(self, name: str) -> NDArray[Any]:
        view = self[name] = read_only(self.storage[name][: self.count])
        return view

    def __reduce__(self) -> tuple[Any, ...]:
        return ObjectColumns, (self._blanks,), {name: self[name] for name in self._blanks}

    def __setstate__(self, rows: dict[str, NDArray[Any]]) -> None:
        # Copied, as Dask hands arrays over in buffers that cannot be written to.
        self.storage = {name: np.array(column) for name, column in rows.items()}
        self.count = self._capacity = len(next(iter(rows.values())))

    def grow_to(self, count: int) -> None:
        """New rows hold each column's blank."""
        if count > self._capacity:
            spare = max(count - self._capacity, self._capacity)
            for name, stored in self.storage.items():
                blanks = np.broadcast_to(self._blanks[name], (spare, *stored.shape[1:]))
                self.storage[name] = np.ascontiguousarray(np.concatenate([stored, blanks]))
            self._capacity += spare
        self.count = count
        self.clear()


class ObjectColumn(Generic[Array]):
    """Declares one, with the value of a new row, which also gives its type and shape."""

    def __init__(self, blank: Any) -> None:
        self.blank = blank

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, owner: Any, _: type | None = None) -> Array:
        return self if owner is None else owner._columns[self._name]  # type: ignore[return-value]

    def __set__(self, owner: Any, value: object) -> None:
        raise AttributeError(f"{self._name} changes only through the scene's methods and its objects")
