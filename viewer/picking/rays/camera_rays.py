"""The rays of a camera's pixels. They start where drawing starts: at the near plane."""

import math
from copy import copy
from typing import Any, TypeAlias

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Pixel, Size
from viewer.geometry.componentwise import Vector, dot
from viewer.scene.camera import Camera, as_pair, checked_size
from viewer.scene.scene import Scene
from viewer.scene.visibility.near_plane import depth_range

Footprint: TypeAlias = tuple[float, float]
"""a and b, where a + b * depth is the width of a pixel in the world."""


def pixel_ray(camera: Camera, pixel: Pixel, size: Size) -> tuple[Vector, Vector]:
    x, y = as_pair(pixel, "pixel")
    return camera.ray(x, y, checked_size(size))


def refuse_swapped(size: Size, pixels: Floats) -> None:
    """`pick` takes the pixel first. In that order, a lone pixel would be a silent miss."""
    if pixels.shape == (2,) and (np.ndim(size) > 1 or np.all(pixels >= checked_size(size))):
        raise ValueError("size and pixels seem swapped; the order is pick_many(camera, size, pixels)")


def near_distance(scene: Scene, camera: Camera, direction: Vector) -> Any:
    """How far along a pixel's ray the near plane lies."""
    if camera.ortho_height is not None:
        return -math.inf
    return depth_range(scene, camera)[0] * dot(direction, direction) ** 0.5


def pixel_footprint(camera: Camera, size: Size) -> Footprint:
    step = camera.height_at(1.0) / size[1]
    return (0.0, step) if camera.ortho_height is None else (step, 0.0)  # type: ignore[return-value]


def principal_pixel(camera: Camera, size: Size) -> Pixel:
    """Where the view's axis meets the picture."""
    (width, height), (_, _, right, up) = size, camera.lens(size)
    return width / 2 - 0.5 + right * height, height / 2 - 0.5 - up * height


class CameraRays:
    """The rays through some pixels, or through all in reading order, made a run at a time."""

    def __init__(self, scene: Scene, camera: Camera, size: Size, pixels: Floats | None) -> None:
        self.camera, self.size = camera, checked_size(size)
        self.near = near_distance(scene, camera, (1, 0, 0))
        self.footprint = pixel_footprint(camera, self.size)
        self._aim(pixels)

    def through(self, pixels: Floats) -> "CameraRays":
        """The same view's rays through other pixels."""
        other = copy(self)
        other._aim(pixels)
        return other

    def pixels_at(self, rays: Ints) -> Floats:
        if self._pixels is None:
            return np.column_stack(np.divmod(rays, self.shape[1])[::-1]).astype(np.float64)
        return self._pixels[rays]

    def lines(self, run: slice) -> tuple[Floats, Floats]:
        """Origins and directions. A direction advances one unit of depth."""
        count = run.stop - run.start
        if self._pixels is None:
            # Whole rows, which broadcast, and then the run cut out of them.
            width = self.shape[1]
            x, y = np.arange(width), np.arange(run.start // width, -(-run.stop // width))[:, None]
            wanted = slice(run.start % width, run.start % width + count)
        else:
            (x, y), wanted = self._pixels[run].T.astype(np.float64), slice(None)
        origin, direction = (np.array(each) for each in self.camera.ray(x, y, self.size))
        origins, directions = (
            np.broadcast_to(each if each.ndim == 1 else each.reshape(3, -1).T[wanted], (count, 3))
            for each in (origin, direction)
        )
        return origins, directions

    def rays(self, run: slice) -> tuple[Floats, Floats, Floats, Floats]:
        origins, directions = self.lines(run)
        columns = tuple(directions.T)
        lengths = np.sqrt(dot(columns, columns), out=self.lengths[run])
        return origins, directions, self.near * lengths, np.broadcast_to(np.inf, len(lengths))

    def _aim(self, pixels: Floats | None) -> None:
        self._pixels = None if pixels is None else pixels.reshape(-1, 2)
        width, height = self.size
        self.shape: tuple[int, ...] = (int(height), int(width)) if pixels is None else pixels.shape[:-1]
        self.lengths = np.empty(math.prod(self.shape))
        """Each ray's distance for one unit of depth, filled in as it is made."""
