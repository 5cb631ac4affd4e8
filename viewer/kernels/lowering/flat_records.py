"""Records whose arrays are read as plain pointers, each indexed like a flat array.

numba gives an array in a record a shape, strides and negative indices. For a record of many arrays that is
most of the code to compile, and some of it is left to run.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_getattr_generic, models, register_model

from viewer.kernels import memory
from viewer.kernels.jit.numba_patches import lowers
from viewer.kernels.lowering.names import CodegenContext, Intrinsic, NumbaType, Signature, TypingContext


class _FlatRecord(types.Record):
    def __init__(self, plain: NumbaType) -> None:
        vars(self).update(vars(plain), name=f"Flat{plain.name}")

    def __repr__(self) -> str:
        return self.name  # numba asks in each pass, and a Record would list its fields anew.

    def typeof(self, key: str) -> NumbaType:
        kind = super().typeof(key)
        if isinstance(kind, types.Record):
            return _FlatRecord(kind)
        return types.CPointer(kind.dtype) if isinstance(kind, types.NestedArray) else kind


register_model(_FlatRecord)(models.RecordModel)


@lower_getattr_generic(_FlatRecord)
def _read_field(
    context: CodegenContext, builder: ir.IRBuilder, kind: _FlatRecord, value: ir.Value, name: str
) -> Any:
    place, field = (
        builder.gep(value, [ir.IntType(64)(0), ir.IntType(64)(kind.offset(name))]),
        kind.typeof(name),
    )
    if isinstance(field, types.CPointer | _FlatRecord):
        return builder.bitcast(place, context.get_value_type(field))
    return builder.load(builder.bitcast(place, context.get_value_type(field).as_pointer()), align=1)


@lowers(memory.flat_record)
def _flat_record(_: TypingContext, address: NumbaType, dtype: NumbaType, row: NumbaType) -> Intrinsic:
    kind = _FlatRecord(dtype.dtype)

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        return builder.gep(builder.inttoptr(arguments[0], context.get_value_type(kind)), [arguments[2]])

    return kind(types.int64, dtype, types.int64), emit
