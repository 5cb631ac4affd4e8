"""SIMD vectors for numba, as plain LLVM vectors."""
