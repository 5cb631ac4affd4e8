"""The one way that a function is compiled.

`fastmath` stays off, and is said outright because a callee would inherit it: the triangle test is
watertight only while every operation rounds as written.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from viewer.kernels.numba_patches import (
    IrOnlyPipeline,
    cache_by_all_sources,
    ignore_literals,
    reference_counting,
)

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit
_STRICT = {"fastmath": False, "error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile on first use, once for each installation. The result runs without the GIL."""
    dispatcher = _njit(**_STRICT, **reference_counting(True))(function)
    cache_by_all_sources(dispatcher)
    return dispatcher


def inlined(function: Function) -> Function:
    """A part of `compiled` functions that Python never calls, and that makes and returns no arrays.

    It compiles sooner than they do, and costs neither a call nor reference counts.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": IrOnlyPipeline}
    dispatcher = _njit(**_STRICT, **reference_counting(False), **options)(function)
    ignore_literals(dispatcher)
    return dispatcher


def in_python(function: Callable[..., Any]) -> Callable[..., Any]:
    """An `inlined` function of plain arithmetic, for Python to call on numbers or arrays."""
    return function.py_func  # type: ignore[attr-defined]
