"""What a widget draws on: an offscreen context and an ImGui context, both current only during its step."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from viewer.app.live_window import is_window_open
from viewer.app.offscreen import offscreen, read_pixels
from viewer.ui.context import imgui_context
from viewer.ui.screen import Screen

_current: list["StreamedSurface"] = []
"""The innermost is last. A listener of one widget may open or step another."""


class StreamedSurface:
    """`wanted` gives the screen to draw for, if any, and `show` takes each frame."""

    def __init__(
        self, wanted: Callable[[], Screen | None], show: Callable[[NDArray[np.uint8]], None]
    ) -> None:
        self.screen, self._show = wanted, show
        self._last_frame_at = time.monotonic()
        with _others_set_aside(), ExitStack() as resources:
            self.framebuffer = resources.enter_context(offscreen((1, 1))).framebuffer
            self._ctx = self.framebuffer.ctx
            resources.enter_context(imgui_context())
            self._imgui = imgui.get_current_context()
            self._resources = resources.pop_all()
            self._ctx.__exit__(None, None, None)

    @contextmanager
    def current(self) -> Iterator[None]:
        with _others_set_aside():
            self._make_current()
            _current.append(self)
            try:
                yield
            finally:
                _current.pop()
                self._ctx.__exit__(None, None, None)

    def new_frame(self) -> None:
        screen = self.screen()
        assert screen
        if screen.framebuffer != self.framebuffer.size:
            for old in (self.framebuffer, *self.framebuffer.color_attachments):
                old.release()
            self.framebuffer = self._ctx.framebuffer(self._ctx.renderbuffer(screen.framebuffer))
        # An error or a second interrupt may have cut the last one short.
        if self._imgui and self._imgui.within_frame_scope:
            imgui.end_frame()
        io, now = imgui.get_io(), time.monotonic()
        io.display_size = imgui.ImVec2(*screen.window)
        io.delta_time, self._last_frame_at = max(now - self._last_frame_at, 1e-4), now

    def present(self, title: str) -> None:
        self._show(read_pixels(self.framebuffer, self.framebuffer.size))

    def release(self) -> None:
        with _others_set_aside():
            self._make_current()
            self._resources.close()

    def _make_current(self) -> None:
        self._ctx.__enter__()
        imgui.set_current_context(self._imgui)


@contextmanager
def _others_set_aside() -> Iterator[None]:
    """A thread has one current context of each kind, and EGL cannot take over from a window's."""
    with ExitStack() as restore:
        if _current:
            restore.callback(_current[-1]._make_current)
        elif is_window_open():
            from viewer.app.desktop.shared_glfw import glfw

            restore.callback(imgui.set_current_context, imgui.get_current_context())
            restore.callback(glfw.make_context_current, glfw.get_current_context())
            glfw.make_context_current(None)  # type: ignore[arg-type]
        yield
