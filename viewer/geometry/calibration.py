"""A camera's pose and lens from other programs' matrices, by RQ decomposition (Hartley and Zisserman, 6.2.4).

The picture's coordinates run right and up from its middle, and count in its height.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Size, unit

_MIRRORED = "these matrices give a mirrored or an empty picture"
_NEGLIGIBLE = 1e-14
_FAR_FROM_ORIGIN, _MAP_DISTANCE = 1e4, 100.0


def from_opencv(k: ArrayLike, camera_from_world: ArrayLike, size: Size) -> dict[str, Any]:
    """The arguments of a Camera, with a `forward` in place of its target."""
    intrinsics = _matrix(k, "k", (3, 3))
    pose = _matrix(camera_from_world, "camera_from_world", (4, 4), (3, 4))
    if intrinsics[2, :2].any() or not intrinsics[2, 2] > 0:
        raise ValueError("k must end with the row (0, 0, 1); is it transposed?")
    if len(pose) == 4 and not np.allclose(pose[3], (0, 0, 0, 1), rtol=0, atol=1e-6):
        raise ValueError("camera_from_world must end with the row (0, 0, 0, 1); is it transposed?")
    width, height = size
    picture_from_pixel = np.array([[1, 0, (1 - width) / 2], [0, -1, (height - 1) / 2], [0, 0, height]])
    return _perspective(picture_from_pixel @ intrinsics @ pose[:3, :3], _eye_of(pose))


def from_opengl(view: ArrayLike, projection: ArrayLike) -> dict[str, Any]:
    """As `from_opencv`, for a picture with square pixels. Its `aspect` is among the arguments."""
    view, projection = _for_columns(_matrix(view, "view", (4, 4)), _matrix(projection, "projection", (4, 4)))
    if not (projection[0, 0] and projection[1, 1]):
        raise ValueError(_MIRRORED)
    aspect = abs(projection[1, 1] / projection[0, 0])
    x, y, depth, w = np.diag([aspect / 2, 1 / 2, 1, 1]) @ projection
    turn, eye = view[:3, :3], _eye_of(view)
    if not w[3]:
        return _perspective(np.array([x, y, w])[:, :3] @ turn, eye) | {"aspect": aspect}
    across, upward = x[:3] @ turn / w[3], y[:3] @ turn / w[3]
    forward = unit(np.cross(upward, across))
    if not forward @ (depth[:3] @ turn) > 0:
        raise ValueError(_MIRRORED)
    lens, scale = _lens(across, upward, forward, (x[3] / w[3], y[3] / w[3]))
    return lens | {"eye": eye, "ortho_height": 1 / scale, "aspect": aspect}


def likely_distance(eye: Floats) -> float:
    """To what is looked at, which matrices do not say. Models lie near the origin, unless on a map."""
    from_origin = math.hypot(*eye)
    return max(from_origin, 1.0) if from_origin < _FAR_FROM_ORIGIN else _MAP_DISTANCE


def _perspective(rows: Floats, eye: Floats) -> dict[str, Any]:
    """`rows` take an offset from the eye to the picture's homogeneous coordinates."""
    across, upward, forward = rows / np.linalg.norm(rows[2])
    lens, focal = _lens(across, upward, forward, (across @ forward, upward @ forward))
    return lens | {"eye": eye, "fov": math.degrees(2 * math.atan(0.5 / focal))}


def _lens(
    across: Floats, upward: Floats, forward: Floats, shift: tuple[float, float]
) -> tuple[dict[str, Any], float]:
    """By Gram-Schmidt. Also returns the picture's heights in one unit upward."""
    up = upward - (upward @ forward) * forward
    scale = float(np.linalg.norm(up))
    if not (scale > 0 and across @ np.cross(forward, up) > 0):
        raise ValueError(_MIRRORED)
    up /= scale
    terms = np.array([*shift, across @ up / scale, across @ np.cross(forward, up) / scale - 1])
    x, y, skew, stretch = np.where(np.abs(terms) < _NEGLIGIBLE, 0.0, terms).tolist()
    return {"forward": forward, "up": up, "shift": (x, y), "skew": skew, "pixel_aspect": 1 + stretch}, scale


def _eye_of(pose: Floats) -> Floats:
    try:
        return np.linalg.solve(pose[:3, :3], -pose[:3, 3]) + 0.0
    except np.linalg.LinAlgError:
        raise ValueError(_MIRRORED) from None


def _for_columns(view: Floats, projection: Floats) -> tuple[Floats, Floats]:
    """pyrr writes matrices for row vectors. A matrix's zeros show that, or else the other one's."""
    views = [is_turned for is_turned in (False, True) if _is_view(view.T if is_turned else view)]
    projections = [
        is_turned for is_turned in (False, True) if _is_projection(projection.T if is_turned else projection)
    ]
    if not (views and projections):
        raise ValueError(
            f"{'projection' if views else 'view'} is no such matrix of OpenGL; are the two swapped?"
        )
    if shared := [each for each in views if each in projections]:
        views = projections = shared
    return view.T if views[0] else view, projection.T if projections[0] else projection


def _is_view(matrix: Floats) -> bool:
    return bool(np.allclose(matrix[3], (0, 0, 0, 1), rtol=0, atol=1e-6))


def _is_projection(matrix: Floats) -> bool:
    if matrix[3, :2].any() or matrix[2, :2].any():
        return False
    if matrix[3, 3]:
        return not matrix[3, 2]
    # Where the depth term could pass for w, the usual w of -z decides.
    is_w = abs(matrix[3, 2]) == 1 or abs(matrix[2, 3]) != 1
    return bool(matrix[3, 2] and is_w and not matrix[:2, 3].any())


def _matrix(given: ArrayLike, name: str, *shapes: tuple[int, int]) -> Floats:
    matrix = np.array(given, np.float64)
    if matrix.shape not in shapes or not np.isfinite(matrix).all():
        raise ValueError(f"{name} must be finite numbers of shape {shapes[0]}, not of shape {matrix.shape}")
    return matrix
