"""A hint to LLVM about loops."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types

from viewer.kernels.simd.vectors import (
    CodegenContext,
    Intrinsic,
    Signature,
    TypingContext,
    intrinsic,
)


@intrinsic
def no_unrolling(_: TypingContext) -> Intrinsic:
    """For the body of a loop, as `#pragma nounroll`: the remainder of an unrolled loop is one more branch."""

    def emit(
        context: CodegenContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
    ) -> Any:
        # No instruction, but one that LLVM may not copy into a remainder.
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return types.void(), emit
