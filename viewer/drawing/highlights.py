"""Selection and hover, painted over a kept picture at a cost that the scene's size does not change."""

from collections.abc import Iterator
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.drawing.buffers import SLICE_ELEMENTS
from viewer.drawing.elements import selected_geometry
from viewer.drawing.painter import Painter
from viewer.drawing.picture import OVER, Canvas, Picture
from viewer.drawing.planning import plan_frame
from viewer.drawing.programs import Owner, set_uniforms
from viewer.drawing.view import View
from viewer.geometry.arrays import Ints, Triple
from viewer.geometry.bounds import box_of, corners_of, is_empty
from viewer.scene.scene import Scene
from viewer.scene.selection import Selection

_FLAGS_ACROSS = 4096


class Ink(NamedTuple):
    color: Triple
    tint: float
    outline: float
    """Half its width, in window units."""
    shows_buried: bool


SELECTED = Ink((1.0, 0.651, 0.188), 0.3, 1.25, True)
HOVERED = Ink((0.62, 0.82, 1.0), 0.16, 0.9, False)


class Highlight(Owner):
    """One layer: a copy of what lies below, with one selection painted on it."""

    def __init__(self, picture: Picture, ink: Ink) -> None:
        super().__init__()
        self._picture, self._ink, self._ctx = picture, ink, picture.ctx
        self._canvas, self._mask = picture.canvas(), picture.canvas()
        self._onto_canvas, self._onto_mask = picture.with_depth(self._canvas), picture.with_depth(self._mask)
        self._onto_canvas.depth_mask = self._onto_mask.depth_mask = False
        self._key: object = None
        self._rest: Iterator[bool] = iter(())
        self.unfinished = False
        self.version = 0

    def over(
        self, below: Canvas, version: object, scene: Scene, painter: Painter, chosen: Selection, budget: float
    ) -> Canvas:
        """A selection of more than `budget` elements is sketched first, and completed by `advance`."""
        if (version, chosen) != self._key:
            self._key, self.version = (version, chosen), self.version + 1
            self._rest = self._paint(below, scene, painter, chosen, budget)
            self.unfinished = next(self._rest)
        return self._canvas

    def advance(self) -> None:
        self.unfinished = next(self._rest)
        self.version += not self.unfinished

    def _paint(
        self, below: Canvas, scene: Scene, painter: Painter, chosen: Selection, budget: float
    ) -> Iterator[bool]:
        area = _area(scene, chosen.objects, self._picture.view)
        if chosen.mode == "object":
            self._mask_objects(scene, painter, chosen.objects, area, budget)
            self._outline(below, area)
        for step in (
            () if chosen.mode == "object" else sorted({int(len(chosen) / budget) + 1, 1}, reverse=True)
        ):
            # Dots go straight into the mask too, so that the picture shown never holds half of them.
            self._mask.framebuffer.use()
            self._mask.framebuffer.clear()
            if chosen.mode == "vertex":
                self._mask.copy(below)
            for start in range(0, len(chosen), SLICE_ELEMENTS * step):
                if start:
                    yield True
                part = Selection(chosen.mode, chosen.keys[start : start + SLICE_ELEMENTS * step])
                self._mask_elements(scene, painter, part, step, len(chosen))
            if chosen.mode == "vertex":
                self._canvas.copy(self._mask)
            else:
                self._outline(below, area)
            if step > 1:
                yield True
        yield False

    def _mask_objects(
        self, scene: Scene, painter: Painter, objects: Ints, area: tuple[int, int, int, int], budget: float
    ) -> None:
        picture, view = self._picture, self._picture.view
        flags = np.zeros((len(scene) // _FLAGS_ACROSS + 1) * _FLAGS_ACROSS, np.uint8)
        flags[objects + 1] = 255
        table = self._ctx.texture((_FLAGS_ACROSS, len(flags) // _FLAGS_ACROSS), 1, flags)
        self._mask.framebuffer.use()
        self._mask.framebuffer.clear()
        self._mask.framebuffer.scissor = area
        self._ctx.enable_only(moderngl.NOTHING)
        picture.programs.cover("chosen", numbers=picture.numbers.texture, chosen=table)
        self._mask.framebuffer.scissor = None
        table.release()
        only = flags[1 : len(scene) + 1] > 0
        if not self._ink.shows_buried or only[painter.layout.objects].all():
            return
        plan = plan_frame(painter.layout, painter.table, view, budget / 4, only)
        if plan.cost <= budget:
            self._ctx.blend_func = moderngl.ONE, moderngl.ONE
            with painter.looking(view):
                for call, buffers, part, _ in painter.slices(plan.calls):
                    painter.draw(view, call, buffers, part, moderngl.BLEND, "SILHOUETTE")

    def _mask_elements(self, scene: Scene, painter: Painter, part: Selection, step: int, total: int) -> None:
        view, dots = self._picture.view, part.mode == "vertex"
        geometry = selected_geometry(scene, part, painter.layout.frames, step)
        if not len(geometry):
            return
        buffers = painter.buffers_for(geometry)
        list(buffers.upload())
        self._onto_mask.use()
        size = view.scale * (
            0.5 if geometry.corners == 3 else 9 if total < 2000 else 5 if total < 50_000 else 3
        )
        with painter.looking(view):
            defines = *painter.cut(view), *(("DOT",) if dots and total < 50_000 else ())
            program = painter.programs.get("element", "element", "MERGED", *defines)
            color = self._ink.color if dots else (1, 0, 0)
            set_uniforms(program, placements=painter.table.texture, point_size=size, color=color)
            self._ctx.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE | moderngl.BLEND)
            self._ctx.depth_func, self._ctx.blend_func = "<=", OVER
            buffers.draw(program, (0, len(geometry)), 1)
        buffers.release()

    def _outline(self, below: Canvas, area: tuple[int, int, int, int]) -> None:
        view, ink = self._picture.view, self._ink
        self._canvas.copy(below)
        self._canvas.framebuffer.scissor = area
        self._ctx.enable_only(moderngl.BLEND)
        self._ctx.blend_func = OVER
        reach = tuple(np.divide(max(ink.outline * view.scale, 0.6), view.size))
        self._picture.programs.cover(
            "highlight", mask=self._mask.texture, reach=reach, color=ink.color, tint=ink.tint
        )
        self._canvas.framebuffer.scissor = None


def _area(scene: Scene, objects: Ints, view: View) -> tuple[int, int, int, int]:
    """The rectangle of the framebuffer that some objects and their outlines can touch."""
    box = box_of(scene.boxes[objects].reshape(-1, 3))
    if is_empty(box):
        return 0, 0, 1, 1
    seen = np.insert((corners_of(box) - view.anchor) @ view.camera.basis.T / view.unit, 3, 1, axis=1)
    clip = seen @ view.clip_from_seen().T
    if clip[:, 3].min() <= 0:
        return 0, 0, *view.size
    pixels, margin = (clip[:, :2] / clip[:, 3:] + 1) / 2 * view.size, 8 * view.scale
    low, high = np.clip([pixels.min(axis=0) - margin, pixels.max(axis=0) + margin], 0, view.size).astype(int)
    return low[0], low[1], max(high[0] - low[0], 1), max(high[1] - low[1], 1)
