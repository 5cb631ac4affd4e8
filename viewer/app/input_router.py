"""Hands a host's input to the pointer and the keys, unless a panel takes it."""

from imgui_bundle import imgui

from viewer.app.display import GlDisplay
from viewer.app.pointer_router import PointerRouter
from viewer.editor.commands import dispatch
from viewer.editor.commands.action import chord
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Button, Modifiers
from viewer.ui.interface import Interface


class InputRouter(PointerRouter):
    """Keys have the action table's names."""

    def __init__(self, editor: Editor, interface: Interface, display: GlDisplay) -> None:
        super().__init__(editor, display)
        self._interface = interface

    def press(self, button: Button, modifiers: Modifiers) -> None:
        search_box = self._interface.layout.rectangles.get("commands")
        if self._editor.panels.commands and not (search_box and search_box.holds(*self.position)):
            self._editor.panels.commands = None
        elif not (self._interface.gizmo.hovered and button == "left"):
            super().press(button, modifiers)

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

    @property
    def _over_panel(self) -> bool:
        return self._interface.takes_mouse_at(*self.position)
