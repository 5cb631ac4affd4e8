"""The window as an object that its caller steps."""

import contextvars
import sys
import threading
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from typing import Any, Self

import numpy as np

from viewer.defaults import DEFAULT_SIZE
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.events import Picked
from viewer.editor.files import opening
from viewer.editor.scripting.live_view import LiveView
from viewer.editor.state.document import Document
from viewer.geometry.arrays import Size
from viewer.picking.hits.hit import Hit
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene
from viewer.scene.scene import Scene

OnPick = Callable[[Hit | None], object]

_IDLE_STEP_SECONDS = 0.01
"""A loop that has nothing to do but step would otherwise take a whole core."""

_ASKED = "the points asked for"

_one_window = threading.Lock()


class SteppedWindow(LiveView):
    """`start` begins to open something, which is then read while the window's libraries load."""

    __slots__ = ("__weakref__", "_context", "_is_stepping", "_resources", "_wait_for_input")

    def __init__(self, start: Callable[[Editor], object], size: Size | None, on_pick: OnPick | None) -> None:
        if not _one_window.acquire(blocking=False):
            raise RuntimeError("a pickview window is open already")
        # A prompt's input hook runs in another context than the command that opened the window.
        self._context, self._is_stepping = contextvars.copy_context(), False
        with ExitStack() as resources:
            resources.callback(_one_window.release)
            super().__init__(Controller(Editor(size or DEFAULT_SIZE)))
            resources.callback(self._controller.close)
            self._editor.host.save_report = _save_report
            if on_pick:
                self.on_pick(on_pick)
            start(self._editor)
            from viewer.app.glfw_host import hosted_in_window

            host = hosted_in_window(self._controller, exact_size=size is not None)
            self._wait_for_input = self._context.run(resources.enter_context, host)
            self._resources: ExitStack | None = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def step(self, timeout: float = _IDLE_STEP_SECONDS) -> bool:
        """Take in input, and draw a frame if one is due. Returns False once the window is closed.

        With nothing to draw, it waits up to `timeout` seconds for input.
        """
        if self._is_stepping:
            raise RuntimeError("a listener cannot step the window that calls it")
        if not self.closed:
            self._is_stepping = True
            try:
                self._context.run(self._step, timeout)
            finally:
                self._is_stepping = False
        if self.closed:
            self._release(keep_copy=False)
        return not self.closed

    def run(self) -> None:
        """Step until the window is closed."""
        while self.step(timeout=3600):
            pass

    def close(self) -> None:
        """Close without a question. Unsaved work stays in the scene, and is offered at the next start."""
        self._editor.host.closed = True
        if not self._is_stepping:
            self._release(keep_copy=True)

    def offer_recovery(self) -> None:
        """Ask about work that an earlier window left unsaved."""
        self._controller.recovery.offer()

    def ask_for_points(self, count: int, prompt: str = "") -> list[Hit]:
        """Wait for the user to click that many points. Fewer come back if the window is closed first."""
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

    def _step(self, timeout: float) -> None:
        self._wait_for_input(min(self._controller.idle_seconds(), timeout))
        self._controller.step()
        self._note_saved_state()

    def _release(self, keep_copy: bool) -> None:
        resources, self._resources = self._resources, None
        if resources:
            recovery = self._controller.recovery
            resources.callback(recovery.let_go if keep_copy else recovery.discard)
            self._context.run(resources.close)


class Window(SteppedWindow):
    """A window on a scene, a mesh or a file, alive while it is stepped. IPython steps it between prompts."""

    __slots__ = ()

    def __init__(
        self,
        scene: Any,
        camera: Camera | None = None,
        size: Size | None = None,
        *,
        on_pick: OnPick | None = None,
    ) -> None:
        shown = as_scene(scene)
        super().__init__(lambda editor: None, size, on_pick)
        adopt_scene(self._editor, shown, camera)
        _step_between_prompts(self)


def adopt_scene(editor: Editor, scene: Scene, camera: Camera | None) -> None:
    document = Document(scene, scene.files[:1])
    document.from_caller = True
    opening.show_document(editor, document, None if camera is None else lambda *_: camera)


def _save_report(*arguments: Any) -> None:
    from viewer.app.report import save_report  # Only now, as it loads numba.

    save_report(*arguments)


def _step_between_prompts(window: Window) -> None:
    """In IPython's terminal, through its hook for event loops."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "pt_app"):
        return
    from IPython.terminal import pt_inputhooks

    def hook(context: Any) -> None:
        while not context.input_is_ready() and window.step():
            pass

    pt_inputhooks.register("pickview", hook)
    with redirect_stdout(None):  # It announces each change of hook.
        for name in (None, "pickview"):
            shell.enable_gui(name)  # type: ignore[union-attr]
