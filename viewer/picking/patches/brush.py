"""Selecting with a round brush on the picture."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size
from viewer.picking.regions.selecting import select_region
from viewer.scene.camera import Camera
from viewer.scene.selection import Selection, SelectionMode

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_HALF_CIRCLE = np.linspace(-np.pi / 2, np.pi / 2, 17)


def select_brush(
    picker: "Picker",
    camera: Camera,
    size: Size,
    path: ArrayLike,
    radius: float,
    mode: SelectionMode = "face",
    through: bool = False,
) -> Selection:
    """All within `radius` pixels of a path of pixels (k, 2), by the rules of a box or a lasso."""
    if not 0 < radius < math.inf:
        raise ValueError(f"radius must be positive and finite, not {radius}")
    pixels = np.array(path, np.float64).reshape(-1, 2)
    keys = [
        select_region(picker, camera, size, _capsule(start, end, radius), mode, through).keys
        for start, end in pairwise(pixels if len(pixels) != 1 else pixels[[0, 0]])
    ]
    return Selection.of(mode, 0, np.concatenate(keys)) if keys else Selection(mode)


def _capsule(start: Floats, end: Floats, radius: float) -> Floats:
    angles = math.atan2(*(end - start)[::-1]) + _HALF_CIRCLE
    rim = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.concatenate([end + rim, start - rim])
