"""Shortens the window's start where the process is pickview's own."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import Any

_IN_ORDER = ("viewer.app.show", "viewer.app.glfw_host", "viewer.picking.picker")
_PROBED = frozenset({"cffi", "scipy", "yaml"})
"""glfw and numba import these if they are installed, for features that the window does not use."""

_UNUSED_PARTS = (
    *("imgui_bundle.hello_imgui_nb", "imgui_bundle.hello_imgui_run_async"),
    *("imgui_bundle.immapp.nb", "imgui_bundle.immapp.run_async_overloads"),
    *("moderngl_window.loaders.texture.icon", "moderngl_window.geometry.attributes"),
    *("moderngl_window.meta", "moderngl_window.resources", "moderngl_window.scene"),
)
"""ImGui's own main loops, which bring asyncio, and moderngl-window's file loaders, which bring PyGLM."""

_refused: ContextVar[frozenset[str]] = ContextVar("refused", default=frozenset())


class _Refusal:
    """An import hook. It binds one thread only, so that a reader in another still gets what it needs."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name in _refused.get():
            raise ModuleNotFoundError(name, name=name)


class _Placeholder(ModuleType):
    """Stands for a module whose names are imported, and never used."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return object


@contextmanager
def open_while_preloading(size: tuple[int, int] | None) -> Iterator[Any]:
    """Open the system's window while a thread imports the viewer and loads the picker.

    The driver takes 0.1 s to start, and needs no interpreter for it.
    """
    for name in _UNUSED_PARTS:
        sys.modules.setdefault(name, _Placeholder(name))
    with _without_probed(), _without_pillow():
        from viewer.app.native_window import open_window
    # Not in the thread: its import sets a variable, which crashes a driver that is reading the environment.
    import_module("numpy")
    threading.Thread(target=_preload, name="preloading").start()
    with open_window(size) as native:
        yield native


def _preload() -> None:
    # Whatever fails here fails again where it is needed, and is reported there.
    with suppress(Exception):
        with _without_probed():
            for name in _IN_ORDER:
                _spare_a_collection()
                import_module(name)
        _spare_a_collection()
        _load_kernels()


def _load_kernels() -> None:
    """Compiling them is left to the window's job, which shows that it is at work."""
    from viewer.kernels.traverse.trace import trace
    from viewer.picking.picker import Picker
    from viewer.scene.shapes.primitives import box

    if not trace.awaits_compiling:
        Picker(box()).prepare()


def _spare_a_collection() -> None:
    """Count all objects as old. What imports make is no garbage, and searching it takes 40 ms."""
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()


@contextmanager
def _without_probed() -> Iterator[None]:
    if _Refusal not in sys.meta_path:
        sys.meta_path.insert(0, _Refusal)
    token = _refused.set(_PROBED)
    try:
        yield
    finally:
        _refused.reset(token)


@contextmanager
def _without_pillow() -> Iterator[None]:
    """moderngl-window imports it for icons. No other thread runs yet that could meet the placeholder."""
    placeholder = _Placeholder("PIL")
    sys.modules.setdefault("PIL", placeholder)
    try:
        yield
    finally:
        if sys.modules["PIL"] is placeholder:
            del sys.modules["PIL"]
