"""What vectors can do beyond their operators. Each function is one or two machine instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from viewer.kernels.lanes import Lanes, common_lanes, index_vector, intrinsic, spread


@intrinsic
def lanes(_: Any, values: Any) -> Any:
    """A vector from a tuple of numbers, of the first one's type."""
    kind = Lanes(types.unliteral(values[0]), len(values))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.Constant(context.get_value_type(kind), ir.Undefined)
        for lane, value in enumerate(cgutils.unpack_tuple(builder, arguments[0])):
            number = context.cast(builder, value, values[lane], kind.dtype)
            vector = builder.insert_element(vector, number, ir.IntType(32)(lane))
        return vector

    return kind(values), emit


@intrinsic(prefer_literal=True)
def repeated(_: Any, value: Any, width: Any) -> Any:
    kind = Lanes(types.unliteral(value), width.literal_value)
    return kind(value, width), lambda context, builder, _, given: spread(
        context, builder, given[0], value, kind
    )


@intrinsic(prefer_literal=True)
def shuffle(_: Any, a: Any, b: Any, pattern: Any) -> Any:
    """The lanes that a string of hexadecimal digits names, counting on from `a` into `b`."""
    indices = index_vector([int(digit, 16) for digit in pattern.literal_value])
    kind = Lanes(a.dtype, indices.type.count)
    return kind(a, b, pattern), lambda context, builder, _, given: builder.shuffle_vector(*given[:2], indices)


@intrinsic
def permute(_: Any, vector: Any, indices: Any) -> Any:
    """vector[indices], where the indices are a vector too."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = arguments[0]
        for lane in map(ir.IntType(32), range(vector.width)):
            value = builder.extract_element(arguments[0], builder.extract_element(arguments[1], lane))
            result = builder.insert_element(result, value, lane)
        return result

    return vector(vector, indices), emit


@intrinsic
def where(_: Any, condition: Any, a: Any, b: Any) -> Any:
    """`a if condition else b` without a branch, on vectors or on numbers."""
    kind: Any = common_lanes(a, b) or _.unify_types(a, b)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments[1:], (a, b), strict=True)
        if isinstance(kind, Lanes):
            return builder.select(arguments[0], *(spread(context, builder, *each, kind) for each in pairs))
        chosen = builder.select(arguments[0], *(context.cast(builder, *each, kind) for each in pairs))
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(condition, a, b), emit


@intrinsic
def convert(_: Any, vector: Any, dtype: Any) -> Any:
    """float32 lanes as float64, or the reverse."""
    kind = Lanes(dtype.instance_type, vector.width)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        change = builder.fpext if kind.dtype == types.float64 else builder.fptrunc
        return change(arguments[0], context.get_value_type(kind))

    return kind(vector, dtype), emit


@intrinsic
def reinterpret(_: Any, vector: Any, dtype: Any) -> Any:
    """The same bits as another type."""
    kind = Lanes(dtype.instance_type, vector.width)
    return kind(vector, dtype), lambda context, builder, _, given: builder.bitcast(
        given[0], context.get_value_type(kind)
    )


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A comparison's lanes as the low bits of an integer."""
    return types.int64(mask), lambda context, builder, _, given: builder.zext(
        builder.bitcast(given[0], ir.IntType(mask.width)), ir.IntType(64)
    )


@intrinsic
def count_bits(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, given: builder.ctpop(given[0])


@intrinsic
def lowest_bit(_: Any, number: Any) -> Any:
    """Its position."""
    return types.int64(types.int64), lambda context, builder, _, given: builder.cttz(
        given[0], cgutils.false_bit
    )


@intrinsic
def absolute(_: Any, vector: Any) -> Any:
    return vector(vector), _float_function("fabs", vector)


@intrinsic
def square_root(_: Any, vector: Any) -> Any:
    return vector(vector), _float_function("sqrt", vector)


@intrinsic
def fused(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return a(a, b, c), _float_function("fma", a)


def _float_function(name: str, kind: Lanes) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(arguments[0].type, [each.type for each in arguments])
        full_name = f"llvm.{name}.v{kind.width}f{kind.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, full_name), arguments)

    return emit
