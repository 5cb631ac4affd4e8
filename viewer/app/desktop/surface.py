"""The system's window as a surface to draw on."""

import ctypes
from typing import Any

import moderngl

from viewer.app.desktop.shared_glfw import GlfwWindow, glfw
from viewer.ui.screen import Screen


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
        from imgui_bundle import imgui  # The first frames do without it.

        imgui.backends.glfw_new_frame()

    def present(self, title: str) -> None:
        glfw.swap_buffers(self.handle)
        if title != self._title:
            self._title = title
            glfw.set_window_title(self.handle, title.encode(errors="replace").decode())
