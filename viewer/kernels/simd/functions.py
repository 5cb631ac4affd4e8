"""What SIMD vectors can do beyond their operators. Each function is one or two machine instructions."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from viewer.kernels.simd.vectors import (
    CodegenContext,
    Intrinsic,
    NumbaType,
    Signature,
    SimdType,
    TypingContext,
    common_simd_type,
    index_vector,
    intrinsic,
    spread,
    width_of,
)


@intrinsic
def make_vector(_: TypingContext, values: NumbaType) -> Intrinsic:
    """A vector from a tuple of numbers, of the first one's type."""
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


@intrinsic(prefer_literal=True)
def broadcast(_: TypingContext, value: NumbaType, width: NumbaType) -> Intrinsic:
    kind = SimdType(types.unliteral(value), width_of(width))
    return kind(value, width), lambda context, builder, _, given: spread(
        context, builder, given[0], value, kind
    )


@intrinsic(prefer_literal=True)
def shuffle(_: TypingContext, a: NumbaType, b: NumbaType, pattern: NumbaType) -> Intrinsic:
    """The lanes that a string of hexadecimal digits names, counting on from `a` into `b`."""
    indices = index_vector([int(digit, 16) for digit in pattern.literal_value])
    kind = SimdType(a.dtype, indices.type.count)
    return kind(a, b, pattern), lambda context, builder, _, given: builder.shuffle_vector(*given[:2], indices)


@intrinsic
def permute(_: TypingContext, vector: NumbaType, indices: NumbaType) -> Intrinsic:
    """vector[indices], where the indices are a vector too."""

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        result = arguments[0]
        for lane in map(ir.IntType(32), range(vector.width)):
            value = builder.extract_element(arguments[0], builder.extract_element(arguments[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(vector, indices), emit


@intrinsic
def where(_: TypingContext, condition: NumbaType, a: NumbaType, b: NumbaType) -> Intrinsic:
    """`a if condition else b` without a branch, on vectors or on numbers."""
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


@intrinsic
def convert(_: TypingContext, vector: NumbaType, dtype: NumbaType) -> Intrinsic:
    """float32 lanes as float64, or the reverse."""
    kind = SimdType(dtype.instance_type, vector.width)

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        change = builder.fpext if kind.dtype == types.float64 else builder.fptrunc
        return change(arguments[0], context.get_value_type(kind))

    return kind(vector, dtype), emit


@intrinsic
def reinterpret(_: TypingContext, vector: NumbaType, dtype: NumbaType) -> Intrinsic:
    """The same bits as another type."""
    kind = SimdType(dtype.instance_type, vector.width)
    return kind(vector, dtype), lambda context, builder, _, given: builder.bitcast(
        given[0], context.get_value_type(kind)
    )


@intrinsic
def bitmask(_: TypingContext, mask: NumbaType) -> Intrinsic:
    """A comparison's lanes as the low bits of an integer."""
    return types.int64(mask), lambda context, builder, _, given: builder.zext(
        builder.bitcast(given[0], ir.IntType(mask.width)), ir.IntType(64)
    )


@intrinsic
def count_bits(_: TypingContext, number: NumbaType) -> Intrinsic:
    return types.int64(types.int64), lambda context, builder, _, given: builder.ctpop(given[0])


@intrinsic
def lowest_bit(_: TypingContext, number: NumbaType) -> Intrinsic:
    """Its position."""
    return types.int64(types.int64), lambda context, builder, _, given: builder.cttz(
        given[0], cgutils.false_bit
    )


@intrinsic
def absolute(_: TypingContext, vector: NumbaType) -> Intrinsic:
    return vector(vector), _float_function("fabs", vector)


@intrinsic
def square_root(_: TypingContext, vector: NumbaType) -> Intrinsic:
    return vector(vector), _float_function("sqrt", vector)


@intrinsic
def fma(_: TypingContext, a: NumbaType, b: NumbaType, c: NumbaType) -> Intrinsic:
    """a * b + c, rounded once."""
    return a(a, b, c), _float_function("fma", a)


def _float_function(name: str, kind: SimdType) -> Any:
    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        shape = ir.FunctionType(arguments[0].type, [each.type for each in arguments])
        full_name = f"llvm.{name}.v{kind.width}f{kind.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, full_name), arguments)

    return emit
