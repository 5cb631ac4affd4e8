"""Hosts a controller in the system's window."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from viewer.app.desktop.events import Events
from viewer.app.desktop.shared_glfw import GlfwWindow, glfw
from viewer.app.desktop.surface import SystemWindow
from viewer.app.pointer_router import PointerRouter
from viewer.app.scene_display import SceneDisplay
from viewer.editor.controller import Controller

if TYPE_CHECKING:
    from viewer.app.input_router import InputRouter

_PANELS_WAIT_SECONDS = 0.15
"""A file that takes longer than this to open needs the panel that shows its progress."""


@contextmanager
def hosted_in_window(
    controller: Controller, native: GlfwWindow, model_first: bool
) -> Iterator[Callable[[float], None]]:
    """Gives what waits for input, for at most so many seconds, and posts it to the controller.

    Importing ImGui and the panels takes 0.1 s. With `model_first`, the model is drawn and answers the mouse
    before that.
    """
    with ExitStack() as resources:
        host = _Host(controller, SystemWindow(native), resources)
        try:
            if not model_first:
                host.with_panels()
            yield host.wait
        finally:
            host.close()


class _Host:
    def __init__(self, controller: Controller, window: SystemWindow, resources: ExitStack) -> None:
        self._controller, self._window, self._resources = controller, window, resources
        self._display = controller.display = SceneDisplay(controller.editor, window)
        router = PointerRouter(controller.editor, self._display)
        self._events = Events(window, controller, router, self.with_panels)
        self._panels_router: InputRouter | None = None
        self._panels_due = time.monotonic() + _PANELS_WAIT_SECONDS
        self._importing: threading.Thread | None = None
        self._imported = threading.Event()
        self._is_waiting = False
        controller.editor.host.clipboard = lambda text: glfw.set_clipboard_string(window.handle, text)
        controller.wake = glfw.post_empty_event
        glfw.set_window_refresh_callback(window.handle, self._refresh)

    def wait(self, seconds: float) -> None:
        if self._panels_router is None:
            seconds = min(seconds, self._approach_panels())
        self._is_waiting = True
        try:
            if seconds:
                glfw.wait_events_timeout(seconds)
            else:
                glfw.poll_events()
        finally:
            self._is_waiting = False

    def with_panels(self) -> "InputRouter":
        """Adds them now, unless they are there."""
        if self._panels_router is None:
            from viewer.app.desktop.panels import panels_on

            panels = panels_on(self._window, self._controller, self._display.renderer)
            self._display, router = self._resources.enter_context(panels)
            router.position = self._events.router.position
            self._panels_router = self._events.router = router
            self._controller.display = self._display
            self._controller.redraw()
        return self._panels_router

    def close(self) -> None:
        self._controller.display, self._controller.wake = None, lambda: None
        if self._importing:
            self._importing.join()
        self._display.release()

    def _approach_panels(self) -> float:
        """Imports them in a thread once they are due, and then adds them. Returns when to call it again."""
        if self._imported.is_set():
            self.with_panels()
            return 0.0
        if self._importing is None:
            remaining = self._panels_due - time.monotonic()
            if remaining > 0 and self._controller.editor.workspace.picker is None:
                return remaining
            self._importing = threading.Thread(target=self._import_panels, name="importing panels")
            self._importing.start()
        return _PANELS_WAIT_SECONDS

    def _import_panels(self) -> None:
        with suppress(Exception):  # It fails again in `with_panels`, and is reported from there.
            import_module("viewer.app.desktop.panels")
        self._imported.set()
        self._controller.wake()

    def _refresh(self, _window: object) -> None:
        """On macOS and Windows, GLFW's wait lasts for as long as the window is being resized.

        It asks for each picture in this callback meanwhile, so a frame is drawn from here.
        """
        self._controller.redraw()
        # The callback may also come from within a frame, which must not start another.
        if self._is_waiting and self._window.screen() != self._display.screen:
            self._is_waiting = False
            try:
                self._controller.step()
            finally:
                self._is_waiting = True
