"""Colour tables, from the `cmap` library."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from viewer.geometry.arrays import read_only

SEQUENTIAL, DIVERGING = "viridis", "coolwarm"
OFFERED = (SEQUENTIAL, "plasma", "inferno", "cividis", "turbo", "gray", DIVERGING, "vik", "RdBu_r")
NAN_COLOR = (255, 0, 255)
"""sRGB. None of the offered maps comes near it."""
BAND_COLOR = (96, 184, 104)
"""For values within a tolerance."""
_STEPS, _BANDED_STEPS = 256, 4096
_QUALIFIED = {"coolwarm": "matplotlib:coolwarm", "RdBu_r": "colorbrewer:RdBu_r"}
"""Names that two of the library's collections share."""


@cache
def map_table(name: str) -> NDArray[np.uint8]:
    """sRGB (256, 3), from the lower limit to the upper."""
    return _table(name, _STEPS)


def banded_table(name: str, low: float, high: float) -> NDArray[np.uint8]:
    """With BAND_COLOR between two fractions. Its finer steps put the band's edges where the numbers say."""
    table = map_table(name).repeat(_BANDED_STEPS // _STEPS, axis=0)
    middles = (np.arange(_BANDED_STEPS) + 0.5) / _BANDED_STEPS
    table[(middles >= low) & (middles <= high)] = BAND_COLOR
    return read_only(table)


def label_table(count: int) -> NDArray[np.uint8]:
    """Tableau's ten, or else the palette of Glasbey et al. 2007, repeated as need be."""
    palette = _table("tab10", 10) if count <= 10 else _table("glasbey", _STEPS)[1:]
    if count > 10:  # Black shows no shading, and NaN has its own colour.
        palette = palette[(palette.max(axis=1) > 90) & (abs(palette - np.array(NAN_COLOR)).sum(axis=1) > 90)]
    return read_only(palette[np.arange(max(count, 1)) % len(palette)])


def _table(name: str, steps: int) -> NDArray[np.uint8]:
    from cmap import Colormap

    try:
        colors = Colormap(_QUALIFIED.get(name, name)).lut(steps)
    except ValueError:
        raise ValueError(f'no colour map is called "{name}"; try {", ".join(OFFERED)} or labels') from None
    return read_only(np.rint(colors[:steps, :3] * 255).astype(np.uint8))
