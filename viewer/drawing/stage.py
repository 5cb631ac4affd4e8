"""Keeps the graphics card's copy of a scene in step with the scene and the style."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from time import perf_counter
from typing import Any, NamedTuple

from viewer.drawing.layout import Layout, lay_out
from viewer.drawing.painter import Painter
from viewer.drawing.programs import Programs
from viewer.drawing.stand_ins import with_stand_ins
from viewer.scene.scene import Scene
from viewer.scene.style import Style

HUGE = 2_500_000
"""Past this many elements, even the first picture of a scene is a stand-in."""


class Recipe(NamedTuple):
    """What a layout depends on."""

    scene: Scene
    objects: int
    style: Style

    @classmethod
    def of(cls, scene: Scene, style: Style) -> "Recipe":
        return cls(scene, len(scene), Style(style.surface, style.shading))

    def layout(self) -> Layout:
        layout = lay_out(self.scene, self.style)
        return with_stand_ins(layout) if layout.elements > HUGE else layout


class Stage:
    """Slow work runs in a thread, and uploads are spread over frames, while the last copy is still drawn."""

    def __init__(self, programs: Programs, software: bool) -> None:
        self._programs, self._software = programs, software
        self.painter: Painter | None = None
        self._recipe: Recipe | None = None
        self._wanted: Recipe | None = None
        self._prepared: tuple[Recipe, Layout] | None = None
        self._work: Iterator[Future[Any] | None] | None = None
        self._next: Painter | None = None
        self._stand_ins: Future[Layout] | None = None
        self._worker = ThreadPoolExecutor(1, "stand-ins")

    def prepare(self, scene: Scene, style: Style) -> None:
        recipe = Recipe.of(scene, style)
        self._prepared = recipe, recipe.layout()

    def update(self, scene: Scene, style: Style, deadline: float) -> bool:
        """Work until the deadline, and say whether more remains. `painter` is None until a scene can be drawn."""
        recipe = Recipe.of(scene, style)
        if recipe != self._wanted:
            self._drop_next()
            if self.painter and self._recipe and self._recipe[:2] != recipe[:2]:
                self.painter.release()
                self.painter = self._recipe = None
            self._wanted, self._stand_ins = recipe, None
            self._work = None if recipe == self._recipe else self._replace(recipe)
        if self._work is None and self.painter and self._stand_ins and self._stand_ins.done():
            self._work, self._stand_ins = self.painter.upload(self._stand_ins.result()), None
        for awaited in self._work or ():
            if awaited:
                wait([awaited], max(deadline - perf_counter(), 0))
            if perf_counter() > deadline:
                return True
        self._work = None
        return False

    def want_stand_ins(self, now: bool) -> None:
        """Start on them in the background, and wait for them if they are needed `now`."""
        if self.painter is None or self.painter.layout.ranges is not None or self._next:
            return
        if self._stand_ins is None and self._work is None:
            self._stand_ins = self._worker.submit(with_stand_ins, self.painter.layout)
        if now and self._stand_ins and self._work is None:
            list(self.painter.upload(self._stand_ins.result()))
            self._stand_ins = None

    def release(self) -> None:
        self._drop_next()
        self._worker.shutdown(wait=False, cancel_futures=True)
        if self.painter:
            self.painter.release()
        self.painter = self._recipe = self._wanted = self._prepared = self._work = self._stand_ins = None

    def _replace(self, recipe: Recipe) -> Iterator[Future[Any] | None]:
        if (prepared := self._prepared) and prepared[0] == recipe:
            layout, self._prepared = prepared[1], None
        else:
            future = self._worker.submit(recipe.layout)
            while not future.done():
                yield future
            layout = future.result()
        self._next = Painter(self._programs, recipe.scene, layout, self._software)
        yield from self._next.upload(layout)
        if self.painter:
            self.painter.release()
        self.painter, self._next, self._recipe, self._stand_ins = self._next, None, recipe, None

    def _drop_next(self) -> None:
        if self._next:
            self._next.release()
        self._next = None
