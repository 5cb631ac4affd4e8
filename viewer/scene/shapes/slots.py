"""The distinct shapes of a scene, each in a numbered slot for as long as an object holds it."""

from typing import TypeAlias

from viewer.scene.objects.read_only_list import ReadOnlyList
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.sphere import Sphere

Shape: TypeAlias = Mesh | Sphere

VACANT = Mesh((), ())
"""Stands in a slot that is free, so that loops over the shapes need no special case."""


def check_shape(shape: object) -> None:
    if shape is not None and not isinstance(shape, Shape):
        kind = type(shape).__name__
        raise TypeError(f"shape must be a Mesh or a Sphere, not {kind}; Mesh.of converts other meshes")


class ShapeSlots:
    def __init__(self) -> None:
        self.shapes: ReadOnlyList[Shape] = ReadOnlyList()
        self._slots: dict[Shape, int] = {}
        self._users: list[int] = []
        self._free: list[int] = []

    def copy(self) -> "ShapeSlots":
        twin = ShapeSlots()
        twin.shapes, twin._slots = ReadOnlyList(self.shapes), self._slots.copy()
        twin._users, twin._free = self._users.copy(), self._free.copy()
        return twin

    def take(self, shape: Shape | None) -> int:
        """The slot of a shape that one more object holds; -1 for none."""
        if shape is None:
            return -1
        if (slot := self._slots.get(shape)) is not None:
            self._users[slot] += 1
        elif self._free:
            self._slots[shape] = slot = self._free.pop()
            list.__setitem__(self.shapes, slot, shape)
            self._users[slot] = 1
        else:
            self._slots[shape] = slot = len(self.shapes)
            list.append(self.shapes, shape)
            self._users.append(1)
        return slot

    def release(self, slot: int) -> None:
        if slot < 0:
            return
        self._users[slot] -= 1
        if not self._users[slot]:
            del self._slots[self.shapes[slot]]
            list.__setitem__(self.shapes, slot, VACANT)
            self._free.append(slot)
