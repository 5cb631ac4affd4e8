"""The window as an object that its caller steps."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from typing import Any

from viewer.app.stepped_view import HostStep, OnPick, SteppedView, check_view
from viewer.editor.controller import Controller
from viewer.editor.editor import Editor
from viewer.editor.files import opening
from viewer.editor.state.document import Document
from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.conversion import as_scene
from viewer.scene.scene import Scene

_one_window = threading.Lock()


class SteppedWindow(SteppedView):
    """`start` begins to open something, which is then read while the window's libraries load.

    `native` is a window of that size which is open already, and which the caller closes.
    """

    __slots__ = ()

    def __init__(
        self, start: Callable[[Editor], object], size: Size | None, on_pick: OnPick | None, native: Any = None
    ) -> None:
        super().__init__(
            partial(_in_window, start=start, size=size, native=native, model_first=True), size, on_pick
        )

    def offer_recovery(self) -> None:
        """Ask about work that an earlier window left unsaved."""
        self._controller.recovery.offer()


class Window(SteppedView):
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
        check_view(camera, size)
        shown = as_scene(scene)
        super().__init__(partial(_in_window, start=lambda _: None, size=size), size, on_pick)
        adopt_scene(self._editor, shown, camera)
        _step_between_prompts(self)


def adopt_scene(editor: Editor, scene: Scene, camera: Camera | None) -> None:
    document = Document(scene, scene.files[:1])
    document.from_caller = True
    opening.show_document(editor, document, None if camera is None else lambda *_: camera)


def is_window_open() -> bool:
    return _one_window.locked()


@contextmanager
def _in_window(
    controller: Controller,
    start: Callable[[Editor], object],
    size: Size | None,
    native: Any = None,
    model_first: bool = False,
) -> Iterator[HostStep]:
    if not _one_window.acquire(blocking=False):
        raise RuntimeError("a pickview window is open already")
    try:
        start(controller.editor)
        from viewer.app.desktop.host import hosted_in_window
        from viewer.app.desktop.native_window import open_window

        window = nullcontext(native) if native else open_window(size and controller.editor.viewport.size)
        with window as native, hosted_in_window(controller, native, model_first) as wait_for_input:

            def step(timeout: float) -> None:
                wait_for_input(min(controller.idle_seconds(), timeout))
                controller.step()

            yield step
    finally:
        _one_window.release()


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
