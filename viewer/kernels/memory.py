"""Memory by its address.

One kernel call reaches the arrays of thousands of meshes through tables of addresses. Whoever
makes such a table keeps the arrays alive for as long as it is used.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from viewer.kernels.lanes import Lanes, intrinsic

CACHE_LINE = 64
_word_at, _DATA_OFFSET = ctypes.c_ssize_t.from_address, object.__basicsize__
"""numpy's C interface fixes that an array's first field is the pointer to its data."""
_BYTES = ir.IntType(8).as_pointer()


def address_of(array: NDArray[Any]) -> int:
    # `array.ctypes.data` takes six times as long, which shows with thousands of meshes.
    return _word_at(id(array) + _DATA_OFFSET).value


def aligned(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """An empty array that starts on a cache line."""
    size = count * np.dtype(dtype).itemsize
    spare = np.empty(size + CACHE_LINE, np.uint8)
    return np.ndarray(count, dtype, spare, -address_of(spare) % CACHE_LINE)


@intrinsic
def pointer(_: Any, address: Any, dtype: Any) -> Any:
    """Numbers at an address, to index like a flat array."""
    kind = types.CPointer(dtype.instance_type)
    return kind(types.int64, dtype), lambda context, builder, _, given: builder.inttoptr(
        given[0], context.get_value_type(kind)
    )


@intrinsic
def record(_: Any, address: Any, dtype: Any, row: Any) -> Any:
    """One row of the table of records at an address."""
    kind = dtype.dtype

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = builder.inttoptr(arguments[0], context.get_value_type(kind))
        return builder.gep(table, [arguments[2]])

    return kind(types.int64, dtype, types.int64), emit


def _element(context: Any, builder: Any, kind: Any, numbers: Any, index: Any, wanted: Lanes) -> Any:
    if isinstance(kind, types.Array):
        numbers = context.make_array(kind)(context, builder, numbers).data
    return builder.bitcast(builder.gep(numbers, [index]), context.get_value_type(wanted).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, numbers: Any, index: Any, width: Any) -> Any:
    """numbers[index : index + width] as a vector, from a pointer or a flattened array."""
    kind = Lanes(numbers.dtype, width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_element(context, builder, numbers, arguments[0], arguments[1], kind), align=1)

    return kind(numbers, types.int64, width), emit


@intrinsic
def store(_: Any, numbers: Any, index: Any, vector: Any) -> Any:
    """The reverse of `load`."""
    if numbers.dtype != vector.dtype:
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(
            arguments[2], _element(context, builder, numbers, arguments[0], arguments[1], vector), align=1
        )

    return types.void(numbers, types.int64, vector), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start to bring a cache line near. Any address is harmless."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [_BYTES, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], _BYTES), word(0), word(3), word(1)])

    return types.void(types.int64), emit


@intrinsic
def reserve(_: Any, counter: Any, amount: Any) -> Any:
    """Add to an int64 that several threads share, and return what it held."""
    return types.int64(counter, types.int64), lambda context, builder, _, given: builder.atomic_rmw(
        "add", *given, "monotonic"
    )
