"""GLFW's events, posted to the controller in their order."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.app.desktop.shared_glfw import glfw
from viewer.app.desktop.surface import SystemWindow
from viewer.app.pointer_router import PointerRouter
from viewer.editor.controller import Controller
from viewer.editor.files import dropping, saving
from viewer.editor.input.gestures import Button, Modifiers

if TYPE_CHECKING:
    from viewer.app.input_router import InputRouter

_BUTTONS: dict[int, Button] = {
    glfw.MOUSE_BUTTON_LEFT: "left",
    glfw.MOUSE_BUTTON_RIGHT: "right",
    glfw.MOUSE_BUTTON_MIDDLE: "middle",
}
_KEY_NAMES = {
    glfw.KEY_ESCAPE: "Esc",
    glfw.KEY_ENTER: "Enter",
    glfw.KEY_KP_ENTER: "Enter",
    glfw.KEY_TAB: "Tab",
    glfw.KEY_DELETE: "Delete",
    glfw.KEY_BACKSPACE: "Backspace",
    glfw.KEY_SPACE: "Space",
    glfw.KEY_LEFT_SHIFT: "Shift",
    glfw.KEY_RIGHT_SHIFT: "Shift",
    glfw.KEY_LEFT: "Left",
    glfw.KEY_RIGHT: "Right",
    glfw.KEY_UP: "Up",
    glfw.KEY_DOWN: "Down",
    glfw.KEY_HOME: "Home",
    glfw.KEY_PAGE_UP: "Page Up",
    glfw.KEY_PAGE_DOWN: "Page Down",
    **{glfw.KEY_F1 + index: f"F{index + 1}" for index in range(12)},
    **{first + digit: str(digit) for digit in range(10) for first in (glfw.KEY_0, glfw.KEY_KP_0)},
}
_CONTROL = glfw.MOD_SUPER if sys.platform == "darwin" else glfw.MOD_CONTROL


def _modifiers(bits: int) -> Modifiers:
    return Modifiers(bool(bits & glfw.MOD_SHIFT), bool(bits & _CONTROL), bool(bits & glfw.MOD_ALT))


def _key_name(key: int, scancode: int) -> str:
    """A letter is the one printed on the key. With no Latin letters, it is that of a US keyboard."""
    if key in _KEY_NAMES or key == glfw.KEY_UNKNOWN:
        return _KEY_NAMES.get(key, "")
    printed = glfw.get_key_name(key, scancode) or ""
    return printed.upper() if printed.isascii() else chr(key)


class Events:
    """Replaces moderngl-window's callbacks, which round the mouse's position and quit on Esc.

    `with_panels` gives the router for keys. What is typed next may be for a panel, so they must be there.
    """

    def __init__(
        self,
        window: SystemWindow,
        controller: Controller,
        router: PointerRouter,
        with_panels: Callable[[], "InputRouter"],
    ) -> None:
        self._window, self._editor, self._post = window, controller.editor, controller.post
        self.router, self._with_panels = router, with_panels
        router.position = glfw.get_cursor_pos(window.handle)
        handlers: dict[Callable, Callable] = {
            glfw.set_cursor_pos_callback: self._moved,
            glfw.set_mouse_button_callback: self._button,
            glfw.set_cursor_enter_callback: self._entered,
            glfw.set_window_focus_callback: self._focused,
            glfw.set_drop_callback: self._dropped,
            glfw.set_window_close_callback: self._close_requested,
        }
        for name in ("char", "window_size", "framebuffer_size", "window_content_scale"):
            handlers[getattr(glfw, f"set_{name}_callback")] = self._needs_a_frame
        for install, handler in handlers.items():
            install(window.handle, partial(self._queue, handler))
        glfw.set_key_callback(window.handle, self._queue_key)
        glfw.set_scroll_callback(window.handle, self._queue_scroll)

    def _queue(self, handler: Callable, _window: object, *arguments: Any) -> None:
        self._post(partial(handler, *arguments))

    def _queue_key(self, _window: object, *arguments: int) -> None:
        self._post(partial(self._key, self._with_panels(), *arguments))

    def _queue_scroll(self, window: Any, sideways: float, steps: float) -> None:
        """GLFW reports no modifiers with a scroll, so Shift is read at once."""
        shift = any(glfw.get_key(window, key) for key in (glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT))
        self._post(partial(self.router.scroll, sideways, steps, Modifiers(shift=shift)))

    def _needs_a_frame(self, *_: object) -> None:
        pass

    def _moved(self, x: float, y: float) -> None:
        self.router.move(x, y)

    def _button(self, button: int, action: int, bits: int) -> None:
        if button not in _BUTTONS:
            return
        if action == glfw.RELEASE:
            self.router.release(_BUTTONS[button])
        else:
            self.router.press(_BUTTONS[button], _modifiers(bits))

    def _entered(self, inside: int) -> None:
        if inside:
            self.router.position = glfw.get_cursor_pos(self._window.handle)
        else:
            self.router.leave()

    def _key(self, router: "InputRouter", key: int, scancode: int, action: int, bits: int) -> None:
        if action == glfw.RELEASE:
            router.key_up(_key_name(key, scancode))
        else:
            router.key_down(_key_name(key, scancode), _modifiers(bits), action == glfw.REPEAT)

    def _focused(self, focused: int) -> None:
        if not focused:
            self.router.focus_lost()

    def _dropped(self, names: list[str]) -> None:
        dropping.take(self._editor, [Path(name) for name in names])

    def _close_requested(self) -> None:
        glfw.set_window_should_close(self._window.handle, False)
        saving.close(self._editor)
