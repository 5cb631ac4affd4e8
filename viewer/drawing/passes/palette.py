"""The colours that depend on the background, in sRGB."""

from typing import NamedTuple

from viewer.drawing.gpu.programs import Programs
from viewer.geometry.arrays import Triple
from viewer.scene.shapes.material import Color
from viewer.scene.style import Background


class Palette(NamedTuple):
    bottom: Triple
    top: Triple
    grid: Color
    selected: Triple
    hovered: Triple
    palest_ink: float
    """Lines, points and wireframes are darkened to this luminance, unless their colours are data."""


_DARK = Palette(
    bottom=(0.094, 0.106, 0.133),
    top=(0.192, 0.216, 0.267),
    grid=(0.62, 0.68, 0.80, 0.26),
    selected=(1.0, 0.651, 0.188),
    hovered=(0.62, 0.82, 1.0),
    palest_ink=2.0,
)
_LIGHT = Palette(
    bottom=(0.87, 0.885, 0.91),
    top=(0.975, 0.98, 0.99),
    grid=(0.16, 0.2, 0.3, 0.36),
    selected=(0.93, 0.42, 0.0),
    hovered=(0.09, 0.42, 0.88),
    palest_ink=0.26,
)
PALETTES: dict[Background, Palette] = {
    "dark": _DARK,
    "light": _LIGHT,
    "white": _LIGHT._replace(bottom=(1.0, 1.0, 1.0), top=(1.0, 1.0, 1.0)),
}


def draw_background(programs: Programs, background: Background) -> None:
    palette = PALETTES[background]
    programs.full_screen_pass("background", bottom=palette.bottom, top=palette.top)
