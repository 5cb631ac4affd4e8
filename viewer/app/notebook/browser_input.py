"""The browser's pointer and key events, given to ImGui and posted to the controller in their order."""

import re
from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from viewer.app.input_router import InputRouter
from viewer.app.notebook.canvas import BrowserEvent
from viewer.editor.input.gestures import Button, Modifiers

_BUTTONS: dict[int, tuple[Button, imgui.MouseButton_]] = {
    1: ("left", imgui.MouseButton_.left),
    2: ("right", imgui.MouseButton_.right),
    3: ("middle", imgui.MouseButton_.middle),
}
_KEY_NAMES = {
    "Escape": "Esc",
    " ": "Space",
    "PageUp": "Page Up",
    "PageDown": "Page Down",
    **{f"Arrow{side}": side for side in ("Left", "Right", "Up", "Down")},
}
_IMGUI_KEYS = {
    "Esc": "escape",
    "Page Up": "page_up",
    "Page Down": "page_down",
    **{side: f"{side.lower()}_arrow" for side in ("Left", "Right", "Up", "Down")},
}
_US_KEYS = {"BracketLeft": "[", "BracketRight": "]", "Minus": "-", "Equal": "=", "Slash": "/"}
_US_KEYS |= {"Comma": ",", "Period": ".", "Semicolon": ";", "Quote": "'", "Backslash": "\\", "Backquote": "`"}
_SHIFTED_US_KEYS = dict(zip('{}_+?<>:"|~', _US_KEYS, strict=True))
_WHEEL_STEP = 100
"""CSS pixels that one notch of a wheel scrolls."""


def key_name(key: str, code: str) -> str:
    """The action table's name for a KeyboardEvent's `key` and `code`, as the window would give it.

    A letter is the one printed on the key. With no Latin letters, it is that of a US keyboard.
    """
    if digit := re.fullmatch(r"Digit(\d)", code):
        return digit[1]
    if key in _KEY_NAMES or len(key) > 1:
        return _KEY_NAMES.get(key, key)
    if not key.isascii() or _SHIFTED_US_KEYS.get(key) == code:
        return _US_KEYS.get(code, code.removeprefix("Key"))
    return key.upper()


class BrowserInput:
    """It needs the ImGui context to be current."""

    def __init__(self, router: InputRouter, post: Callable[[Callable[[], object]], None]) -> None:
        self._router, self._post = router, post
        self._held: dict[str, str] = {}
        """The names of the keys that are down, by their codes."""

    def pointer(self, event: BrowserEvent, position: tuple[float, float], pixel_ratio: float) -> None:
        io, router, kind = imgui.get_io(), self._router, event["type"]
        if kind == "pointer_leave":
            io.add_mouse_pos_event(-imgui.FLT_MAX, -imgui.FLT_MAX)
            self._post(router.leave)
            return
        modifiers = _take_modifiers(event)
        io.add_mouse_pos_event(*position)
        self._post(partial(router.move, *position))
        if kind == "wheel":
            # jupyter_rfb has divided these by the pixel ratio.
            sideways, steps = (-event[axis] * pixel_ratio / _WHEEL_STEP for axis in ("dx", "dy"))
            io.add_mouse_wheel_event(sideways, steps)
            self._post(partial(router.scroll, sideways, steps, modifiers))
        elif kind in ("pointer_down", "pointer_up") and event["button"] in _BUTTONS:
            (button, imgui_button), is_down = _BUTTONS[event["button"]], kind == "pointer_down"
            io.add_mouse_button_event(imgui_button, is_down)
            self._post(
                partial(router.press, button, modifiers) if is_down else partial(router.release, button)
            )

    def keyboard(self, event: BrowserEvent) -> None:
        io, router, kind = imgui.get_io(), self._router, event["type"]
        if kind == "key_down":
            modifiers = _take_modifiers(event)
            name = self._held[event["code"]] = key_name(event["key"], event["code"])
            # A whole press: the browser repeats a held key, and macOS reports no release under Cmd.
            if key := getattr(imgui.Key, _IMGUI_KEYS.get(name, name.lower()), None):
                io.add_key_event(key, True)
                io.add_key_event(key, False)
            self._post(partial(router.key_down, name, modifiers, event["repeat"]))
        elif kind == "key_up":
            _take_modifiers(event)
            self._post(partial(router.key_up, self._held.pop(event["code"], "")))
        elif kind == "text":
            _take_modifiers({"modifiers": ()})  # ImGui ignores text while Ctrl is held, as it is for a paste.
        elif kind == "blur":
            _take_modifiers({"modifiers": ()})
            self._held.clear()
            self._post(router.focus_lost)
        if text := event.get("text"):
            io.add_input_characters_utf8(text.encode(errors="replace").decode())
            self._post(lambda: None)  # for a frame


def _take_modifiers(event: BrowserEvent) -> Modifiers:
    held, io = event["modifiers"], imgui.get_io()
    modifiers = Modifiers("Shift" in held, "Control" in held or "Meta" in held, "Alt" in held)
    io.add_key_event(imgui.Key.mod_shift, modifiers.shift)
    io.add_key_event(imgui.Key.mod_ctrl, modifiers.control)
    io.add_key_event(imgui.Key.mod_alt, modifiers.alt)
    return modifiers
