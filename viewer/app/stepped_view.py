"""A viewer that its caller steps: what the window and the notebook's widget share."""

import contextvars
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from types import FrameType
from typing import Any, Self

import numpy as np

from viewer.defaults import DEFAULT_SIZE
from viewer.editor.commands.themes import recall_theme
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.events import Picked
from viewer.editor.scripting.live_view import LiveView
from viewer.geometry.arrays import Size
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera, checked_size

OnPick = Callable[[Hit | None], object]
HostStep = Callable[[float], None]
"""Waits for input, for at most so many seconds, and steps the controller."""
Hosting = Callable[[Controller], AbstractContextManager[HostStep]]

IDLE_STEP_SECONDS = 0.01
"""A loop that has nothing to do but step would otherwise take a whole core."""

_ASKED = "the points asked for"


class SteppedView(LiveView):
    __slots__ = ("__weakref__", "_context", "_is_stepping", "_resources", "_step_host")

    def __init__(self, hosting: Hosting, size: Size | None, on_pick: OnPick | None) -> None:
        # An event loop steps it in another context than that of the command which opened it.
        self._context, self._is_stepping = contextvars.copy_context(), False
        with ExitStack() as resources:
            LiveView.__init__(self, Controller(Editor(size or DEFAULT_SIZE)))
            resources.callback(self._controller.close)
            recall_theme(self._editor)
            self._editor.host.save_report = _save_report
            if on_pick:
                self.on_pick(on_pick)
            self._step_host = self._context.run(resources.enter_context, hosting(self._controller))
            self._resources: ExitStack | None = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def step(self, timeout: float = IDLE_STEP_SECONDS) -> bool:
        """Take in input, and draw a frame if one is due. Returns False once the viewer is closed.

        With nothing to draw, it waits up to `timeout` seconds for input.
        """
        if self._is_stepping:
            raise RuntimeError("a listener cannot step the viewer that calls it")
        if not self.closed:
            self._is_stepping = True
            try:
                with _interrupt_deferred():
                    self._context.run(self._step_host, timeout)
                    self._note_saved_state()
            finally:
                self._is_stepping = False
        if self.closed:
            self._release(keep_copy=False)
        return not self.closed

    def run(self) -> None:
        """Step until the viewer is closed."""
        while self.step(timeout=3600):
            pass

    def close(self) -> None:
        """Close without a question. Unsaved work stays in the scene, and is offered at the next start."""
        self._editor.host.closed = True
        if not self._is_stepping:
            self._release(keep_copy=True)

    def ask_for_points(self, count: int, prompt: str = "") -> list[Hit]:
        """Wait for the user to click that many points. Fewer come back if the viewer is closed first."""
        hits: list[Hit] = []
        stop = self._listen("ask_for_points", Picked, lambda event: hits.extend(filter(None, [event.hit])))
        try:
            while (done := len(hits)) < count and not self.closed:
                self._editor.additions.request = f"{prompt}\nClick point {done + 1} of {count}".strip()
                points = np.reshape([hit.point for hit in hits], (-1, 3))
                self.draw_points(_ASKED, points, [str(number + 1) for number in range(done)])
                while len(hits) == done and self.step(timeout=3600):
                    pass
        finally:
            stop()
            self._editor.additions.request = ""
            self.erase(_ASKED)
        return hits[:count]

    def _release(self, keep_copy: bool) -> None:
        resources, self._resources = self._resources, None
        if resources:
            recovery = self._controller.recovery
            resources.callback(recovery.let_go if keep_copy else recovery.discard)
            self._context.run(resources.close)


def check_view(camera: Camera | None, size: Size | None) -> None:
    """Before anything is opened."""
    if not isinstance(camera, Camera | None):
        raise TypeError(f"camera must be a Camera, not {type(camera).__name__}; the size comes after it")
    if size is not None:
        checked_size(size)


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Ctrl+C in the middle of a frame would leave ImGui unusable, so it waits. A second one does not."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    interrupted: list[FrameType | None] = []

    def defer(_number: int, frame: FrameType | None) -> None:
        interrupted.append(frame)
        signal.signal(signal.SIGINT, handler)

    signal.signal(signal.SIGINT, defer)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupted:
        handler(signal.SIGINT, interrupted[0])


def _save_report(*arguments: Any) -> None:
    from viewer.app.report import save_report  # Only now, as it is slow to import.

    save_report(*arguments)
