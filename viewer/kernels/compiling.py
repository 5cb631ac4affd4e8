"""The one way that a function is compiled.

`fastmath` stays off, and is said outright because a callee would inherit it: the triangle test is
watertight only while every operation rounds as written.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.runtime import rtsys
from numba.core.types import unliteral

_njit: Any = numba.njit
_STRICT = {"fastmath": False, "error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_KERNELS = Path(__file__).parent
_KERNEL_IMPORT = re.compile(rb"^from viewer\.kernels([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, once for each installation. The result runs without the GIL."""
    dispatcher = _njit(**_STRICT, _nrt=True)(function)
    with suppress(RuntimeError):  # With no folder to write to, each process compiles for itself.
        dispatcher._cache = _Cache(function)
    return dispatcher


def inlined(function: Callable[..., Any]) -> Any:
    """A part of `compiled` functions that Python never calls, and that makes and returns no arrays.

    It compiles sooner than they do, and costs neither a call nor reference counts.
    """
    dispatcher = _njit(**_STRICT, _nrt=False, forceinline=True, no_cpython_wrapper=True)(function)
    # numba would compile it anew for each constant that it is called with. Inlining folds those anyway.
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(tuple(map(unliteral, given)), named)
    return dispatcher


class _CacheFiles(caching.CompileResultCacheImpl):
    """numba's cache, named by all the source that goes into a function and not by its own file alone.

    It lies beside the source, or in the user's cache folder where the package is read-only.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._fingerprint = _fingerprint(Path(function.__code__.co_filename))
        super().__init__(function)

    def get_filename_base(self, fullname: str, abiflags: str) -> str:
        return super().get_filename_base(f"{fullname}-{self._fingerprint}", abiflags)


class _Cache(caching.FunctionCache):
    _impl_class = _CacheFiles

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first load all that its compiler needs. Finished code needs only the runtime.
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk is no reason to fail a pick.
            super().save_overload(sig, data)


@cache
def _fingerprint(path: Path) -> str:
    """A digest of a source file and of the kernels that it imports, directly or not."""
    source = path.read_bytes()
    digest = hashlib.sha256(source)
    for module, names in _KERNEL_IMPORT.findall(source):
        home = _KERNELS.joinpath(*module.decode().split("."))
        modules = [home / name for name in re.findall(r"\w+", names.decode())] if home.is_dir() else [home]
        for imported in (each.with_suffix(".py") for each in modules):
            if imported.is_file():
                digest.update(_fingerprint(imported).encode())
    return digest.hexdigest()[:12]
