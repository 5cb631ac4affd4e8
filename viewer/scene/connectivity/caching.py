"""A cache for what follows from a mesh's positions and topology alone."""

import weakref
from collections.abc import Callable
from functools import update_wrapper
from threading import Lock
from typing import Generic, TypeVar

from viewer.scene.shapes.mesh import Mesh

Value = TypeVar("Value")


class _Entry(Generic[Value]):
    value: Value | None = None

    def __init__(self, mesh: Mesh, forget: Callable[[object], object]) -> None:
        self.lock = Lock()
        self._watched = weakref.ref(mesh.vertices, forget), weakref.ref(mesh.topology, forget)


class GeometryCache(Generic[Value]):
    """Builds once for all meshes that share their vertices and topology, and forgets when those are gone.

    A thread that asks during a build waits for it. The value must not refer to the mesh, to its
    topology or to its array of vertices, which would then never be gone.
    """

    def __init__(self, build: Callable[[Mesh], Value]) -> None:
        self._build = build
        self._entries: dict[tuple[int, int], _Entry[Value]] = {}
        update_wrapper(self, build)

    def __call__(self, mesh: Mesh) -> Value:
        key, entries = (id(mesh.vertices), id(mesh.topology)), self._entries
        entry = entries.get(key) or entries.setdefault(key, _Entry(mesh, lambda _: entries.pop(key, None)))
        with entry.lock:
            if entry.value is None:
                entry.value = self._build(mesh)
            return entry.value

    def cached(self, mesh: Mesh) -> Value | None:
        """The value if it is ready. This never waits."""
        entry = self._entries.get((id(mesh.vertices), id(mesh.topology)))
        return None if entry is None else entry.value


def per_geometry(build: Callable[[Mesh], Value]) -> GeometryCache[Value]:
    """Decorates a function of a mesh with a `GeometryCache`."""
    return GeometryCache(build)
