"""What an entry of the action table is, and how a key finds it."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from viewer.editor.editor import Editor
from viewer.editor.input.gestures import Modifiers

Command = Callable[[Editor], object]


class Action(Struct, frozen=True):
    id: str
    """What the code calls it. It stays when the label is reworded."""
    label: str
    run: Command
    keys: str = ""
    """Chords such as "Ctrl+Shift+Z", parted by commas. Ctrl is Cmd on macOS."""
    icon: str = ""
    """Its Font Awesome name, if the action is on the toolbar."""
    enabled: Command = lambda editor: True
    checked: Command | None = None
    repeats: bool = False
    """Whether a held key runs it again."""
    while_busy: bool = False
    """Whether it may run while a job reads the scene."""
    words: str = ""
    """What else people would search for it by."""
    swatch: str = ""
    """A colour to show beside the label."""

    @property
    def chords(self) -> list[str]:
        return self.keys.split(", ") if self.keys else []

    def available(self, editor: Editor) -> bool:
        return bool(self.enabled(editor)) and (self.while_busy or not editor.jobs.busy)


class Menu(Struct, frozen=True):
    label: str
    entries: "list[Action | Menu | None]"
    """None parts two groups."""
    found: "Callable[[Editor], Sequence[Action | Menu]] | None" = None
    """Gives further entries, which depend on the moment."""

    def entries_now(self, editor: Editor) -> "list[Action | Menu | None]":
        return [*self.entries, *(self.found(editor) if self.found else ())]

    def actions(self) -> Iterable[Action]:
        for entry in self.entries:
            if isinstance(entry, Menu):
                yield from entry.actions()
            elif entry:
                yield entry


def chord(key: str, modifiers: Modifiers) -> str:
    held = (("Ctrl", modifiers.control), ("Alt", modifiers.alt), ("Shift", modifiers.shift))
    return "+".join([*(name for name, down in held if down), key])
