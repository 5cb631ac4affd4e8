"""Hosts a controller in the system's window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from viewer.app.display import GlDisplay
from viewer.app.events import Events
from viewer.app.input_router import InputRouter
from viewer.app.shared_glfw import GlfwWindow, glfw
from viewer.app.window import SystemWindow, imgui_on
from viewer.editor.controller import Controller
from viewer.ui.context import imgui_context
from viewer.ui.interface import Interface


@contextmanager
def hosted_in_window(controller: Controller, native: GlfwWindow) -> Iterator[Callable[[float], None]]:
    """Gives what waits for input, for at most so many seconds, and posts it to the controller."""
    editor, window = controller.editor, SystemWindow(native)
    with imgui_context():
        interface = Interface(editor, controller.overlay)
        display = controller.display = GlDisplay(editor, window, interface)
        Events(window, controller, InputRouter(editor, interface, display))
        editor.host.clipboard = lambda text: glfw.set_clipboard_string(window.handle, text)
        controller.wake = glfw.post_empty_event
        try:
            with imgui_on(window):
                yield _EventPump(window, controller, display).wait
        finally:
            controller.display, controller.wake = None, lambda: None
            display.release()


class _EventPump:
    """On macOS and Windows, GLFW's wait lasts for as long as the window is being resized.

    It asks for each picture in the refresh callback meanwhile, so a frame is drawn from there.
    """

    def __init__(self, window: SystemWindow, controller: Controller, display: GlDisplay) -> None:
        self._window, self._controller, self._display = window, controller, display
        self._is_waiting = False
        glfw.set_window_refresh_callback(window.handle, self._refresh)

    def wait(self, seconds: float) -> None:
        self._is_waiting = True
        try:
            if seconds:
                glfw.wait_events_timeout(seconds)
            else:
                glfw.poll_events()
        finally:
            self._is_waiting = False

    def _refresh(self, _window: object) -> None:
        self._controller.redraw()
        # The callback may also come from within a frame, which must not start another.
        if self._is_waiting and self._window.screen() != self._display.screen:
            self._is_waiting = False
            try:
                self._controller.step()
            finally:
                self._is_waiting = True
