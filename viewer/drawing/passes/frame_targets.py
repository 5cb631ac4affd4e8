"""The render targets of one picture: colour, depth and the ID buffer, and those that later passes need."""

from functools import cached_property

import moderngl

from viewer.drawing.gpu.programs import Owner, Programs
from viewer.drawing.gpu.render_target import RenderTarget
from viewer.drawing.view import View
from viewer.geometry.arrays import Size


class FrameTargets(Owner):
    view: View
    """Of what they hold."""

    def __init__(self, programs: Programs, size: Size) -> None:
        super().__init__()
        self.ctx, self.programs, self.size = programs.ctx, programs, size
        self.raw = self.render_target()
        self.id_buffer = self.render_target(1, "f4")
        """One more than the number of the object at each pixel."""
        self.depth = self.own(self.ctx.depth_texture(size))
        self.depth.compare_func, self.depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self.opaque = self.with_depth(self.raw, self.id_buffer)
        self.ids_and_depth = self.with_depth(self.id_buffer)
        self.one_pixel = self.own(RenderTarget(self.ctx, (1, 1)))
        self.shown = self.raw
        self.version = 0
        """Grows whenever `shown` changes."""

    def render_target(self, components: int = 4, dtype: str = "f1") -> RenderTarget:
        return self.own(RenderTarget(self.ctx, self.size, components, dtype))

    def with_depth(self, *colors: RenderTarget, writes: bool = True) -> moderngl.Framebuffer:
        framebuffer = self.own(self.ctx.framebuffer([each.texture for each in colors], self.depth))
        framebuffer.depth_mask = writes
        return framebuffer

    def show(self, finished: RenderTarget) -> None:
        self.shown = finished
        self.version += 1

    @cached_property
    def background(self) -> RenderTarget:
        target = self.render_target()
        target.framebuffer.use()
        self.programs.full_screen_pass("background")
        return target

    @cached_property
    def antialiased(self) -> RenderTarget:
        return self.render_target()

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
