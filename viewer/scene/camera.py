"""A view of the scene: pixels to rays, and points to pixels."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size, Triple, as_triple, read_only, unit
from viewer.geometry.bounds import corners_of, diagonal_of, is_empty
from viewer.geometry.componentwise import Vector
from viewer.geometry.transforms import look_basis


@dataclass(frozen=True, init=False)
class Camera:
    """Perspective with a vertical `fov` in degrees, or orthographic when `ortho_height` is given.

    Pixels count from the top left, and pixel (x, y) has its centre at (x + 0.5, y + 0.5).
    """

    eye: Triple
    target: Triple
    up: Triple
    fov: float
    ortho_height: float | None

    def __init__(
        self,
        eye: ArrayLike = (0, 0, 5),
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        fov: float = 45,
        ortho_height: float | None = None,
    ) -> None:
        vars(self).update(
            eye=as_triple(eye, "eye"),
            target=as_triple(target, "target"),
            up=as_triple(up, "up"),
            fov=float(fov),
            ortho_height=None if ortho_height is None else float(ortho_height),
        )
        if self.eye == self.target:
            raise ValueError("eye and target must differ")
        if not any(self.up):
            raise ValueError("up must not be zero")
        if not 0 < self.fov < 180:
            raise ValueError(f"fov must lie between 0 and 180 degrees, not {fov}")
        if ortho_height is not None and not 0 < ortho_height < math.inf:
            raise ValueError(f"ortho_height must be positive and finite, not {ortho_height}")

    @cached_property
    def basis(self) -> Floats:
        """Rows right, up and forward (3, 3)."""
        return read_only(look_basis(np.subtract(self.target, self.eye), self.up))

    @property
    def distance(self) -> float:
        return math.dist(self.eye, self.target)

    def height_at(self, depth: float | Floats) -> float | Floats:
        """How much of the world the picture spans from top to bottom, at a depth along the view."""
        return self.ortho_height or 2 * math.tan(math.radians(self.fov) / 2) * depth

    @cached_property
    def _axes(self) -> list[list[float]]:
        return self.basis.T.tolist()

    def ray(self, x: Any, y: Any, size: Size) -> tuple[Vector, Vector]:
        """The origin and the direction through the centre of a pixel, or of columns of them.

        The direction advances one unit of depth, so origin + depth * direction lies at that depth.
        """
        width, height = size
        step = self.height_at(1.0) / height
        rightward, upward = (x + 0.5 - width / 2) * step, (height / 2 - (y + 0.5)) * step
        if self.ortho_height is None:
            return self.eye, [rightward * right + (upward * up + on) for right, up, on in self._axes]
        axes = zip(self._axes, self.eye, strict=True)
        origin = [rightward * right + upward * up + eye for (right, up, _), eye in axes]
        return origin, [forward for _, _, forward in self._axes]

    def rays(self, pixels: ArrayLike, size: Size) -> tuple[Floats, Floats]:
        """Origins and directions (..., 3) through the centres of `pixels` (..., 2), as `ray` gives them."""
        places = np.asarray(pixels, np.float64)
        origin, direction = self.ray(places[..., 0], places[..., 1], size)
        origins, directions = np.broadcast_arrays(np.stack(origin, -1), np.stack(direction, -1))
        return origins, directions

    def project(self, points: ArrayLike, size: Size) -> tuple[Floats, Floats]:
        """The pixels (..., 2) whose rays run through `points` (..., 3), and the points' depths."""
        width, height = size
        seen = (np.asarray(points, np.float64) - self.eye) @ self.basis.T
        with np.errstate(divide="ignore", invalid="ignore"):
            across = seen[..., :2] * (height / self.height_at(seen[..., 2:]))
        return across * (1, -1) + (width / 2 - 0.5, height / 2 - 0.5), seen[..., 2]

    @property
    def unclipped_depth(self) -> float:
        """Whatever the scene, `depth_range` cuts off nothing that lies deeper than this."""
        return self.distance / 500 if self.ortho_height is None else -math.inf

    def depth_range(self, bounds: Floats) -> tuple[float, float]:
        """Near and far depths fitted to a box. Drawing and picking both start at the near one."""
        if is_empty(bounds):
            return self.distance / 100, self.distance * 100
        depths = (corners_of(bounds) - self.eye) @ self.basis[2]
        margin = 0.01 * (diagonal_of(bounds) or self.distance)
        near, far = float(depths.min()), float(depths.max()) + margin
        if self.ortho_height is not None:
            return near - margin, far
        # From inside the box, stay close enough to see the target and far enough for 24 bits of depth.
        far = max(far, self.distance / 100)
        return max(near - margin, near / 2, min(self.unclipped_depth, far / 2000)), far

    def framing(self, bounds: Floats, size: Size, fill: float = 0.8) -> "Camera":
        """This view's direction and lens, placed so that a box takes up `fill` of the picture."""
        if is_empty(bounds):
            return self
        centre = bounds.mean(axis=0)
        diagonal = diagonal_of(bounds) or 1e-3 * float(np.abs(centre).max()) or 1.0
        seen = (corners_of(bounds) - centre) @ self.basis.T
        halves = np.maximum(np.abs(seen[:, 0]) * size[1] / size[0], np.abs(seen[:, 1])) / fill
        halves = np.maximum(halves, diagonal / 20)
        distance = (halves / math.tan(math.radians(self.fov) / 2) - seen[:, 2]).max()
        ortho_height = None if self.ortho_height is None else 2 * halves.max()
        return Camera(centre - distance * self.basis[2], centre, self.up, self.fov, ortho_height)


def first_view(bounds: Floats, up: ArrayLike, size: Size) -> Camera:
    """A three-quarter view from the front, with `up` upright and the box framed."""
    upright, front = unit(up), front_of(up)
    eye = front + 0.45 * upright + 0.55 * np.cross(upright, front)
    return Camera(eye, (0, 0, 0), upright, fov=35).framing(bounds, size)


def front_of(up: ArrayLike) -> Floats:
    """The side that a model faces: +z when y is up, and -y when z is up."""
    return -look_basis(np.negative(up), up)[1]
