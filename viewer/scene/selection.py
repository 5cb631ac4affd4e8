"""A set of objects, faces or vertices."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Ints, read_only
from viewer.geometry.runs import distinct, find_sorted

SelectionMode: TypeAlias = Literal["object", "face", "vertex"]


@dataclass(frozen=True, eq=False)
class Selection:
    """Immutable, so a cache can tell by identity whether it changed.

    An element is a triangle row in face mode (a face brings all of its triangles), a vertex row in
    vertex mode, and 0 in object mode.
    """

    mode: SelectionMode = "object"
    keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted and distinct: the object's number in the high 32 bits, the element in the low ones."""

    @classmethod
    def of(cls, mode: SelectionMode, objects: ArrayLike, elements: ArrayLike = 0) -> "Selection":
        return cls(mode, distinct(np.asarray(objects, np.int64) << 32 | np.asarray(elements, np.int64)))

    def __post_init__(self) -> None:
        self.keys.flags.writeable = False

    def without_objects(self, objects: ArrayLike) -> "Selection":
        dropped = np.isin(self.keys >> 32, objects)
        return Selection(self.mode, self.keys[~dropped]) if dropped.any() else self

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def objects(self) -> Ints:
        """The objects that have anything selected."""
        owners = self.keys >> 32
        return read_only(owners[np.diff(owners, prepend=-1) != 0])

    def by_object(self) -> Iterator[tuple[int, Ints]]:
        """Each object that has anything selected, with its sorted elements."""
        starts = np.searchsorted(self.keys, self.objects[1:] << 32)
        return zip(self.objects.tolist(), np.split(self.keys & 0xFFFFFFFF, starts), strict=False)

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(self.mode, distinct(np.concatenate([self.keys, other.keys])))

    def __sub__(self, other: "Selection") -> "Selection":
        if not len(other):
            return self
        _, is_shared = find_sorted(other.keys, self.keys)
        return Selection(self.mode, self.keys[~is_shared])

    def __xor__(self, other: "Selection") -> "Selection":
        return (self - other) | (other - self)
