"""Pointers, vector loads and stores, prefetching and atomics."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from viewer.kernels import memory
from viewer.kernels.jit.numba_patches import lowers
from viewer.kernels.lowering.names import CodegenContext, Intrinsic, NumbaType, Signature, TypingContext
from viewer.kernels.lowering.simd_operators import SimdType, width_of

_BYTES = ir.IntType(8).as_pointer()


@lowers(memory.pointer)
def _pointer(_: TypingContext, address: NumbaType, dtype: NumbaType) -> Intrinsic:
    kind = types.CPointer(dtype.instance_type)
    return kind(types.int64, dtype), lambda context, builder, _, given: builder.inttoptr(
        given[0], context.get_value_type(kind)
    )


@lowers(memory.record)
def _record(_: TypingContext, address: NumbaType, dtype: NumbaType, row: NumbaType) -> Intrinsic:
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


@lowers(memory.load, prefer_literal=True)
def _load(_: TypingContext, numbers: NumbaType, index: NumbaType, width: NumbaType) -> Intrinsic:
    kind = SimdType(numbers.dtype, width_of(width))

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        return builder.load(_element(context, builder, numbers, arguments[0], arguments[1], kind), align=1)

    return kind(numbers, types.int64, width), emit


@lowers(memory.store)
def _store(_: TypingContext, numbers: NumbaType, index: NumbaType, vector: NumbaType) -> Intrinsic:
    if numbers.dtype != vector.dtype:
        return None

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        builder.store(
            arguments[2], _element(context, builder, numbers, arguments[0], arguments[1], vector), align=1
        )

    return types.void(numbers, types.int64, vector), emit


@lowers(memory.prefetch)
def _prefetch(_: TypingContext, address: NumbaType) -> Intrinsic:

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [_BYTES, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], _BYTES), word(0), word(3), word(1)])

    return types.void(types.int64), emit


@lowers(memory.reserve)
def _reserve(_: TypingContext, counter: NumbaType, amount: NumbaType) -> Intrinsic:
    return types.int64(counter, types.int64), lambda context, builder, _, given: builder.atomic_rmw(
        "add", *given, "monotonic"
    )
