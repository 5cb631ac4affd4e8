"""What a script has added to a viewer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct, field

if TYPE_CHECKING:
    from viewer.editor.overlay.shapes import OverlayShape


class ScriptButton(Struct):
    label: str
    on_press: Callable[[], object]


class Slider(Struct):
    label: str
    low: float
    high: float
    value: float
    on_change: Callable[[float], object] | None = None


class Additions(Struct):
    """Each collection is replaced and never changed, so that any thread may add to it during a frame."""

    keys: dict[str, Callable[[], object]] = field(default_factory=dict)
    """By chord. They come before the viewer's own."""
    controls: tuple[ScriptButton | Slider, ...] = ()
    drawings: "dict[str, list[OverlayShape]]" = field(default_factory=dict)
    request: str = ""
    """What the user is asked to click."""
