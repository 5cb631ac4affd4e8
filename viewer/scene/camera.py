"""A view of the scene: pixels to rays, and points to pixels."""

import math
import reprlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size, Triple, as_triple, read_only, unit
from viewer.geometry.bounds import corners_of, diagonal_of, is_empty
from viewer.geometry.calibration import from_opencv, from_opengl, likely_distance
from viewer.geometry.componentwise import Vector
from viewer.geometry.transforms import look_basis, rotation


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
    shift: tuple[float, float]
    """Where the view's axis meets the picture: right and up from its middle, in heights of the picture."""
    pixel_aspect: float
    """The focal length across over that upward, fx / fy."""
    skew: float
    """How far right a point is drawn for each unit upward."""
    aspect: float | None
    """Width over height of a view that is stretched to fill any picture. With None, it is not stretched."""

    def __init__(
        self,
        eye: ArrayLike = (0, 0, 5),
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        fov: float = 45,
        ortho_height: float | None = None,
        *,
        shift: ArrayLike = (0, 0),
        pixel_aspect: float = 1,
        skew: float = 0,
        aspect: float | None = None,
    ) -> None:
        offsets = np.array(shift, np.float64)
        if offsets.shape != (2,) or not math.isfinite(offsets.sum() + skew):
            raise ValueError(f"shift must be two finite numbers and skew one, not {shift!r} and {skew!r}")
        for name, ratio in (("pixel_aspect", pixel_aspect), ("aspect", aspect)):
            if ratio is not None and not 0 < ratio < math.inf:
                raise ValueError(f"{name} must be positive and finite, not {ratio}")
        vars(self).update(
            eye=as_triple(eye, "eye"),
            target=as_triple(target, "target"),
            up=as_triple(up, "up"),
            fov=float(fov),
            ortho_height=None if ortho_height is None else float(ortho_height),
            shift=tuple(offsets.tolist()),
            pixel_aspect=float(pixel_aspect),
            skew=float(skew),
            aspect=None if aspect is None else float(aspect),
        )
        if self.eye == self.target:
            raise ValueError("eye and target must differ")
        if not any(self.up):
            raise ValueError("up must not be zero")
        if not 0 < self.fov < 180:
            raise ValueError(f"fov must lie between 0 and 180 degrees, not {fov}")
        if ortho_height is not None and not 0 < ortho_height < math.inf:
            raise ValueError(f"ortho_height must be positive and finite, not {ortho_height}")

    @classmethod
    def from_intrinsics(
        cls, k: ArrayLike, camera_from_world: ArrayLike, size: Size, *, distance: float | None = None
    ) -> "Camera":
        """OpenCV's camera for a picture of `size`: pixel (u, v) is the ray inv(k) @ (u, v, 1).

        `camera_from_world` is (4, 4) or (3, 4), with x right, y down and z forward. The target lies
        `distance` ahead.
        """
        return cls._aimed(from_opencv(k, camera_from_world, checked_size(size)), distance)

    @classmethod
    def from_matrices(
        cls,
        view: ArrayLike,
        projection: ArrayLike,
        size: Size | None = None,
        *,
        distance: float | None = None,
    ) -> "Camera":
        """OpenGL's camera, for column vectors as in glm or row vectors as in pyrr. Near and far are not kept.

        It fills any picture, as in OpenGL. Given the viewport's `size`, it keeps that one's proportions.
        """
        camera = cls._aimed(from_opengl(view, projection), distance)
        return camera if size is None else camera.fixed_to(size)

    @classmethod
    def _aimed(cls, settings: dict[str, Any], distance: float | None) -> "Camera":
        if distance is not None and not 0 < distance < math.inf:
            raise ValueError(f"distance must be positive and finite, not {distance}")
        ahead = settings.pop("forward") * (distance or likely_distance(settings["eye"]))
        return cls(target=settings["eye"] + ahead, **settings)

    def fixed_to(self, size: Size) -> "Camera":
        """The same view in a picture of this size, which no other size stretches."""
        pixel_aspect, skew, right, up = self.lens(checked_size(size))
        return replace(self, shift=(right, up), pixel_aspect=pixel_aspect, skew=skew, aspect=None)

    def rolled(self, degrees: float) -> "Camera":
        """Turned clockwise about its axis, so that the picture turns anticlockwise."""
        return replace(self, up=rotation(self.basis[2], degrees)[:3, :3] @ self.basis[1])

    @cached_property
    def is_plain(self) -> bool:
        """Whether its pixels are square and its axis runs through the middle, in any picture."""
        return (self.shift, self.pixel_aspect, self.skew, self.aspect) == ((0, 0), 1, 0, None)

    def lens(self, size: tuple[float, float]) -> tuple[float, float, float, float]:
        """a, b, c and d, where what a plain camera shows at (x, y) is shown at (a x + b y + c, y + d).

        Both run right and up from the middle, in heights of the picture.
        """
        stretch = size[0] / size[1] / self.aspect if self.aspect else 1.0
        return stretch * self.pixel_aspect, stretch * self.skew, stretch * self.shift[0], self.shift[1]

    def clip_from_plain(self, size: tuple[float, float]) -> Floats:
        """`lens` as a matrix (4, 4) that follows a plain camera's projection."""
        (a, b, c, d), matrix = self.lens(size), np.eye(4)
        matrix[0], matrix[1, 3] = (a, b * size[1] / size[0], 0, 2 * c * size[1] / size[0]), 2 * d
        return matrix

    @cached_property
    def basis(self) -> Floats:
        """Rows right, up and forward (3, 3)."""
        return read_only(look_basis(np.subtract(self.target, self.eye), self.up))

    @property
    def distance(self) -> float:
        return math.dist(self.eye, self.target)

    def height_at(self, depth: float | Floats) -> float | Floats:
        """How much of the world the picture spans from top to bottom, at a depth along the view."""
        return self.ortho_height or self._unit_height * depth

    @cached_property
    def _unit_height(self) -> float:
        return 2 * math.tan(math.radians(self.fov) / 2)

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
        if not self.is_plain:
            a, b, c, d = self.lens(size)
            upward = upward - d * height * step
            rightward = (rightward - c * height * step - b * upward) / a
        if self.ortho_height is None:
            (rx, ux, fx), (ry, uy, fy), (rz, uz, fz) = self._axes  # A loop would take a twentieth of a pick.
            return self.eye, [
                rightward * rx + (upward * ux + fx),
                rightward * ry + (upward * uy + fy),
                rightward * rz + (upward * uz + fz),
            ]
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
            if not self.is_plain:
                a, b, c, d = self.lens(size)
                across = across @ [[a, 0], [b, 1]] + (c * height, d * height)
        return across * (1, -1) + (width / 2 - 0.5, height / 2 - 0.5), seen[..., 2]

    @cached_property
    def unclipped_depth(self) -> float:
        """Whatever the box, `depth_range` cuts off nothing that lies deeper than this."""
        return self.distance / 500 if self.ortho_height is None else -math.inf

    def depth_range(self, bounds: Floats) -> tuple[float, float]:
        """Near and far depths fitted to a box. `visibility/near_plane.py` fits them to a scene."""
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
        a, b, c, d = self.lens(size)
        lean = self.height_at(1.0) if self.ortho_height is None else 0
        seen = seen @ [[a, 0, 0], [b, 1, 0], [c * lean, d * lean, 1]]
        halves = np.maximum(np.abs(seen[:, 0]) * size[1] / size[0], np.abs(seen[:, 1])) / fill
        halves = np.maximum(halves, diagonal / 20)
        distance = (halves / math.tan(math.radians(self.fov) / 2) - seen[:, 2]).max()
        ortho_height = None if self.ortho_height is None else 2 * halves.max()
        # The box lies in the middle of the picture, which may be off the view's axis.
        target = centre + (ortho_height or lean * distance) * (
            (c - b * d) / a * self.basis[0] + d * self.basis[1]
        )
        return replace(self, eye=target - distance * self.basis[2], target=target, ortho_height=ortho_height)


class CameraMount(NamedTuple):
    """The object that carries one of a file's cameras, at its origin and with y up."""

    path: str
    view: Triple
    """The axis that the camera looks along."""

    def placed(self, camera: Camera, world_from_object: Floats) -> Camera:
        _, up, _, eye = world_from_object[:3].T
        target = eye + camera.distance * unit(world_from_object[:3, :3] @ self.view)
        if tuple(target) == tuple(eye) or not up.any():  # An animation may scale it to nothing.
            return camera
        return replace(camera, eye=eye, target=target, up=tuple(unit(up)))


def checked_size(size: Size) -> Any:
    width, height = as_pair(size, "size")
    if width <= 0 or height <= 0:
        raise ValueError(f"size must be a positive width and height, not {size!r}")
    return width, height


def as_pair(value: Any, name: str) -> tuple[float, float]:
    try:
        first, second = value
        first, second = float(first), float(second)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be two numbers, not {reprlib.repr(value)}") from None
    if not math.isfinite(first + second):
        raise ValueError(f"{name} must be finite, not {value!r}")
    return first, second


def first_view(bounds: Floats, up: ArrayLike, size: Size) -> Camera:
    """A three-quarter view from the front, with `up` upright and the box framed."""
    upright, front = unit(up), front_of(up)
    eye = front + 0.45 * upright + 0.55 * np.cross(upright, front)
    return Camera(eye, (0, 0, 0), upright, fov=35).framing(bounds, size)


def front_of(up: ArrayLike) -> Floats:
    """The side that a model faces: +z when y is up, and -y when z is up."""
    return -look_basis(np.negative(up), up)[1]
