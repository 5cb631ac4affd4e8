"""A caller's colour, as sRGB and alpha from 0 to 1."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats


def as_srgb_alpha(colors: ArrayLike) -> Floats:
    """(..., 4), from numbers, or from CSS text such as "#ff0000" or "tomato"."""
    if isinstance(colors, str):
        from PIL import ImageColor

        try:
            return np.divide(ImageColor.getcolor(colors, "RGBA"), 255)
        except ValueError:
            raise ValueError(f'color must be a name such as "red", or "#rrggbb", not {colors!r}') from None
    array = np.asarray(colors, np.float64)
    if array.shape[-1:] not in ((3,), (4,)) or (array < 0).any() or (array > 1).any():
        raise ValueError("color must be red, green, blue and perhaps alpha, each from 0 to 1")
    return array if array.shape[-1] == 4 else np.insert(array, 3, 1.0, axis=-1)


def as_rgba(color: ArrayLike) -> tuple[float, float, float, float]:
    red, green, blue, alpha = as_srgb_alpha(color).reshape(4).tolist()
    return red, green, blue, alpha
