"""Selection and hover, painted over a kept picture at a cost that the scene's size does not change."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.drawing.canvas import OVER, Canvas
from viewer.drawing.masks import mark_elements, mark_objects, mark_silhouettes
from viewer.drawing.painter import Painter
from viewer.drawing.picture import Picture
from viewer.drawing.view import Area
from viewer.geometry.arrays import Triple
from viewer.geometry.bounds import box_of
from viewer.scene.selection import Selection

_SLICE_ELEMENTS = 1 << 16
_SKETCHED_MESHES = 1000


class Ink(NamedTuple):
    color: Triple
    tint: float
    outline: float
    """Half its width, in window units."""
    shows_buried: bool


SELECTED = Ink((1.0, 0.651, 0.188), 0.3, 1.25, True)
HOVERED = Ink((0.62, 0.82, 1.0), 0.16, 0.9, False)


class Highlights:
    """A picture with its layers, which it owns."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.unfinished = False
        self._selected, self._hovered = Layer(picture, SELECTED), Layer(picture, HOVERED)

    def paint(
        self, painter: Painter, selection: Selection, hover: Selection, budget: float, idle: bool
    ) -> Canvas:
        """What to show. A selection beyond the budget is sketched first, and completed in `idle` calls."""
        canvas, version, self.unfinished = self.picture.shown, (self.picture.version, 0), False
        covered = hover.mode == selection.mode and not len(hover - selection)
        for layer, chosen in ((self._selected, selection), (self._hovered, hover))[: 1 if covered else 2]:
            if len(chosen):
                canvas = layer.over(canvas, version, painter, chosen, budget / 3, idle)
                version = self.picture.version, layer.version
                self.unfinished |= layer.unfinished
        return canvas


class Layer:
    """A copy of what lies below, with one selection painted on it."""

    def __init__(self, picture: Picture, ink: Ink) -> None:
        self._picture, self._ink = picture, ink
        self._key: object = None
        self._rest: Iterator[bool] = iter(())
        self.unfinished = False
        self.version = 0

    def over(
        self, below: Canvas, version: object, painter: Painter, chosen: Selection, budget: float, idle: bool
    ) -> Canvas:
        if (version, chosen) != self._key:
            self._key, self.version = (version, chosen), self.version + 1
            self._rest = self._paint(below, painter, chosen, budget)
            self.unfinished = next(self._rest)
        elif self.unfinished and idle:
            self.unfinished = next(self._rest)
            self.version += not self.unfinished
        return self._canvases[0]

    @cached_property
    def _canvases(self) -> tuple[Canvas, Canvas, moderngl.Framebuffer]:
        mask = self._picture.canvas()
        return self._picture.canvas(), mask, self._picture.with_depth(mask, writes=False)

    def _paint(self, below: Canvas, painter: Painter, chosen: Selection, budget: float) -> Iterator[bool]:
        """Yields whether there is more to do."""
        picture, (canvas, mask, onto_mask) = self._picture, self._canvases
        area = picture.view.area_of(box_of(painter.scene.boxes[chosen.objects].reshape(-1, 3)))
        if chosen.mode == "object":
            mask.clear()
            with mask.within(area):
                mark_objects(picture, len(painter.scene), chosen.objects)
            if self._ink.shows_buried and len(chosen) < np.count_nonzero(painter.table.drawn):
                mark_silhouettes(painter, picture.view, chosen.objects, budget / 2)
            self._outline(below, area)
            yield False
        if min(len(chosen.objects), len(painter.scene.shapes)) > _SKETCHED_MESHES:
            budget = _SKETCHED_MESHES  # each has to be looked up
        sketch = math.ceil(len(chosen) / budget)
        for step in (sketch, 1):
            if chosen.mode == "vertex":  # dots gather in the mask, so that half of them are never shown
                mask.copy(below)
                color, size = self._ink.color, 8 if len(chosen) < 2000 else 4 if len(chosen) < 50_000 else 3
            else:
                mask.clear()
                color, size = (1, 0, 0), 0 if step == 1 else 4
            keys = chosen.keys[::step]
            for start in range(0, len(keys), _SLICE_ELEMENTS):
                if start and step < sketch:
                    yield True
                onto_mask.use()
                part = Selection(chosen.mode, keys[start : start + _SLICE_ELEMENTS])
                mark_elements(painter, picture.view, part, color, size)
            if chosen.mode == "vertex":
                canvas.copy(mask)
            else:
                self._outline(below, area)
            yield step > 1

    def _outline(self, below: Canvas, area: Area) -> None:
        (canvas, mask, _), view, ink = self._canvases, self._picture.view, self._ink
        reach = tuple(np.divide(max(ink.outline * view.scale, 0.6), view.size))
        canvas.copy(below)
        with canvas.within(area):
            self._picture.programs.cover(
                "highlight", OVER, mask=mask.texture, reach=reach, color=ink.color, tint=ink.tint
            )
