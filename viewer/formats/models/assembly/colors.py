"""Colours that files hold in some other form than red, green and blue."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import Floats

_FIRST_HARMONIC = 0.28209479177387814
"""The spherical harmonic of degree 0, which is 1 / (2 sqrt(pi))."""


def unpacked_rgb(packed: NDArray[Any], has_alpha: bool = False) -> NDArray[np.uint8]:
    """RGBA (n, 4) from PCL's 0xAARRGGBB, given as whole numbers or as the bits of a float32."""
    if packed.dtype.kind == "f":
        packed = packed.astype(np.float32).view(np.uint32)
    colors = packed.astype("<u4").view(np.uint8).reshape(-1, 4).take([2, 1, 0, 3], axis=1)
    if not (has_alpha and colors[:, 3].any()):
        colors[:, 3] = 255
    return colors


def splat_colors(coefficients: Floats) -> Floats:
    """The sRGB (n, 3) of Gaussian splats, less what depends on the view (Kerbl et al. 2023)."""
    return np.clip(0.5 + _FIRST_HARMONIC * coefficients, 0, 1)


def srgb_bytes(linear: Floats) -> NDArray[np.uint8]:
    """Linear light as sRGB. A table over every half float is quicker than the power function."""
    levels = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)
    levels = np.clip(np.nan_to_num(levels), 0, 1)
    table = np.where(levels <= 0.0031308, 12.92 * levels, 1.055 * levels ** (1 / 2.4) - 0.055)
    with np.errstate(over="ignore"):
        return np.rint(255 * table).astype(np.uint8)[linear.astype(np.float16, copy=False).view(np.uint16)]
