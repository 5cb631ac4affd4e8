"""Hands a host's mouse to the pointer."""

from viewer.app.scene_display import SceneDisplay
from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Button, Modifiers
from viewer.geometry.arrays import Pixel


class PointerRouter:
    """Positions are in window units. Call it within a step."""

    def __init__(self, editor: Editor, display: SceneDisplay) -> None:
        self._editor, self._display = editor, display
        self.position = (0.0, 0.0)

    def move(self, x: float, y: float) -> None:
        pointer, self.position = self._editor.pointer, (x, y)
        if pointer.pressed or not self._over_panel:
            pointer.move(self._pixel)
        else:
            pointer.pixel = None

    def press(self, button: Button, modifiers: Modifiers) -> None:
        if not self._over_panel:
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

    def focus_lost(self) -> None:
        self._editor.pointer.flight.release_keys()

    @property
    def _over_panel(self) -> bool:
        return self._editor.prompts.waiting

    @property
    def _pixel(self) -> Pixel:
        return self._display.screen.pixel_at(*self.position)
