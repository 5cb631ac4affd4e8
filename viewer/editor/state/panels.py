"""Which panels are open, and what they hold that commands need."""

from typing import Literal

from msgspec import Struct

from viewer.editor.input.gestures import Press


class CommandSearch(Struct):
    query: str = ""
    chosen: int = 0
    """Among the matches."""


class ContextRequest(Struct):
    """A right click, whose menu is open or about to open."""

    press: Press | None
    """None for one on the list of objects."""
    is_open: bool = False


class Panels(Struct):
    shown: bool = True
    outliner: bool | None = None
    """None leaves it to the size of the scene and of the window."""
    explain: bool = False
    texture_inset: bool = True
    """Whether a hit on a textured surface brings it up."""
    colour: bool = False
    sheet: Literal["help", "scene", "go to"] | None = None
    search_wanted: bool = False
    """Whether the outliner's search field should take the keyboard."""
    commands: CommandSearch | None = None
    took_keys: bool = False
    """Whether the command search has just used keys that the panels must not take again."""
    context: ContextRequest | None = None
