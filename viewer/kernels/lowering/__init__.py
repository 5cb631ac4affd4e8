"""The LLVM code of the intrinsics that `memory`, `control_flow` and `simd.functions` declare.

Only compiling imports it. Its parameters are numba types and LLVM values, not numbers.
"""
