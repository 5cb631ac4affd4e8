"""Standalone kernels that take arrays, numbers and tuples of them, in numba's calling convention."""

import zlib
from collections.abc import Callable, Hashable
from ctypes import CFUNCTYPE, byref, c_bool, c_double, c_int64, c_void_p
from typing import Any, Generic

import numpy as np

from viewer.kernels.jit.standalone import Arguments, Result, StandaloneKernel
from viewer.kernels.memory import address_of

_SCALARS: dict[type, Any] = {
    **dict.fromkeys((bool, np.bool_), c_bool),
    **dict.fromkeys((int, np.int64), c_int64),
    **dict.fromkeys((float, np.float64), c_double),
}


class ArrayKernel(Generic[Arguments, Result]):
    """It is compiled for each combination of types, as a numba dispatcher is."""

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        self._function = function
        self._variants: dict[Hashable, tuple[StandaloneKernel[Arguments, Result], Any]] = {}

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        kinds: list[Any] = []
        words: list[Any] = []
        _flatten(arguments, kinds, words)
        if (key := tuple(kinds)) not in self._variants:
            name = f"-{zlib.crc32(repr(key).encode()):08x}"
            kernel = StandaloneKernel(self._function, name, arguments)
            call = CFUNCTYPE(None, c_void_p, c_void_p, *_word_types(kinds))(kernel.address())
            self._variants.setdefault(key, (kernel, call))  # The kernel owns the machine code.
        result: Any = c_int64()
        self._variants[key][1](byref(result), byref(c_void_p()), *words)
        return result.value


def _flatten(values: tuple[Any, ...], kinds: list[Any], words: list[Any]) -> None:
    """An array is two unused pointers, its size, item size and address, its shape and its strides."""
    for value in values:
        if isinstance(value, np.ndarray):
            flags = value.flags
            layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
            kinds.append((value.ndim, value.dtype, layout, flags.writeable))
            words += (0, 0, value.size, value.itemsize, address_of(value), *value.shape, *value.strides)
        elif isinstance(value, tuple):
            _flatten(value, kinds, words)
        else:
            kinds.append(_SCALARS[type(value)])
            words.append(value)


def _word_types(kinds: list[Any]) -> list[Any]:
    return [
        each for kind in kinds for each in ([c_int64] * (5 + 2 * kind[0]) if type(kind) is tuple else [kind])
    ]
