"""Hands a host's input to the pointer and the keys, unless a panel takes it."""

from imgui_bundle import imgui

from viewer.app.display import GlDisplay
from viewer.editor.commands import dispatch
from viewer.editor.commands.action import chord
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Button, Modifiers
from viewer.geometry.arrays import Pixel
from viewer.ui.interface import Interface


class InputRouter:
    """Positions are in window units, and keys have the action table's names. Call it within a step."""

    def __init__(self, editor: Editor, interface: Interface, display: GlDisplay) -> None:
        self._editor, self._interface, self._display = editor, interface, display
        self.position = (0.0, 0.0)

    def move(self, x: float, y: float) -> None:
        pointer, self.position = self._editor.pointer, (x, y)
        if pointer.pressed or not self._over_panel:
            pointer.move(self._pixel)
        else:
            pointer.pixel = None

    def press(self, button: Button, modifiers: Modifiers) -> None:
        search_box = self._interface.layout.rectangles.get("commands")
        if self._editor.panels.commands and not (search_box and search_box.holds(*self.position)):
            self._editor.panels.commands = None
        elif not (self._over_panel or (self._interface.gizmo.hovered and button == "left")):
            self._editor.pointer.press(self._pixel, button, modifiers)

    def release(self, button: Button) -> None:
        self._editor.pointer.release(button)

    def scroll(self, sideways: float, steps: float, modifiers: Modifiers) -> None:
        """In wheel steps, positive to the left and away from the user."""
        if self._over_panel or self._editor.tools.move.dragging:
            return
        if modifiers.shift or abs(sideways) > abs(steps):
            self._editor.pointer.slide(self._pixel, sideways, steps if modifiers.shift else 0)
        else:
            self._editor.pointer.scroll(self._pixel, steps)

    def leave(self) -> None:
        self._editor.pointer.pixel = None

    def key_down(self, name: str, modifiers: Modifiers, repeat: bool = False) -> None:
        if imgui.get_io().want_text_input:
            return
        panels = self._editor.panels
        # A field that is about to take the keyboard must not lose its first letters to the actions.
        if name != "Esc" and (panels.search_wanted or panels.sheet == "go to"):
            return
        if self._interface.takes_all_input:
            if name == "Esc" and not self._editor.prompts.waiting:
                imgui.internal.close_popups_except_modals()
            return
        is_flown = not panels.commands and self._editor.pointer.flight.key_down(name, modifiers)
        if not is_flown and name != "Shift":
            dispatch.press_key(self._editor, chord(name, modifiers), repeat)

    def key_up(self, name: str) -> None:
        self._editor.pointer.flight.key_up(name)

    def focus_lost(self) -> None:
        self._editor.pointer.flight.release_keys()

    @property
    def _over_panel(self) -> bool:
        return self._interface.takes_mouse_at(*self.position)

    @property
    def _pixel(self) -> Pixel:
        return self._display.screen.pixel_at(*self.position)
