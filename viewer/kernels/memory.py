"""Memory by its address.

One kernel call reaches the arrays of thousands of meshes through tables of addresses. Whoever
makes such a table keeps the arrays alive for as long as it is used.
"""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

from viewer.kernels.simd.vectors import (
    CodegenContext,
    Intrinsic,
    NumbaType,
    Signature,
    SimdType,
    TypingContext,
    intrinsic,
    width_of,
)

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
def pointer(_: TypingContext, address: NumbaType, dtype: NumbaType) -> Intrinsic:
    """Numbers at an address, to index like a flat array."""
    kind = types.CPointer(dtype.instance_type)
    return kind(types.int64, dtype), lambda context, builder, _, given: builder.inttoptr(
        given[0], context.get_value_type(kind)
    )


@intrinsic
def record(_: TypingContext, address: NumbaType, dtype: NumbaType, row: NumbaType) -> Intrinsic:
    """One row of the table of records at an address."""
    kind = dtype.dtype

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        table = builder.inttoptr(arguments[0], context.get_value_type(kind))
        return builder.gep(table, [arguments[2]])

    return kind(types.int64, dtype, types.int64), emit


def _element(
    context: CodegenContext,
    builder: ir.IRBuilder,
    kind: NumbaType,
    numbers: ir.Value,
    index: ir.Value,
    wanted: SimdType,
) -> Any:
    if isinstance(kind, types.Array):
        numbers = context.make_array(kind)(context, builder, numbers).data
    return builder.bitcast(builder.gep(numbers, [index]), context.get_value_type(wanted).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: TypingContext, numbers: NumbaType, index: NumbaType, width: NumbaType) -> Intrinsic:
    """numbers[index : index + width] as a vector, from a pointer or a flattened array."""
    kind = SimdType(numbers.dtype, width_of(width))

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        return builder.load(_element(context, builder, numbers, arguments[0], arguments[1], kind), align=1)

    return kind(numbers, types.int64, width), emit


@intrinsic
def store(_: TypingContext, numbers: NumbaType, index: NumbaType, vector: NumbaType) -> Intrinsic:
    """The reverse of `load`."""
    if numbers.dtype != vector.dtype:
        return None

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        builder.store(
            arguments[2], _element(context, builder, numbers, arguments[0], arguments[1], vector), align=1
        )

    return types.void(numbers, types.int64, vector), emit


@intrinsic
def prefetch(_: TypingContext, address: NumbaType) -> Intrinsic:
    """Start to bring a cache line near. Any address is harmless."""

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [_BYTES, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], _BYTES), word(0), word(3), word(1)])

    return types.void(types.int64), emit


@intrinsic
def reserve(_: TypingContext, counter: NumbaType, amount: NumbaType) -> Intrinsic:
    """Add to an int64 that several threads share, and return what it held."""
    return types.int64(counter, types.int64), lambda context, builder, _, given: builder.atomic_rmw(
        "add", *given, "monotonic"
    )
