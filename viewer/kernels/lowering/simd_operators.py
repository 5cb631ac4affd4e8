"""SIMD vectors as a numba type, whose operators work lane by lane.

They are plain LLVM vectors, so the same source becomes AVX, SSE or NEON.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from viewer.kernels.lowering.names import CodegenContext, NumbaType, Signature
from viewer.kernels.simd.functions import maximum, minimum


class SimdType(types.Type):
    def __init__(self, dtype: NumbaType, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"{dtype}x{width}")


@register_model(SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: SimdType) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.width)
        )


def width_of(width: NumbaType) -> int:
    """A constant, or that of a vector: code that is given its width by example serves any width."""
    return width.width if isinstance(width, SimdType) else width.literal_value


def index_vector(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(indices)), list(indices))


def spread(
    context: CodegenContext, builder: ir.IRBuilder, value: ir.Value, given: NumbaType, wanted: SimdType
) -> Any:
    """The value as a vector: itself if it is one, else repeated."""
    if isinstance(given, SimdType):
        return value
    blank = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    first = builder.insert_element(
        blank, context.cast(builder, value, given, wanted.dtype), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, blank, index_vector([0] * wanted.width))


def common_simd_type(*kinds: NumbaType) -> SimdType | None:
    """The one vector type among these types, if the others are numbers."""
    vectors = {kind for kind in kinds if not isinstance(kind, types.Number | types.Boolean)}
    found = vectors.pop() if len(vectors) == 1 else None
    return found if isinstance(found, SimdType) else None


def define_binary(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    """Give a function of two arguments a meaning on vectors: emit(builder, is_float, a, b)."""

    def result_type(a: NumbaType, b: NumbaType) -> SimdType | None:
        kind = common_simd_type(a, b)
        return SimdType(types.boolean, kind.width) if kind is not None and compares else kind

    def lower(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> Any:
        kind: Any = common_simd_type(*signature.args)
        a, b = (spread(context, builder, *each, kind) for each in zip(values, signature.args, strict=True))
        return emit(builder, isinstance(kind.dtype, types.Float), a, b)

    type_callable(function)(lambda _: result_type)
    for pair in (
        (SimdType, SimdType),
        (SimdType, types.Number),
        (types.Number, SimdType),
        (SimdType, types.Boolean),
    ):
        lower_builtin(function, *pair)(lower)


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: getattr(builder, "f" * is_float + instruction)(a, b)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: (builder.fcmp_ordered if is_float else builder.icmp_signed)(
        symbol, a, b
    )


def _choice(symbol: str) -> Callable[..., Any]:
    return lambda builder, is_float, a, b: builder.select(_comparison(symbol)(builder, is_float, a, b), a, b)


for _function, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.truediv: "div",
    operator.rshift: "ashr",
    operator.and_: "and_",
    operator.or_: "or_",
}.items():
    define_binary(_function, _arithmetic(_instruction))
for _function, _symbol in {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}.items():
    define_binary(_function, _comparison(_symbol), compares=True)
define_binary(minimum, _choice("<"))
define_binary(maximum, _choice(">"))

type_callable(operator.neg)(lambda _: lambda a: common_simd_type(a))
lower_builtin(operator.neg, SimdType)(lambda context, builder, signature, values: builder.fneg(values[0]))
type_callable(operator.getitem)(lambda _: lambda a, lane: a.dtype if isinstance(a, SimdType) else None)
lower_builtin(operator.getitem, SimdType, types.Integer)(
    lambda context, builder, signature, values: builder.extract_element(*values)
)
