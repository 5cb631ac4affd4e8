"""Presses and drags, as tools and the camera receive them."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Literal, TypeAlias

from msgspec import Struct

from viewer.geometry.arrays import Pixel, Size
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.editor.scripting.on_screen import DrawnScene

Button: TypeAlias = Literal["left", "middle", "right"]
Drag: TypeAlias = Generator[None, Pixel | None, None]
"""Is sent each pixel that the pointer reaches, then None when the button is let go."""


class Modifiers(Struct, frozen=True):
    shift: bool = False
    control: bool = False
    """Ctrl, or Cmd on macOS."""
    alt: bool = False


NO_MODIFIERS = Modifiers()


class Press(Struct, frozen=True):
    """Where a button went down, in the view of that moment."""

    camera: Camera
    size: Size
    pixel: Pixel
    modifiers: Modifiers = NO_MODIFIERS
    button: Button = "left"
    drawn: "DrawnScene | None" = None
