"""Shortens the window's start where the process is pickview's own."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module

_IN_ORDER = ("viewer.app.glfw_host", "viewer.kernels.compiling")
_PROBED = frozenset({"cffi", "scipy", "yaml"})
"""glfw and numba import these if they are installed, for features that the window does not use."""

_refused: ContextVar[frozenset[str]] = ContextVar("refused", default=frozenset())


class _Refusal:
    """An import hook. It binds one thread only, so that a reader in another still gets what it needs."""

    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name in _refused.get():
            raise ModuleNotFoundError(name, name=name)


def preload_for_clicks() -> None:
    """Import the window's libraries, and then numba while the driver makes the OpenGL context.

    That takes a tenth of a second without the interpreter, in which nothing else would run.
    """
    threading.Thread(target=_preload, name="preloading").start()


def _preload() -> None:
    # Whatever fails here fails again where it is needed, and is reported there.
    with suppress(Exception), _without_probed():
        for name in _IN_ORDER:
            _spare_a_collection()
            import_module(name)
        _spare_a_collection()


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
