"""One picture of the scene, with the depth and the object at each pixel, and the passes that make it."""

from collections.abc import Iterator
from functools import cached_property

import moderngl

from viewer.drawing.grid import draw_grid
from viewer.drawing.painter import Painter
from viewer.drawing.planning import Call, Plan
from viewer.drawing.programs import Owner, Programs
from viewer.drawing.view import View
from viewer.geometry.arrays import Size
from viewer.scene.scene import Scene

OVER = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE
"""Ordinary blending, which leaves the picture opaque."""
_PAUSE_ELEMENTS = 50_000
_CALL_ELEMENTS = 500


class Canvas(Owner):
    """A texture and the framebuffer that draws on it."""

    def __init__(self, ctx: moderngl.Context, size: Size, components: int = 4, dtype: str = "f1") -> None:
        super().__init__()
        self.texture = self.own(ctx.texture(size, components, dtype=dtype))
        self.texture.repeat_x = self.texture.repeat_y = False
        self.framebuffer = self.own(ctx.framebuffer(self.texture))

    def copy(self, source: "Canvas") -> None:
        """Become a copy of another canvas, and the framebuffer in use."""
        self.framebuffer.use()
        self.framebuffer.ctx.copy_framebuffer(self.framebuffer, source.framebuffer)


class Picture(Owner):
    def __init__(self, programs: Programs, size: Size) -> None:
        super().__init__()
        self.ctx, self.programs, self.size = programs.ctx, programs, size
        self.raw = self.canvas()
        self.numbers = self.canvas(1, "f4")
        """One more than the number of the object at each pixel."""
        self.depth = self.own(self.ctx.depth_renderbuffer(size))
        self._solid = self.with_depth(self.raw, self.numbers)
        self._cleared = self.with_depth(self.numbers)
        self.shown = self.raw
        self.view: View
        self.version = 0
        """Grows whenever `shown` changes."""

    def canvas(self, components: int = 4, dtype: str = "f1") -> Canvas:
        return self.own(Canvas(self.ctx, self.size, components, dtype))

    def with_depth(self, *canvases: Canvas) -> moderngl.Framebuffer:
        return self.own(self.ctx.framebuffer([canvas.texture for canvas in canvases], self.depth))

    def show(self, canvas: Canvas) -> None:
        self.shown = canvas
        self.version += 1

    def draw(
        self,
        painter: Painter,
        view: View,
        plan: Plan,
        ground: Scene | None,
        jitter: tuple[float, float] = (0, 0),
    ) -> Iterator[None]:
        """Draw into `raw`, pausing now and then. No OpenGL state is relied on across a pause."""
        self.view = view
        self.raw.copy(self._background)
        if ground is not None:
            self.ctx.blend_func = OVER
            draw_grid(self.programs, ground, view)
        self._cleared.use()
        self._cleared.clear()
        solid, clear = ([call for call in plan.calls if call.translucent == side] for side in (False, True))
        if plan.dots is not None and len(plan.dots):
            self._solid.use()
            with painter.looking(view, jitter):
                painter.draw_dots(view, plan.dots, moderngl.DEPTH_TEST)
        yield from self._pass(painter, plan, solid, self._solid, jitter)
        if clear:
            nearest, sums, clearness, onto_nearest, onto_sums = self._layers
            for canvas in (nearest, sums, clearness):
                canvas.framebuffer.use()
                canvas.framebuffer.clear()
            yield from self._pass(painter, plan, clear, onto_sums, jitter, "LAYERS")
            yield from self._pass(painter, plan, clear, onto_nearest, jitter)
            self.raw.framebuffer.use()
            self.ctx.enable_only(moderngl.BLEND)
            self.ctx.blend_func = moderngl.ONE, *OVER[1:]
            self.programs.cover(
                "translucency", nearest=nearest.texture, sums=sums.texture, clearness=clearness.texture
            )
        self.show(self.raw)

    def antialias(self) -> None:
        self._smooth.copy(self.raw)
        self.ctx.enable_only(moderngl.NOTHING)
        self.programs.cover("antialias", source=self.raw.texture)
        self.show(self._smooth)

    def _pass(
        self,
        painter: Painter,
        plan: Plan,
        calls: list[Call],
        target: moderngl.Framebuffer,
        jitter: tuple[float, float],
        *defines: str,
    ) -> Iterator[None]:
        flags = moderngl.DEPTH_TEST | (moderngl.BLEND if defines else moderngl.NOTHING)
        slices, drawn = painter.slices(calls), _PAUSE_ELEMENTS
        while drawn >= _PAUSE_ELEMENTS:
            target.use()
            self.ctx.depth_func, self.ctx.blend_func, drawn = "<", (moderngl.ONE, moderngl.ONE), 0
            with painter.looking(self.view, jitter):
                for call, buffers, part, count in slices:
                    painter.draw(self.view, call, buffers, part, flags, *defines, spacing=plan.tolerance)
                    if (drawn := drawn + count + _CALL_ELEMENTS) >= _PAUSE_ELEMENTS:
                        break
            yield

    @cached_property
    def _background(self) -> Canvas:
        canvas = self.canvas()
        canvas.framebuffer.use()
        self.ctx.enable_only(moderngl.NOTHING)
        self.programs.cover("background")
        return canvas

    @cached_property
    def _smooth(self) -> Canvas:
        return self.canvas()

    @cached_property
    def _layers(self) -> tuple[Canvas, Canvas, Canvas, moderngl.Framebuffer, moderngl.Framebuffer]:
        nearest, sums, clearness = self.canvas(), self.canvas(4, "f4"), self.canvas(1, "f4")
        onto_sums = self.with_depth(sums, clearness)
        onto_sums.depth_mask = False
        return nearest, sums, clearness, self.with_depth(nearest, self.numbers), onto_sums
