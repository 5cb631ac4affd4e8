"""Keeps the graphics card's copy of a scene in step with the scene and the style."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import Context
from functools import partial
from time import perf_counter
from typing import NamedTuple

from viewer import progress
from viewer.drawing.layout import Layout, lay_out
from viewer.drawing.painter import Painter
from viewer.drawing.programs import Programs
from viewer.drawing.stand_ins import with_stand_ins
from viewer.scene.scene import Scene
from viewer.scene.style import Style

HUGE = 2_500_000
"""Past this many elements, even the first picture of a scene is a stand-in."""
_FIRST_CLICK_SECONDS = 0.7
"""For this long after a scene appears, the processor is left to the picker."""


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

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self.painter: Painter | None = None
        """None until the scene can be drawn."""
        self._recipe: Recipe | None = None
        self._wanted: Recipe | None = None
        self._prepared: tuple[Recipe, Layout] | None = None
        self._work: Iterator[Future[Layout] | None] | None = None
        self._next: Painter | None = None
        self._stand_ins: Future[Layout] | None = None
        self._shown_at = 0.0
        self.progress: tuple[str, float | None] | None = None
        self._worker = ThreadPoolExecutor(1, "stand-ins")

    def prepare(self, scene: Scene, style: Style) -> None:
        recipe = Recipe.of(scene, style)
        self._prepared = recipe, recipe.layout()

    @property
    def busy(self) -> bool:
        return self._work is not None

    def shows(self, scene: Scene) -> bool:
        return self._recipe is not None and self._recipe.scene is scene

    def update(self, scene: Scene, style: Style, deadline: float) -> bool:
        """Work until the deadline, and say whether more remains."""
        recipe = Recipe.of(scene, style)
        if recipe != self._wanted:
            self._start_over(keep=self.shows(scene))
            self._wanted, self._work = recipe, None if recipe == self._recipe else self._replace(recipe)
        for awaited in self._work or ():
            if awaited:
                wait([awaited], max(deadline - perf_counter(), 0))
            if perf_counter() > deadline:
                return True
        self._work = None
        return False

    def start_stand_ins(self, now: bool = False) -> None:
        if not now and perf_counter() < self._shown_at + _FIRST_CLICK_SECONDS:
            return
        if self.painter and self.painter.layout.ranges is None and self._stand_ins is None and not self._work:
            self._stand_ins = self._submit(partial(with_stand_ins, self.painter.layout))

    def take_stand_ins(self, needed: bool) -> None:
        """Draw with them from now on if they are ready, and wait for them if they are needed."""
        if needed:
            self.start_stand_ins(now=True)
        if self.painter and self._stand_ins and (needed or self._stand_ins.done()):
            list(self.painter.upload(self._stand_ins.result()))
            self._stand_ins = None

    def release(self) -> None:
        self._start_over(keep=False)
        self._worker.shutdown(wait=False)
        self._prepared = None

    def _submit(self, work: Callable[[], Layout]) -> Future[Layout]:
        wanted = self._wanted

        def listen(stage: str, fraction: float | None) -> None:
            if self._wanted is not wanted:
                raise progress.Cancelled
            self.progress = stage, fraction

        context = Context()
        context.run(progress.listener.set, listen)
        return self._worker.submit(context.run, work)

    def _replace(self, recipe: Recipe) -> Iterator[Future[Layout] | None]:
        if (prepared := self._prepared) and prepared[0] == recipe:
            layout, self._prepared = prepared[1], None
        else:
            future = self._submit(recipe.layout)
            while not future.done():
                yield future
            layout = future.result()
        self.progress = "Preparing to draw", None
        self._next = Painter(self._programs, recipe.scene, layout)
        yield from self._next.upload(layout)
        if self.painter:
            self.painter.release()
        self.painter, self._next, self._recipe = self._next, None, recipe
        self._shown_at = perf_counter()

    def _start_over(self, keep: bool) -> None:
        if self._next:
            self._next.release()
        if self.painter and not keep:
            self.painter.release()
            self.painter = self._recipe = None
        self._next = self._wanted = self._work = self._stand_ins = None
