"""ImGui and the panels on the system's window."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.app.desktop.surface import SystemWindow
from viewer.app.display import GlDisplay
from viewer.app.input_router import InputRouter
from viewer.drawing.renderer import Renderer
from viewer.editor.controller import Controller
from viewer.ui.context import imgui_context
from viewer.ui.interface import Interface


@contextmanager
def panels_on(
    window: SystemWindow, controller: Controller, renderer: Renderer
) -> Iterator[tuple[GlDisplay, InputRouter]]:
    """ImGui passes each event on to the callbacks that are set by now."""
    editor = controller.editor
    with imgui_context():
        interface = Interface(editor, controller.overlay)
        display = GlDisplay(editor, window, interface, renderer)
        imgui.backends.glfw_init_for_opengl(window.address, True)
        try:
            yield display, InputRouter(editor, interface, display)
        finally:
            imgui.backends.glfw_shutdown()
