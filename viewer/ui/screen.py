"""Where window units and framebuffer pixels meet."""

import math

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size


class Screen(Struct, frozen=True):
    """The mouse and ImGui count in window units, picks in pixels. Both start at the top left."""

    window: Size
    framebuffer: Size
    content_scale: float = 1.0
    """Framebuffer pixels in one unit of an ordinary display."""

    @property
    def interface_scale(self) -> float:
        """Window units in one such unit. It is 1 on macOS and Wayland, which scale the framebuffer alone."""
        return self.content_scale * self.window[0] / self.framebuffer[0]

    def pixel_at(self, x: float, y: float) -> tuple[int, int]:
        (width, height), (columns, rows) = self.window, self.framebuffer
        return math.floor(x * columns / width), math.floor(y * rows / height)

    def positions_of(self, pixels: ArrayLike) -> Floats:
        """The centres of pixels (..., 2), in window units."""
        return (np.asarray(pixels, np.float64) + 0.5) * self.window / self.framebuffer
