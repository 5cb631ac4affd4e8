"""Camera moves. Each takes a camera and gives another."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, Pixel, Size, as_triple, unit
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.transforms import about, rotation, transform_points
from viewer.scene.camera import Camera, front_of

_ZOOM_PER_STEP = 0.85
# How close and how far the wheel goes, in scene diagonals.
_CLOSEST, _FARTHEST = 1e-7, 1e3
_STEEPEST = 89
_LEAST_FREE = 0.2
"""Where the panels leave less of the width or height, framing passes over them."""


def orbited(camera: Camera, pivot: ArrayLike, upright: ArrayLike, yaw: float, pitch: float) -> Camera:
    """Turned like a turntable about `pivot`, which keeps its pixel. Angles are degrees."""
    right, up, _ = camera.basis
    upside_down = up @ upright < -1e-9
    turn = rotation(upright, yaw if upside_down else -yaw) @ rotation(right, -pitch)
    eye, target = transform_points(about(pivot, turn), [camera.eye, camera.target])
    return replace(camera, eye=eye, target=target, up=turn[:3, :3] @ up)


def turned(camera: Camera, upright: Floats, yaw: float, pitch: float) -> Camera:
    """Turned where it stands, to the right and downward, and never past straight up or down."""
    elevation = math.degrees(math.asin(np.clip(camera.basis[2] @ upright, -1, 1)))
    pitch = min(max(pitch, min(elevation - _STEEPEST, 0)), max(elevation + _STEEPEST, 0))
    result = replace(orbited(camera, camera.eye, upright, yaw, pitch), eye=camera.eye)
    is_level = abs(camera.basis[0] @ upright) < 1e-9 and result.basis[1] @ upright > 1e-3
    return replace(result, up=tuple(upright)) if is_level else result


def framed(camera: Camera, box: Floats, size: Size, margins: tuple[float, ...], fill: float) -> Camera:
    """With a box in the middle of what the margins, at the left, top, right and bottom, leave free."""
    left, top, right, bottom = margins
    width, height = size[0] - left - right, size[1] - top - bottom
    if not any(margins) or width < size[0] * _LEAST_FREE or height < size[1] * _LEAST_FREE:
        return camera.framing(box, size, fill)
    # The free rectangle is the picture of a narrower camera, whose axis lies off its middle.
    whole, share = camera.fixed_to(size), height / size[1]
    across, upward = whole.shift
    part = replace(
        whole,
        fov=math.degrees(2 * math.atan(share * math.tan(math.radians(camera.fov) / 2))),
        ortho_height=camera.ortho_height and camera.ortho_height * share,
        shift=(across / share + (right - left) / 2 / height, upward / share + (top - bottom) / 2 / height),
    ).framing(box, (round(width), round(height)), fill)
    ortho_height = part.ortho_height and part.ortho_height / share
    return replace(camera, eye=part.eye, target=part.target, ortho_height=ortho_height)


def carried(camera: Camera, before: Camera, after: Camera) -> Camera:
    """Moved rigidly, as another one has."""
    turn = before.basis.T @ after.basis
    eye, target = after.eye + np.subtract([camera.eye, camera.target], before.eye) @ turn
    return after if camera == before else replace(camera, eye=eye, target=target, up=tuple(camera.up @ turn))


def shifted(camera: Camera, offset: Floats) -> Camera:
    eye, target = np.add([camera.eye, camera.target], offset)
    return replace(camera, eye=eye, target=target)


def panned(camera: Camera, grabbed: ArrayLike, shift: Pixel, size: Size) -> Camera:
    """Moved sideways, so that `grabbed` shifts by so many pixels."""
    right, up, forward = camera.basis
    step = camera.height_at(np.subtract(grabbed, camera.eye) @ forward) / size[1]
    stretch, skew, _, _ = camera.lens(size)
    return shifted(camera, step * (shift[1] * up - (shift[0] + skew * shift[1]) / stretch * right))


def zoomed(camera: Camera, towards: ArrayLike, steps: float, bounds: Floats) -> Camera:
    """Closer by some wheel steps, while `towards` keeps its pixel."""
    forward, point = camera.basis[2], np.asarray(towards, np.float64)
    offset = camera.eye - point
    span = camera.ortho_height or -offset @ forward
    diagonal = diagonal_of(bounds) or camera.distance
    closest = max(_CLOSEST * diagonal, 1e-11 * np.abs(point).max())
    factor = _ZOOM_PER_STEP ** min(max(steps, -20), 20)
    if span <= 0 or (span < closest and factor < 1) or (span > _FARTHEST * diagonal and factor > 1):
        return camera
    if camera.ortho_height is None:
        eye = point + factor * offset
        return replace(camera, eye=eye, target=eye + factor * span * forward)
    shift = (factor - 1) * (offset - (offset @ forward) * forward)
    return replace(shifted(camera, shift), ortho_height=factor * span)


def seen_from(camera: Camera, side: ArrayLike, upright: ArrayLike) -> Camera:
    """Looking at the same target from the direction `side`."""
    height = float(unit(side) @ unit(upright))
    up = upright if abs(height) < 0.999 else -math.copysign(1, height) * front_of(upright)
    eye = camera.target + camera.distance * unit(side)
    return replace(camera, eye=as_triple(eye, "eye"), up=as_triple(up, "up"))


def with_other_projection(camera: Camera) -> Camera:
    """Perspective for orthographic or the reverse, with the target's plane at the same size."""
    if camera.ortho_height is None:
        return replace(camera, ortho_height=float(camera.height_at(camera.distance)))
    perspective = replace(camera, ortho_height=None)
    distance = camera.ortho_height / perspective.height_at(1.0)
    return replace(perspective, eye=camera.target - distance * camera.basis[2])


def bearing(camera: Camera, point: ArrayLike) -> float:
    """Degrees from the view direction to a point: positive to the right, negative to the left."""
    right, _, forward = camera.basis @ np.subtract(point, camera.eye)
    return math.degrees(math.atan2(right, forward))
