"""Hosts a controller in the system's window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from viewer.app.display import GlDisplay
from viewer.app.events import Events
from viewer.app.input_router import InputRouter
from viewer.app.shared_glfw import glfw
from viewer.app.window import imgui_on, open_window
from viewer.editor.controller import Controller
from viewer.ui.context import imgui_context
from viewer.ui.interface import Interface


@contextmanager
def hosted_in_window(controller: Controller, exact_size: bool) -> Iterator[Callable[[float], None]]:
    """Gives what waits for input, for at most so many seconds, and posts it to the controller."""
    editor = controller.editor
    with open_window(editor.viewport.size, exact_size) as window, imgui_context():
        interface = Interface(editor, controller.overlay)
        display = controller.display = GlDisplay(editor, window, interface)
        Events(window, controller, InputRouter(editor, interface, display))
        editor.host.clipboard = lambda text: glfw.set_clipboard_string(window.handle, text)
        controller.wake = glfw.post_empty_event
        try:
            with imgui_on(window):
                yield lambda seconds: glfw.wait_events_timeout(seconds) if seconds else glfw.poll_events()
        finally:
            controller.display, controller.wake = None, lambda: None
            display.release()
