"""Shortens the window's start where the process is pickview's own."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType
from typing import Any

_IN_ORDER = ("msgspec", "viewer.app.show", "viewer.app.desktop.host", "viewer.picking.picker")
"""msgspec's compiled modules come first: later they would wait while the system loads the driver."""

_UNUSED_PARTS = (
    *("imgui_bundle.hello_imgui_nb", "imgui_bundle.hello_imgui_run_async"),
    *("imgui_bundle.immapp.nb", "imgui_bundle.immapp.run_async_overloads"),
    *("moderngl_window.loaders.texture.icon", "moderngl_window.geometry.attributes"),
    *("moderngl_window.meta", "moderngl_window.resources", "moderngl_window.scene"),
)
"""ImGui's own main loops, which bring asyncio, and moderngl-window's file loaders, which bring PyGLM."""


class _Placeholder(ModuleType):
    """Stands for a module whose names are imported, and never used."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return object


@contextmanager
def open_while_preloading(size: tuple[int, int] | None) -> Iterator[Any]:
    """Open the system's window while a thread imports the viewer and loads the picker, but not the panels.

    The driver takes 0.1 s to start, and needs no interpreter for it.
    """
    for name in _UNUSED_PARTS:
        sys.modules.setdefault(name, _Placeholder(name))
    sys.modules.setdefault("requests", None)  # type: ignore[arg-type]  # laspy wants it for URLs.
    # glfw does without cffi, which it wants for Vulkan. moderngl-window wants Pillow for icons.
    with _replacing("cffi", None), _replacing("PIL", _Placeholder("PIL")):
        from viewer.app.desktop.native_window import open_window
    # NumPy would set this at its import, which crashes a driver that is reading the environment.
    os.environ.setdefault("OPENBLAS_MAIN_FREE", "1")
    gc.disable()
    threading.Thread(target=_preload, name="preloading").start()
    with open_window(size) as native:
        yield native


def _preload() -> None:
    # Whatever fails here fails again where it is needed, and is reported there.
    with suppress(Exception):
        for name in _IN_ORDER:
            import_module(name)
        _load_kernels()
    _spare_a_collection()
    gc.enable()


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
def _replacing(name: str, module: Any) -> Iterator[None]:
    """With None, importing it fails. No other thread runs yet that could meet the replacement."""
    sys.modules.setdefault(name, module)
    try:
        yield
    finally:
        if sys.modules[name] is module:
            del sys.modules[name]
