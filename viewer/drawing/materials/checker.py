"""The UV checker: eight by eight squares, lettered so that a turn or a mirror shows."""

import colorsys
from functools import cache

import numpy as np
from numpy.typing import NDArray

from viewer.scene.shapes.material import Texture, UvTransform
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.texturing import upright_transform

_SQUARES, _SQUARE_PIXELS = 8, 128


def checker_for(mesh: Mesh) -> Texture:
    return _checker(upright_transform(mesh))


@cache
def _checker(image_from_uv: UvTransform) -> Texture:
    return Texture(_pixels(), image_from_uv, name="UV checker")


@cache
def _pixels() -> NDArray[np.uint8]:
    """Columns have a letter and a hue, and rows a number, from A1 at the top left."""
    from PIL import Image, ImageDraw, ImageFont

    side = _SQUARE_PIXELS
    image = Image.new("RGBA", (_SQUARES * side,) * 2)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(0.42 * side)
    for row, column in np.ndindex(_SQUARES, _SQUARES):
        is_pale = (row + column) % 2 == 0
        rgb = colorsys.hsv_to_rgb(column / _SQUARES, *((0.22, 0.96) if is_pale else (0.62, 0.62)))
        left, top = column * side, row * side
        draw.rectangle((left, top, left + side, top + side), tuple(round(255 * each) for each in rgb))
        label, ink = f"{'ABCDEFGH'[column]}{row + 1}", "#202020" if is_pale else "white"
        draw.text((left + side / 2, top + side / 2), label, ink, font, anchor="mm")
    return np.asarray(image)
