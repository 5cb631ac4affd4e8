"""Functions as numba compiles them.

`fastmath` stays off, and is said outright because a callee would inherit it: the triangle test is
watertight only while every operation rounds as written.
"""

import math
from collections.abc import Callable
from typing import Any

import numba

from viewer.kernels.jit import numba_patches
from viewer.kernels.lowering import control_flow, flat_records, memory, simd_functions  # noqa: F401

_njit: Any = numba.njit
_STRICT = {"fastmath": False, "error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_BARE = {"no_cpython_wrapper": True, **numba_patches.reference_counting(False)}
_FITS_AN_INTEGER = (numba.types.none, numba.types.boolean, numba.types.int64)


def cached_dispatcher(function: Callable[..., Any]) -> Any:
    dispatcher = _njit(**_STRICT, **numba_patches.reference_counting(True))(function)
    numba_patches.cache_by_all_sources(dispatcher)
    return dispatcher


def inlined_dispatcher(function: Callable[..., Any]) -> Any:
    options = {"forceinline": True, "pipeline_class": numba_patches.IrOnlyPipeline}
    dispatcher = _njit(**_STRICT, **_BARE, **options)(function)
    numba_patches.ignore_literals(dispatcher)
    return dispatcher


def compile_standalone(function: Callable[..., Any], example: tuple[Any, ...]) -> tuple[str, bytes]:
    """The function's symbol, and an object file that defines it."""
    dispatcher = _njit(tuple(map(numba.typeof, example)), **_STRICT, **_BARE)(function)
    (signature,) = dispatcher.nopython_signatures
    if numba.types.unliteral(signature.return_type) not in _FITS_AN_INTEGER:
        raise TypeError(f"{function.__name__} returns {signature.return_type}, and not an integer")
    # Without numba, only the C library's mathematics can be linked. LLVM would end the process over the rest.
    if undefined := [name for name in numba_patches.undefined_symbols(dispatcher) if not hasattr(math, name)]:
        raise TypeError(f"{function.__name__} is not standalone, as it calls {', '.join(undefined)}")
    return numba_patches.object_file(dispatcher)
