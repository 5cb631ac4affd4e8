"""4x4 transforms for column vectors: the translation is the last column."""

import math

import numpy as np
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Floats, as_vectors, read_only, unit

IDENTITY: Floats = read_only(np.eye(4))


def as_transforms(value: ArrayLike, name: str = "transform") -> Floats:
    """Finite affine matrices (..., 4, 4), or a ValueError that names the argument."""
    try:
        matrices = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a 4x4 matrix of numbers") from None
    if matrices.shape[-2:] != (4, 4):
        raise ValueError(f"{name} must be a 4x4 matrix, not of shape {matrices.shape}")
    if matrices.ndim == 2:  # One sound matrix, as in a drag, is passed sooner without numpy.
        numbers = matrices.ravel().tolist()
        if numbers[12:] == [0, 0, 0, 1] and math.isfinite(sum(numbers)):
            return matrices
    if not np.isfinite(matrices).all():
        raise ValueError(f"{name} must be finite")
    # An inverted matrix carries rounding in its last row, so the test is not for equality.
    if matrices.size and np.abs(matrices[..., 3, :] - IDENTITY[3]).max() > 1e-6:
        raise ValueError(f"{name} must end in the row 0 0 0 1, with its translation in the last column")
    return matrices


def translation(offset: ArrayLike) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def scaling(factors: ArrayLike) -> Floats:
    return np.diag([*np.broadcast_to(np.asarray(factors, np.float64), 3), 1.0])


def rotation(axis: ArrayLike, degrees: ArrayLike) -> Floats:
    """Right-handed turns (..., 4, 4) about axes (..., 3) through the origin, by Rodrigues' formula."""
    k, angles = unit(as_vectors(axis, "axis", finite=True)), np.asarray(degrees, np.float64)[..., None, None]
    if not k.any(axis=-1).all():
        raise ValueError("axis must not be zero")
    if not np.isfinite(angles).all():
        raise ValueError("degrees must be finite")
    # Quarter turns are exact, so that a part stood on its side keeps round coordinates.
    radians = np.radians(np.fmod(angles, 360))
    cos, sin = (
        np.where(angles % 90 == 0, np.rint(each), each) for each in (np.cos(radians), np.sin(radians))
    )
    cross = np.cross(np.eye(3), k[..., None, :])
    linear = cos * np.eye(3) + sin * cross + (1 - cos) * k[..., :, None] * k[..., None, :]
    matrices = np.tile(IDENTITY, (*linear.shape[:-2], 1, 1))
    matrices[..., :3, :3] = linear + 0.0
    return matrices


def about(pivot: ArrayLike, transform: Floats) -> Floats:
    """`transform`, applied as if `pivot` were the origin."""
    return translation(pivot) @ transform @ translation(np.negative(pivot))


def carried_over(edited: Floats, old: Floats, new: Floats) -> Floats:
    """`new`, with the change that took `old` to `edited`: `edited @ inv(old) @ new`, for (n, 4, 4).

    It is exactly `new` where nothing was changed, and stays finite where `old` is scaled to nothing.
    """
    carried = np.array(new, np.float64)
    if len(rows := np.flatnonzero((edited != old).any(axis=(1, 2)))):
        edited, old, new = edited[rows, :3], old[rows, :3], new[rows, :3]
        change = (edited - old)[:, :, :3] @ np.linalg.pinv(old[:, :, :3])
        carried[rows, :3, :3] += change @ new[:, :, :3]
        steps = new[:, :, 3:] - old[:, :, 3:]
        carried[rows, :3, 3:] = edited[:, :, 3:] + steps + change @ steps
    return carried


def transform_points(transform: Floats, points: ArrayLike) -> Floats:
    """Points (..., 3) through one transform."""
    return np.asarray(points, np.float64) @ transform[:3, :3].T + transform[:3, 3]


def transform_normals(transform: Floats, normals: ArrayLike) -> Floats:
    """Unit normals (..., 3) through one transform. A mirror keeps them on the front side."""
    columns = transform[:3, :3].T
    cofactors = np.cross(columns[[1, 2, 0]], columns[[2, 0, 1]])
    mirrored = columns[0] @ cofactors[0] < 0
    return unit(np.asarray(normals, np.float64) @ (-cofactors if mirrored else cofactors)) + 0.0


def look_basis(view: ArrayLike, up: ArrayLike) -> Floats:
    """Rows right, up and forward of a camera that looks along `view`."""
    forward = unit(view)
    right = np.cross(forward, unit(up))
    if np.linalg.norm(right) < 1e-12:
        # Looking along `up`: x points right, as on a map, unless x is the view itself.
        right = IDENTITY[0, :3] if abs(forward[0]) < 0.9 else IDENTITY[1, :3]
    right = unit(right - (right @ forward) * forward)
    return np.array([right, np.cross(right, forward), forward]) + 0.0
