"""The render targets of one picture: colour, depth and the ID buffer, and those that later passes need."""

from functools import cached_property
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from viewer.drawing.gpu.programs import Owner, Programs
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.passes.palette import draw_background
from viewer.drawing.view import View
from viewer.geometry.arrays import Size
from viewer.scene.style import Background

_OBJECTS_ACROSS = 4096


class FrameTargets(Owner):
    view: View
    """Of what they hold."""

    def __init__(self, programs: Programs, size: Size) -> None:
        super().__init__()
        self.ctx, self.programs, self.size = programs.ctx, programs, size
        self.raw = self.render_target()
        self.id_buffer = self.render_target(1, "f4")
        """One more than the number of the object at each pixel. Negative where its colours are data.

        On a splat, the fraction holds how far its cone lies behind the apex.
        """
        self.depth = self.own(self.ctx.depth_texture(size))
        self.depth.compare_func, self.depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self.opaque = self.with_depth(self.raw, self.id_buffer)
        self.ids_and_depth = self.with_depth(self.id_buffer)
        self.one_pixel = self.own(RenderTarget(self.ctx, (1, 1)))
        self.shown = self.raw
        self.version = 0
        """Grows whenever `shown` changes."""
        self._object_textures: dict[str, moderngl.Texture] = {}
        self._backgrounds: dict[Background, RenderTarget] = {}
        self._with_tie_order: dict[RenderTarget, moderngl.Framebuffer] = {}

    def release(self) -> None:
        while self._object_textures:
            self._object_textures.popitem()[1].release()
        super().release()

    def object_texture(self, role: str, values: NDArray[Any]) -> moderngl.Texture:
        """A texel for each number in the ID buffer, from one for each object. It replaces the last."""
        texels = np.zeros((len(values) // _OBJECTS_ACROSS + 1, _OBJECTS_ACROSS), np.float32)
        texels.ravel()[1 : len(values) + 1] = values
        if role in self._object_textures:
            self._object_textures[role].release()
        texture = self._object_textures[role] = self.ctx.texture(texels.shape[::-1], 1, texels, dtype="f4")
        texture.filter = moderngl.NEAREST, moderngl.NEAREST
        return texture

    def render_target(self, components: int = 4, dtype: str = "f1") -> RenderTarget:
        return self.own(RenderTarget(self.ctx, self.size, components, dtype))

    def with_depth(self, *colors: RenderTarget, writes: bool = True) -> moderngl.Framebuffer:
        framebuffer = self.own(self.ctx.framebuffer([each.texture for each in colors], self.depth))
        framebuffer.depth_mask = writes
        return framebuffer

    def show(self, finished: RenderTarget) -> None:
        self.shown = finished
        self.version += 1

    def background(self) -> RenderTarget:
        if (name := self.view.background) not in self._backgrounds:
            self._backgrounds[name] = self.render_target()
            self._backgrounds[name].framebuffer.use()
            draw_background(self.programs, name)
        return self._backgrounds[name]

    @cached_property
    def antialiased(self) -> RenderTarget:
        return self.render_target()

    @cached_property
    def strokes(self) -> tuple[RenderTarget, moderngl.Framebuffer]:
        """The picture before any line is drawn on it, and the framebuffer that lines go to."""
        return self.render_target(), self.with_depth(self.raw, writes=False)

    @cached_property
    def tie_search(self) -> tuple[moderngl.Framebuffer, moderngl.Query]:
        """A framebuffer on which fragments are only counted, and the query that counts them."""
        return self.with_depth(self.render_target(1), writes=False), self.ctx.query(samples=True)

    @cached_property
    def tie_order(self) -> tuple[RenderTarget, moderngl.Framebuffer]:
        """Room for a copy of the ID buffer, and a second depth buffer."""
        orders = self.own(self.ctx.depth_renderbuffer(self.size))
        return self.render_target(1, "f4"), self.own(self.ctx.framebuffer([], orders))

    def with_tie_order(self, picture: RenderTarget) -> moderngl.Framebuffer:
        if picture not in self._with_tie_order:
            colors, orders = [picture.texture, self.id_buffer.texture], self.tie_order[1].depth_attachment
            self._with_tie_order[picture] = self.own(self.ctx.framebuffer(colors, orders))
        return self._with_tie_order[picture]

    @cached_property
    def supersampling(self) -> "tuple[RenderTarget, FrameTargets]":
        """The mean so far, and targets for the next sample."""
        return self.render_target(), self.own(FrameTargets(self.programs, self.size))

    @cached_property
    def transparency(self) -> tuple[dict[str, RenderTarget], moderngl.Framebuffer, moderngl.Framebuffer]:
        """The layers as named in translucency.frag, and the framebuffers of the nearest and the sums."""
        nearest, sums, clearness = (
            self.render_target(),
            self.render_target(4, "f4"),
            self.render_target(1, "f4"),
        )
        layers = {"nearest": nearest, "sums": sums, "clearness": clearness}
        return (
            layers,
            self.with_depth(nearest, self.id_buffer),
            self.with_depth(sums, clearness, writes=False),
        )
