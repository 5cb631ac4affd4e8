"""Compiling kernels with numba, and keeping and loading their machine code."""
