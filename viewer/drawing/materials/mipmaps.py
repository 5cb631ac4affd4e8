"""Mipmaps by a box filter in linear light (Williams 1983, "Pyramidal Parametrics")."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Ints, in_blocks
from viewer.scene.shapes.material import linear_rgb

_WHITE = 255 << 6
"""Linear values have 14 bits, so that the sum of four fits in 16."""
_BLOCK_PIXELS = 1 << 14


def mipmaps(pixels: NDArray[np.uint8], srgb: bool) -> Iterator[NDArray[np.uint8]]:
    """The levels below an RGBA image (height, width, 4), down to one pixel."""
    while max(pixels.shape[:2]) > 1:
        yield (pixels := _halved(pixels, srgb))


def _halved(pixels: NDArray[np.uint8], srgb: bool) -> NDArray[np.uint8]:
    (upper, lower), (left, right) = map(_pairs, pixels.shape[:2])
    halved = np.empty((len(upper), len(left), 4), np.uint8)
    for rows in in_blocks(len(upper), _BLOCK_PIXELS // len(left) + 1):
        # As one 64-bit number, a pixel's four channels are added at once.
        both = _linear(pixels[upper[rows]], srgb) + _linear(pixels[lower[rows]], srgb)
        sums = (both.take(left, axis=1) + both.take(right, axis=1)).view(np.uint16)
        halved[rows] = (sums + 128) >> 8
        if srgb:
            halved[rows, :, :3] = _tables()[1].take(sums)[..., :3]
    return halved


def _pairs(count: int) -> tuple[Ints, Ints]:
    """The two rows or columns around each new one's centre. Of an odd number, the middle one is left out."""
    half = max(count // 2, 1)
    firsts = ((np.arange(half) + 0.5) * (count / half) - 0.5).astype(np.intp)
    return firsts, np.minimum(firsts + 1, count - 1)


def _linear(pixels: NDArray[np.uint8], srgb: bool) -> NDArray[np.uint64]:
    if not srgb:
        return (pixels.astype(np.uint16) << 6).view(np.uint64)
    values = _tables()[0].take(pixels)
    values[..., 3] = pixels[..., 3].astype(np.uint16) << 6
    return values.view(np.uint64)


@cache
def _tables() -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """From an sRGB byte to linear light, and from the sum of four such values to the nearest byte."""
    light = np.array([linear_rgb([half_step / 510] * 3)[0] for half_step in range(511)]) * _WHITE
    ends = np.append(np.ceil(4 * light[1::2]).astype(np.intp), 4 * _WHITE + 1)
    return np.rint(light[::2]).astype(np.uint16), np.arange(256, dtype=np.uint8).repeat(
        np.diff(ends, prepend=0)
    )
