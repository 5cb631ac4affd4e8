"""OpenGL calls through ctypes, during which other threads run. moderngl holds the GIL, however long."""

import ctypes

import moderngl

_FRAMEBUFFER, _READ_FRAMEBUFFER, _COLOR_BUFFER_BIT = 0x8D40, 0x8CA8, 0x4000
_TEXTURE_2D, _RGBA, _UNSIGNED_BYTE, _UNSIGNED_INT, _INDEX_BYTES = 0x0DE1, 0x1908, 0x1401, 0x1405, 4


def finish(ctx: moderngl.Context) -> None:
    _call(ctx, "glFinish")


def copy_colors(target: moderngl.Framebuffer, source: moderngl.Framebuffer) -> None:
    """Leaves `target` in use. A software renderer first finishes what it is drawing on either."""
    target.use()
    whole = (0, 0, *source.size)
    _call(target.ctx, "glBindFramebuffer", _READ_FRAMEBUFFER, source.glo)
    _call(target.ctx, "glBlitFramebuffer", *whole, *whole, _COLOR_BUFFER_BIT, moderngl.NEAREST)
    _call(target.ctx, "glBindFramebuffer", _FRAMEBUFFER, target.glo)


def draw(array: moderngl.VertexArray, mode: int, vertices: int, first: int = 0, instances: int = 1) -> None:
    """A driver compiles a program's machine code at its first draw, which takes from 3 ms to 0.5 s.

    Later draws keep the GIL, as getting it back from a busy thread would take longer than they do.
    """
    if array.extra == "drawn":
        array.render(mode, vertices, first, instances)
        return
    array.extra, ctx = "drawn", array.ctx
    _call(ctx, "glUseProgram", array.program.glo)
    _call(ctx, "glBindVertexArray", array.glo)
    if array.index_buffer is None:
        _call(ctx, "glDrawArraysInstanced", mode, first, vertices, instances)
    else:
        offset = ctypes.c_void_p(first * _INDEX_BYTES)
        _call(ctx, "glDrawElementsInstanced", mode, vertices, _UNSIGNED_INT, offset, instances)


def add_mipmap(texture: moderngl.Texture, level: int, stored: int, size: tuple[int, int], rgba: int) -> None:
    """From the bytes at an address. moderngl can only have the driver make all levels."""
    texture.use(texture.ctx.default_texture_unit)
    pixels = (*size, 0, _RGBA, _UNSIGNED_BYTE, ctypes.c_void_p(rgba))
    _call(texture.ctx, "glTexImage2D", _TEXTURE_2D, level, stored, *pixels)


def _call(ctx: moderngl.Context, name: str, *arguments: int | ctypes.c_void_p) -> None:
    address = ctx.mglo._context.load_opengl_function(name)
    ctypes.CFUNCTYPE(None)(address)(*arguments)
