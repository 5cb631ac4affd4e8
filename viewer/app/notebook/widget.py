"""The viewer as a notebook's widget."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Self

import ipywidgets
from IPython.display import display

from viewer.app.live_window import adopt_scene
from viewer.app.notebook.canvas import BrowserCanvas
from viewer.app.notebook.host import NotebookHost
from viewer.app.notebook.kernel_messages import shell_filter
from viewer.app.notebook.scheduling import Scheduler, stepping
from viewer.app.stepped_view import IDLE_STEP_SECONDS, HostStep, OnPick, SteppedView
from viewer.editor.controller import Controller
from viewer.geometry.arrays import Size
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.picture import png_of
from viewer.scene.scene import Scene

_USUAL_SIZE = (960, 600)
"""Its width is only a guess: the view fills the cell."""
_LONGEST_WAIT_SECONDS = 0.05
"""Then the other widgets have their turn, and an interrupt is heard."""
_PAUSE_AFTER_ERROR_SECONDS = 1.0

_open_widgets: list["Widget"] = []


class Widget(SteppedView, ipywidgets.Box):
    """What `viewer.widget` returns: `Window`'s interface on an ipywidget."""

    def __init__(
        self, scene: Scene, camera: Camera | None, size: Size | None, on_pick: OnPick | None
    ) -> None:
        self._was_displayed = False
        hosting = partial(self._hosted, scene=scene, camera=camera, size=size)
        with stepping:
            SteppedView.__init__(self, hosting, size or _USUAL_SIZE, on_pick)
        self._scheduler.wake()

    def __enter__(self) -> Self:
        self._display_once()
        return self

    def __repr__(self) -> str:
        return f"viewer.widget({self.scene!r})"

    def __del__(self) -> None:
        """ipywidgets closes a widget here, but an open one is never collected."""

    def step(self, timeout: float = IDLE_STEP_SECONDS) -> bool:
        """Take in input, and draw a frame if one is due. Returns False once the widget is closed.

        Only a cell that keeps the kernel busy need call it. The other widgets are stepped too.
        """
        with stepping:
            for other in list(_open_widgets):
                if other is not self and not other._is_stepping:
                    SteppedView.step(other, 0)
            return SteppedView.step(self, timeout)

    def run(self) -> None:
        self._display_once()
        SteppedView.run(self)

    def ask_for_points(self, count: int, prompt: str = "") -> list[Hit]:
        self._display_once()
        return SteppedView.ask_for_points(self, count, prompt)

    def close(self) -> None:
        with stepping:
            SteppedView.close(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """With a picture, for wherever the notebook is read with no kernel."""
        self._was_displayed = True
        bundle = {} if self.closed else ipywidgets.Box._repr_mimebundle_(self, **options)
        picture = png_of(self.scene, self.camera)
        return bundle | {"text/plain": repr(self)} | ({"image/png": picture} if picture else {})

    def _display_once(self) -> None:
        if not (self._was_displayed or self._canvas.has_views or self.closed):
            display(self)

    @contextmanager
    def _hosted(
        self, controller: Controller, scene: Scene, camera: Camera | None, size: Size | None
    ) -> Iterator[HostStep]:
        adopt_scene(controller.editor, scene, camera)
        with ExitStack() as resources:
            css_size = (f"{size[0]}px", f"{size[1]}px") if size else ("100%", f"{_USUAL_SIZE[1]}px")
            canvas = self._canvas = BrowserCanvas(*css_size)
            resources.callback(canvas.close)
            self._host = NotebookHost(controller, canvas, refits=camera is None)
            resources.callback(self._host.stop_drawing)
            ipywidgets.Box.__init__(self, [canvas], layout={"width": "auto" if size else "100%"})
            resources.callback(ipywidgets.Box.close, self)
            self._scheduler = Scheduler(self._step_between_cells)
            resources.callback(self._scheduler.stop)
            controller.wake = canvas.wake = self._scheduler.wake
            if messages := shell_filter():
                messages.receivers[canvas.model_id] = canvas.handle_event
                resources.callback(messages.receivers.pop, canvas.model_id)
            _open_widgets.append(self)
            resources.callback(_open_widgets.remove, self)
            yield self._wait_and_step

    def _wait_and_step(self, timeout: float) -> None:
        self._scheduler.wait(lambda: min(self._idle_seconds(), timeout, _LONGEST_WAIT_SECONDS))
        self._host.step()

    def _step_between_cells(self) -> float:
        try:
            SteppedView.step(self, 0)
        except Exception as error:  # The event loop would log it where no user looks.
            self._context.run(self._editor.prompts.report, error)
            return _PAUSE_AFTER_ERROR_SECONDS
        return self._idle_seconds()

    def _idle_seconds(self) -> float:
        canvas, idle = self._canvas, self._controller.idle_seconds()
        if canvas.events:
            return 0.0
        if not canvas.is_ready:  # The browser sets the pace of a loop, as a display does for a window.
            return max(idle, IDLE_STEP_SECONDS)
        return max(min(idle, canvas.rests_at - time.monotonic()), 0.0)
