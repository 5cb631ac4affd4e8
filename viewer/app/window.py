"""The system's window, with an OpenGL context and ImGui on it."""

import ctypes
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl
from imgui_bundle import imgui

from viewer.app.offscreen import GraphicsError
from viewer.app.shared_glfw import GlfwWindow, glfw
from viewer.geometry.arrays import Size
from viewer.ui.screen import Screen

_SMALLEST = (480, 360)
_STILL_WORKS = "info, pick, cast and landmarks work without it"


class SystemWindow:
    def __init__(self, native: GlfwWindow) -> None:
        self.handle: Any = native._window
        self.address = ctypes.cast(self.handle, ctypes.c_void_p).value or 0
        self.ctx: moderngl.Context = native.ctx
        self.framebuffer = native.ctx.screen
        self._title = native.title

    def screen(self) -> Screen | None:
        """None while the window is minimised."""
        window, framebuffer = glfw.get_window_size(self.handle), glfw.get_framebuffer_size(self.handle)
        scale = glfw.get_window_content_scale(self.handle)[0]
        return Screen(window, framebuffer, scale or 1.0) if all(window + framebuffer) else None

    def new_frame(self) -> None:
        imgui.backends.glfw_new_frame()

    def present(self, title: str) -> None:
        glfw.swap_buffers(self.handle)
        if title != self._title:
            self._title = title
            glfw.set_window_title(self.handle, title.encode(errors="replace").decode())


@contextmanager
def open_window(size: Size, exact: bool) -> Iterator[SystemWindow]:
    """With `exact`, `size` is the framebuffer's, whatever the display's scale."""
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise GraphicsError("macOS opens a window only from the main thread")
    with warnings.catch_warnings():
        # The glfw package turns each error into a warning of several lines.
        warnings.simplefilter("ignore", glfw.GLFWError)
        if not glfw.init():
            # The GLFW that comes with ImGui is built without Wayland.
            kind = " (X11, or XWayland on Wayland)" if sys.platform == "linux" else ""
            raise GraphicsError(
                f"the window needs a display{kind}, and none was found; in a notebook, use viewer.widget;"
                f" render, {_STILL_WORKS}"
            )
        glfw.window_hint_string(glfw.X11_CLASS_NAME, "pickview")
        try:
            native = GlfwWindow(
                title="pickview", size=size, gl_version=(3, 3), context_creation_func=_context
            )
        except (ValueError, OSError) as error:
            raise GraphicsError(
                f"the window needs OpenGL 3.3, which this display lacks; {_STILL_WORKS}"
            ) from error
    window = SystemWindow(native)
    try:
        if exact and (screen := window.screen()) and screen.framebuffer != size:
            density = screen.framebuffer[0] / screen.window[0]
            glfw.set_window_size(window.handle, round(size[0] / density), round(size[1] / density))
        if not exact and _overflows_desktop(window):
            glfw.maximize_window(window.handle)
        smallest = min(_SMALLEST[0], size[0]), min(_SMALLEST[1], size[1])
        glfw.set_window_size_limits(window.handle, *smallest, glfw.DONT_CARE, glfw.DONT_CARE)
        yield window
    finally:
        window.ctx.release()
        native.destroy()


@contextmanager
def imgui_on(window: SystemWindow) -> Iterator[None]:
    """ImGui passes each event on to the callbacks that are set by now."""
    imgui.backends.glfw_init_for_opengl(window.address, True)
    try:
        yield
    finally:
        imgui.backends.glfw_shutdown()


def _overflows_desktop(window: SystemWindow) -> bool:
    """As the usual size does on a laptop's 1920 x 1080 pixels, scaled to 150%."""
    if not (monitor := glfw.get_primary_monitor()):
        return False
    width, height = glfw.get_window_size(window.handle)
    _, _, room_across, room_down = glfw.get_monitor_workarea(monitor)
    return width > room_across or height + glfw.get_window_frame_size(window.handle)[1] >= room_down


class _GlfwLoader:
    """Finds OpenGL's functions through GLFW, which knows whether the context is GLX's, EGL's or another's."""

    def load_opengl_function(self, name: str) -> int:
        return ctypes.cast(glfw.get_proc_address(name), ctypes.c_void_p).value or 0

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass

    def release(self) -> None:
        pass


def _context() -> moderngl.Context:
    moderngl.init_context(_GlfwLoader())
    return moderngl.get_context()
