"""Hands rays to the kernels: one, a batch, or those of a camera."""
