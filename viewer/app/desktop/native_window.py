"""Opens the system's window with an OpenGL context. It imports little, so that this can come first."""

import ctypes
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from viewer.app.desktop.shared_glfw import GlfwWindow, glfw
from viewer.app.errors import GraphicsError
from viewer.defaults import DEFAULT_SIZE

_SMALLEST = (480, 360)
_BACKDROP = (0.14, 0.16, 0.2, 1.0)
_STILL_WORKS = "info, pick, cast and landmarks work without it"


@contextmanager
def open_window(exact_size: tuple[int, int] | None) -> Iterator[GlfwWindow]:
    """`exact_size` is the framebuffer's, whatever the display's scale."""
    size = exact_size or DEFAULT_SIZE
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
    try:
        _fit(native._window, size, exact=exact_size is not None)
        native.ctx.screen.clear(*_BACKDROP)
        glfw.swap_buffers(native._window)
        yield native
    finally:
        native.ctx.release()
        native.destroy()


def _fit(handle: Any, size: tuple[int, int], exact: bool) -> None:
    in_pixels, in_units = glfw.get_framebuffer_size(handle), glfw.get_window_size(handle)
    if exact and in_pixels != size and all(in_pixels + in_units):
        density = in_pixels[0] / in_units[0]
        glfw.set_window_size(handle, round(size[0] / density), round(size[1] / density))
    if not exact and _overflows_desktop(handle):
        glfw.maximize_window(handle)
    smallest = min(_SMALLEST[0], size[0]), min(_SMALLEST[1], size[1])
    glfw.set_window_size_limits(handle, *smallest, glfw.DONT_CARE, glfw.DONT_CARE)


def _overflows_desktop(handle: Any) -> bool:
    """As the usual size does on a laptop's 1920 x 1080 pixels, scaled to 150%."""
    if not (monitor := glfw.get_primary_monitor()):
        return False
    width, height = glfw.get_window_size(handle)
    _, _, room_across, room_down = glfw.get_monitor_workarea(monitor)
    return width > room_across or height + glfw.get_window_frame_size(handle)[1] >= room_down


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
