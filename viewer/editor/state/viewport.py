"""How the scene is looked at."""

from dataclasses import dataclass, field
from typing import Literal

from viewer.geometry.arrays import Size
from viewer.scene.camera import Camera
from viewer.scene.fields.coloring import Coloring
from viewer.scene.style import Style


@dataclass(slots=True)
class Viewport:
    size: Size
    """In framebuffer pixels."""
    camera: Camera = field(default_factory=Camera)
    style: Style = field(default_factory=lambda: Style(grid=True))
    following: bool = False
    """Whether the camera turns to the selection."""
    colorings: dict[tuple[str, int | None], Coloring] = field(default_factory=dict)
    """How each field and component was last shown."""
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)
    """The pixels that the panels take at the left, top, right and bottom. Framing fits the rest."""


@dataclass(slots=True)
class Panels:
    shown: bool = True
    outliner: bool | None = None
    """None leaves it to the size of the scene and of the window."""
    explain: bool = False
    sheet: Literal["help", "scene", "go to"] | None = None
    search_wanted: bool = False
    """Whether the search field should take the keyboard."""
