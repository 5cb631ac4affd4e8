"""One picture of the scene, with the depth and the object at each pixel, and the passes that make it."""

from collections.abc import Iterator
from functools import cached_property

import moderngl

from viewer.drawing.calls import Call
from viewer.drawing.canvas import ADD, OVER, PREMULTIPLIED, Canvas
from viewer.drawing.grid import draw_grid
from viewer.drawing.painter import Painter
from viewer.drawing.planning import Plan
from viewer.drawing.programs import Owner, Programs
from viewer.drawing.view import View
from viewer.geometry.arrays import Size

# With the unshifted picture, five samples that share no row or column.
_JITTERS = ((0.2, 0.4), (0.4, -0.2), (-0.2, -0.4), (-0.4, 0.2))
_PAUSE_ELEMENTS = 30_000
_CALL_ELEMENTS = 500
_CLOUD_POINTS = 5000


class Picture(Owner):
    """Long passes are generators, which rely on no OpenGL state across a pause."""

    view: View

    def __init__(self, programs: Programs, size: Size) -> None:
        super().__init__()
        self.ctx, self.programs, self.size = programs.ctx, programs, size
        self.raw = self.canvas()
        self.numbers = self.canvas(1, "f4")
        """One more than the number of the object at each pixel."""
        self._depth = self.own(self.ctx.depth_texture(size))
        self._depth.compare_func, self._depth.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        self._solid = self.with_depth(self.raw, self.numbers)
        self._cleared = self.with_depth(self.numbers)
        self._speck = self.own(Canvas(self.ctx, (1, 1)))
        self.shown = self.raw
        self.version = 0
        """Grows whenever `shown` changes."""

    def canvas(self, components: int = 4, dtype: str = "f1") -> Canvas:
        return self.own(Canvas(self.ctx, self.size, components, dtype))

    def with_depth(self, *canvases: Canvas, writes: bool = True) -> moderngl.Framebuffer:
        framebuffer = self.own(self.ctx.framebuffer([canvas.texture for canvas in canvases], self._depth))
        framebuffer.depth_mask = writes
        return framebuffer

    def draw(self, painter: Painter, view: View, plan: Plan) -> Iterator[None]:
        self.view = view
        self.raw.copy(self._background)
        if view.grid:
            draw_grid(self.programs, view.shifted((0, 0)))
        self._cleared.use()
        self._cleared.clear()
        if plan.dots is not None and len(plan.dots):
            self._solid.use()
            with painter.looking(view):
                painter.draw_dots(view, plan.dots)
        solid, clear = ([call for call in plan.calls if call.translucent == side] for side in (False, True))
        yield from self._pass(painter, plan, solid, self._solid)
        if painter.layout.unlit_points > max(_CLOUD_POINTS, painter.layout.elements / 2):
            reach = max(round(1.5 * view.scale), 1)
            with self.raw.within(view.area):
                self.programs.cover("relief", OVER, depths=self._depth, lens=view.depth_lens(), reach=reach)
        if clear:
            layers, onto_nearest, onto_sums = self._layers
            for canvas in layers.values():
                canvas.clear()
            yield from self._pass(painter, plan, clear, onto_sums, "LAYERS")
            yield from self._pass(painter, plan, clear, onto_nearest)
            with self.raw.within(view.area):
                textures = {name: canvas.texture for name, canvas in layers.items()}
                self.programs.cover("translucency", PREMULTIPLIED, "screen", (), **textures)
        self._show(self.raw)

    def antialias(self) -> None:
        """Quickly, by blurring along edges."""
        self._smooth.copy(self.raw)
        with self._smooth.within(self.view.area):
            self.programs.cover("antialias", source=self.raw.texture)
        self._show(self._smooth)

    def worth_refining(self, plan: Plan) -> bool:
        return 0 < plan.cost <= (50_000 if self.programs.software else 20_000_000)

    def refine(self, painter: Painter, plan: Plan) -> Iterator[None]:
        """Anti-alias well, by the mean of several pictures, each shifted by a part of a pixel."""
        mean, spare = self._refining
        mean.copy(self.raw)
        for count, jitter in enumerate(_JITTERS, 2):
            yield from spare.draw(painter, self.view.shifted(jitter), plan)
            with mean.within(self.view.area):
                self.programs.cover("copy", OVER, source=spare.raw.texture, weight=1 / count)
        self._show(mean)

    def _show(self, canvas: Canvas) -> None:
        self.shown = canvas
        self.version += 1

    def _pass(
        self,
        painter: Painter,
        plan: Plan,
        calls: list[Call],
        target: moderngl.Framebuffer,
        *defines: str,
    ) -> Iterator[None]:
        flags = moderngl.DEPTH_TEST | (moderngl.BLEND if defines else moderngl.NOTHING)
        slices, drawn = painter.slices(calls, self.view, self._depth), _PAUSE_ELEMENTS
        while drawn >= _PAUSE_ELEMENTS:
            target.use()
            self.ctx.depth_func, self.ctx.blend_func, drawn = "<", ADD, 0
            with painter.looking(self.view):
                for each in slices:
                    painter.draw(self.view, each, flags, defines, plan.tolerance)
                    if (drawn := drawn + each.elements + _CALL_ELEMENTS) >= _PAUSE_ELEMENTS:
                        break
            if self.programs.software:
                # Turning to another framebuffer sets Mesa's other threads to work on this slice.
                self._speck.clear()
            yield

    @cached_property
    def _background(self) -> Canvas:
        canvas = self.canvas()
        canvas.framebuffer.use()
        self.programs.cover("background")
        return canvas

    @cached_property
    def _smooth(self) -> Canvas:
        return self.canvas()

    @cached_property
    def _refining(self) -> "tuple[Canvas, Picture]":
        return self.canvas(), self.own(Picture(self.programs, self.size))

    @cached_property
    def _layers(self) -> tuple[dict[str, Canvas], moderngl.Framebuffer, moderngl.Framebuffer]:
        nearest, sums, clearness = self.canvas(), self.canvas(4, "f4"), self.canvas(1, "f4")
        layers = {"nearest": nearest, "sums": sums, "clearness": clearness}
        return layers, self.with_depth(nearest, self.numbers), self.with_depth(sums, clearness, writes=False)
