"""Waits for the driver while other threads run Python. moderngl holds the GIL in every call, however long."""

import ctypes

import moderngl

_FRAMEBUFFER, _READ_FRAMEBUFFER, _COLOR_BUFFER_BIT = 0x8D40, 0x8CA8, 0x4000


def finish(ctx: moderngl.Context) -> None:
    _call(ctx, "glFinish")


def copy_to_window(ctx: moderngl.Context, source: moderngl.Framebuffer) -> None:
    """Leaves the window's framebuffer in use."""
    ctx.screen.use()
    whole = (0, 0, *source.size)
    _call(ctx, "glBindFramebuffer", _READ_FRAMEBUFFER, source.glo)
    _call(ctx, "glBlitFramebuffer", *whole, *whole, _COLOR_BUFFER_BIT, moderngl.NEAREST)
    _call(ctx, "glBindFramebuffer", _FRAMEBUFFER, 0)


def _call(ctx: moderngl.Context, name: str, *integers: int) -> None:
    address = ctx.mglo._context.load_opengl_function(name)
    ctypes.CFUNCTYPE(None)(address)(*integers)
