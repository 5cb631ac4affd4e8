"""What SIMD vectors can do beyond their operators."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from viewer.kernels.jit.numba_patches import lowers
from viewer.kernels.lowering.names import CodegenContext, Intrinsic, NumbaType, Signature, TypingContext
from viewer.kernels.lowering.simd_operators import SimdType, common_simd_type, index_vector, spread, width_of
from viewer.kernels.simd import functions


@lowers(functions.make_vector)
def _make_vector(_: TypingContext, values: NumbaType) -> Intrinsic:
    kind = SimdType(types.unliteral(values[0]), len(values))

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        vector = ir.Constant(context.get_value_type(kind), ir.Undefined)
        for lane, value in enumerate(cgutils.unpack_tuple(builder, arguments[0])):
            number = context.cast(builder, value, values[lane], kind.dtype)
            vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
        return vector

    return kind(values), emit


@lowers(functions.broadcast, prefer_literal=True)
def _broadcast(_: TypingContext, value: NumbaType, width: NumbaType) -> Intrinsic:
    kind = SimdType(types.unliteral(value), width_of(width))
    return kind(value, width), lambda context, builder, _, given: spread(
        context, builder, given[0], value, kind
    )


@lowers(functions.shuffle, prefer_literal=True)
def _shuffle(_: TypingContext, a: NumbaType, b: NumbaType, pattern: NumbaType) -> Intrinsic:
    indices = index_vector([int(digit, 16) for digit in pattern.literal_value])
    kind = SimdType(a.dtype, indices.type.count)
    return kind(a, b, pattern), lambda context, builder, _, given: builder.shuffle_vector(*given[:2], indices)


@lowers(functions.permute)
def _permute(_: TypingContext, vector: NumbaType, indices: NumbaType) -> Intrinsic:

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        result = arguments[0]
        for lane in map(ir.IntType(32), range(vector.width)):
            value = builder.extract_element(arguments[0], builder.extract_element(arguments[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(vector, indices), emit


@lowers(functions.where)
def _where(_: TypingContext, condition: NumbaType, a: NumbaType, b: NumbaType) -> Intrinsic:
    kind: Any = common_simd_type(a, b) or _.unify_types(a, b)

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        pairs = zip(arguments[1:], (a, b), strict=True)
        if isinstance(kind, SimdType):
            return builder.select(arguments[0], *(spread(context, builder, *each, kind) for each in pairs))
        chosen = builder.select(arguments[0], *(context.cast(builder, *each, kind) for each in pairs))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(condition, a, b), emit


@lowers(functions.convert)
def _convert(_: TypingContext, vector: NumbaType, dtype: NumbaType) -> Intrinsic:
    kind = SimdType(dtype.instance_type, vector.width)

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        change = builder.fpext if kind.dtype == types.float64 else builder.fptrunc
        return change(arguments[0], context.get_value_type(kind))

    return kind(vector, dtype), emit


@lowers(functions.reinterpret)
def _reinterpret(_: TypingContext, vector: NumbaType, dtype: NumbaType) -> Intrinsic:
    kind = SimdType(dtype.instance_type, vector.width)
    return kind(vector, dtype), lambda context, builder, _, given: builder.bitcast(
        given[0], context.get_value_type(kind)
    )


@lowers(functions.bitmask)
def _bitmask(_: TypingContext, mask: NumbaType) -> Intrinsic:
    return types.int64(mask), lambda context, builder, _, given: builder.zext(
        builder.bitcast(given[0], ir.IntType(mask.width)), ir.IntType(64)
    )


@lowers(functions.count_bits)
def _count_bits(_: TypingContext, number: NumbaType) -> Intrinsic:
    return types.int64(types.int64), lambda context, builder, _, given: builder.ctpop(given[0])


@lowers(functions.lowest_bit)
def _lowest_bit(_: TypingContext, number: NumbaType) -> Intrinsic:
    return types.int64(types.int64), lambda context, builder, _, given: builder.cttz(
        given[0], cgutils.false_bit
    )


@lowers(functions.absolute)
def _absolute(_: TypingContext, vector: NumbaType) -> Intrinsic:
    return vector(vector), _float_function("fabs", vector)


@lowers(functions.square_root)
def _square_root(_: TypingContext, vector: NumbaType) -> Intrinsic:
    return vector(vector), _float_function("sqrt", vector)


@lowers(functions.fma)
def _fma(_: TypingContext, a: NumbaType, b: NumbaType, c: NumbaType) -> Intrinsic:
    return a(a, b, c), _float_function("fma", a)


def _float_function(name: str, kind: SimdType) -> Any:
    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        shape = ir.FunctionType(arguments[0].type, [each.type for each in arguments])
        full_name = f"llvm.{name}.v{kind.width}f{kind.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, full_name), arguments)

    return emit
