"""How the scene is looked at."""

from msgspec import Struct, field

from viewer.editor.input.navigation import framed
from viewer.geometry.arrays import Floats, Size
from viewer.scene.camera import Camera
from viewer.scene.fields.coloring import Coloring
from viewer.scene.style import Style


class Viewport(Struct):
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

    def framing(self, box: Floats, fill: float = 0.8, camera: Camera | None = None) -> Camera:
        """Its own camera or another, placed so that a box takes up `fill` of the space between the panels."""
        return framed(camera or self.camera, box, self.size, self.margins, fill)
