"""A Pillow image as RGBA bytes, with the low bytes too where it has 16 bits a channel."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

Pixels: TypeAlias = NDArray[np.uint8]

_SWAPPED = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
_LOW_BYTE_MODES = {
    f"{bands};16{order}": f"{bands};16{other}"
    for bands in ("RGB", "RGBA")
    for order, other in _SWAPPED.items()
}
"""Pillow keeps only the high bytes of colours. Told the other byte order, it keeps the low ones."""
_GREY_WITH_ALPHA = "LA;16B"


def has_16_bits(image: "ImageFile") -> bool:
    """Ask before it is loaded."""
    return _is_deep_grey(image) or _raw_mode(image) in (*_LOW_BYTE_MODES, _GREY_WITH_ALPHA)


def rgba_bytes(image: "ImageFile") -> Pixels:
    return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))


def high_and_low_bytes(image: "ImageFile", open_again: Callable[[], "ImageFile"]) -> tuple[Pixels, Pixels]:
    """Each is RGBA (height, width, 4)."""
    raw_mode, clear = _raw_mode(image), image.info.get("transparency")
    channels: NDArray[Any]
    if _is_deep_grey(image):
        channels = np.asarray(image).clip(0, 65535).astype(np.uint16)[..., None]
    elif raw_mode == _GREY_WITH_ALPHA:
        channels = _decoded_as(image, "RGBA").view(">u2")[..., [0, 0, 0, 1]]
    else:
        channels = np.asarray(image).astype(np.uint16) << 8
        channels |= _decoded_as(open_again(), _LOW_BYTE_MODES[raw_mode])
    words = np.full((*channels.shape[:2], 4), 65535, np.uint16)
    words[..., : max(channels.shape[2], 3)] = channels
    if clear is not None:
        words[(words[..., :3] == clear).all(axis=2), 3] = 0
    return (words >> 8).astype(np.uint8), words.astype(np.uint8)


def _is_deep_grey(image: "ImageFile") -> bool:
    return image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")


def _raw_mode(image: "ImageFile") -> Any:
    """Pillow's name for how the file lays out a pixel."""
    arguments = image.tile[0].args if image.tile else None
    return arguments[0] if isinstance(arguments, tuple) and arguments else arguments


def _decoded_as(image: "ImageFile", raw_mode: str) -> Pixels:
    image.tile = [
        tile._replace(args=(raw_mode, *tile.args[1:]) if isinstance(tile.args, tuple) else raw_mode)
        for tile in image.tile
    ]
    return np.asarray(image)
