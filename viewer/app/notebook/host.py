"""Hosts a controller on a canvas in the browser."""

from contextlib import ExitStack, nullcontext
from functools import partial

import numpy as np
from imgui_bundle import imgui
from numpy.typing import NDArray

from viewer.app.display import GlDisplay
from viewer.app.input_router import InputRouter
from viewer.app.notebook.browser_input import BrowserInput
from viewer.app.notebook.canvas import BrowserCanvas, BrowserEvent
from viewer.app.notebook.surface import StreamedSurface
from viewer.editor.controller import Controller
from viewer.editor.scripting.on_screen import DrawnScene
from viewer.ui.interface import Interface
from viewer.ui.screen import Screen

_POINTER_EVENTS = ("pointer_down", "pointer_up", "pointer_move", "pointer_leave", "wheel")
_KEYBOARD_EVENTS = ("key_down", "key_up", "text", "blur")
_LONGEST_SIDE = 8192
"""In pixels. The browser stretches the frame to fill a larger view."""


class NotebookHost:
    """With `refits`, the opening camera is found again once the browser has said how large the view is."""

    def __init__(self, controller: Controller, canvas: BrowserCanvas, refits: bool) -> None:
        self._controller, self._editor, self._canvas = controller, controller.editor, canvas
        self._interface = Interface(self._editor, controller.overlay)
        # A copy, as a loop may be changing the scene by then.
        self._provisional = (self._editor.viewport.camera, self._editor.scene.copy()) if refits else None
        self._screen: Screen | None = None
        self._view_size = (1.0, 1.0)
        """In CSS pixels, of the view that the pointer is in."""
        self._owes_frame = False
        self._drawn: dict[int, DrawnScene | None] = {}
        """What the frame in the browser shows, and those on their way there, by their numbers."""
        self._surface: StreamedSurface | None = None
        self._editor.host.clipboard, self._editor.host.has_desktop = canvas.copy, False
        self._start_drawing()

    def step(self) -> None:
        while self._canvas.events:
            self._take(self._canvas.events.popleft())
        if self._owes_frame and self._canvas.is_ready and self._screen:
            self._owes_frame = False
            self._controller.redraw()
        with self._surface.current() if self._surface else nullcontext():
            self._controller.step()
        self._canvas.sharpen_at_rest()

    def stop_drawing(self) -> None:
        surface, self._surface = self._surface, None
        if surface:
            self._controller.display, self._editor.host.warm_up = None, lambda scene: None
            self._drawn.clear()
            with surface.current():
                self._display.release()
            surface.release()

    def _start_drawing(self) -> None:
        surface = StreamedSurface(self._screen_to_draw, self._show)
        with ExitStack() as undo:
            undo.callback(surface.release)
            with surface.current():
                self._display = GlDisplay(self._editor, surface, self._interface)
                imgui.get_io().config_mac_osx_behaviors = False  # Cmd arrives as Ctrl.
                imgui.get_platform_io().platform_set_clipboard_text_fn = lambda _, text: self._canvas.copy(
                    text
                )
            undo.pop_all()
        self._input = BrowserInput(
            InputRouter(self._editor, self._interface, self._display), self._controller.post
        )
        self._surface, self._controller.display = surface, self._display

    def _screen_to_draw(self) -> Screen | None:
        """A browser that lags is like a minimised window: the editor goes on, and draws when it can."""
        screen = self._screen if self._canvas.is_ready else None
        self._owes_frame |= screen is None
        return screen

    def _show(self, picture: NDArray[np.uint8]) -> None:
        self._canvas.show(picture)
        drawn = self._editor.pointer.drawn
        self._drawn[self._canvas.frames_sent] = drawn and drawn.seen_through(self._editor.viewport.camera)

    def _take(self, event: BrowserEvent) -> None:
        self._canvas.follow(event)
        kind = event["type"]
        if kind == "resize":
            self._resize(event)
        elif kind == "view_size":
            self._view_size = event["width"], event["height"]
        elif kind == "views":
            # Running a cell again leaves its old widget with no view, and it need keep no graphics memory.
            if not event["count"]:
                self.stop_drawing()
            elif not self._surface:
                self._start_drawing()
            self._owes_frame = True
        elif kind == "shown":
            newest_shown = max((number for number in self._drawn if number <= event["index"]), default=0)
            self._drawn = {number: each for number, each in self._drawn.items() if number >= newest_shown}
        elif kind == "copy_refused":
            self._editor.prompts.problem("The browser did not allow copying. Use File > Export instead.")
            self._controller.redraw()
        elif kind in _POINTER_EVENTS + _KEYBOARD_EVENTS and self._surface:
            with self._surface.current():
                self._take_input(event)

    def _take_input(self, event: BrowserEvent) -> None:
        if event["type"] in _KEYBOARD_EVENTS:
            self._input.keyboard(event)
            return
        if event["type"] == "pointer_down" and self._drawn:
            # The click is meant for the frame that the browser has, and not for a later one.
            self._controller.post(
                partial(setattr, self._editor.pointer, "drawn", self._drawn[min(self._drawn)])
            )
        screen = self._display.screen
        x, y = np.multiply((event["x"], event["y"]), screen.window) / self._view_size
        self._input.pointer(event, (float(x), float(y)), screen.content_scale)

    def _resize(self, event: BrowserEvent) -> None:
        shrink = max(event["pwidth"] / _LONGEST_SIDE, event["pheight"] / _LONGEST_SIDE, 1)
        size = max(round(event["pwidth"] / shrink), 1), max(round(event["pheight"] / shrink), 1)
        viewport = self._editor.viewport
        if self._provisional:
            (camera, scene), self._provisional = self._provisional, None
            viewport.camera = scene.opening_camera(size) if viewport.camera is camera else viewport.camera
        self._screen = Screen(size, size, event["ratio"] / shrink)
        self._view_size, self._owes_frame = (event["width"], event["height"]), True
