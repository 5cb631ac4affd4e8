"""A hint to LLVM about loops, and calls between kernels."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types

from viewer.kernels import control_flow
from viewer.kernels.jit.numba_patches import call_by_address, lowers
from viewer.kernels.lowering.names import CodegenContext, Intrinsic, NumbaType, Signature, TypingContext


@lowers(control_flow.no_unrolling)
def _no_unrolling(_: TypingContext) -> Intrinsic:

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        # No instruction, but one that LLVM may not copy into a remainder.
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return types.void(), emit


@lowers(control_flow.call_kernel)
def _call_kernel(_: TypingContext, address: NumbaType, argument: NumbaType) -> Intrinsic:
    return types.void(types.int64, types.int64), call_by_address
