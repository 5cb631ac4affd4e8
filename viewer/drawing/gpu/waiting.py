"""Waits for the driver while other threads run Python."""

import ctypes

import moderngl


def finish(ctx: moderngl.Context) -> None:
    """`ctx.finish`, without the GIL. moderngl holds that in every call, however long it waits."""
    address = ctx.mglo._context.load_opengl_function("glFinish")
    ctypes.CFUNCTYPE(None)(address)()
