"""A texture that can be drawn on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from viewer.drawing.gpu.direct_gl import copy_colors
from viewer.drawing.gpu.programs import Owner
from viewer.drawing.view import Area
from viewer.geometry.arrays import Size

# The first two leave a picture opaque. moderngl's annotations allow only two factors.
OVER: Any = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
PREMULTIPLIED: Any = moderngl.ONE, *OVER[1:]
ADD = moderngl.ONE, moderngl.ONE


class RenderTarget(Owner):
    def __init__(self, ctx: moderngl.Context, size: Size, components: int = 4, dtype: str = "f1") -> None:
        super().__init__()
        self.texture = self.own(ctx.texture(size, components, dtype=dtype))
        self.texture.repeat_x = self.texture.repeat_y = False
        self.framebuffer = self.own(ctx.framebuffer([self.texture]))

    def clear(self) -> None:
        self.framebuffer.use()
        self.framebuffer.clear()

    def copy(self, source: "RenderTarget") -> None:
        copy_colors(self.framebuffer, source.framebuffer)

    @contextmanager
    def within(self, area: Area) -> Iterator[None]:
        """Draw on one rectangle only."""
        self.framebuffer.scissor = area
        self.framebuffer.use()
        yield
        self.framebuffer.scissor = self.framebuffer.viewport
