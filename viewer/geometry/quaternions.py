"""Transforms from quaternions, which are (x, y, z, w)."""

import numpy as np

from viewer.geometry.arrays import Floats

_ROUNDING = 1e-6


def _rotation_from_products() -> Floats:
    """A rotation is linear in the 16 products of two of its quaternion's components."""
    x, y, z, w = np.eye(4)
    xx, yy, zz, ww = (np.outer(each, each) for each in (x, y, z, w))
    xy, xz, yz, xw, yw, zw = (
        2 * np.outer(*pair) for pair in ((x, y), (x, z), (y, z), (x, w), (y, w), (z, w))
    )
    rotation = [
        [ww + xx - yy - zz, xy - zw, xz + yw],
        [xy + zw, ww - xx + yy - zz, yz - xw],
        [xz - yw, yz + xw, ww - xx - yy + zz],
    ]
    return np.reshape(rotation, (9, 16)).T


_ROTATION_FROM_PRODUCTS = _rotation_from_products()


def rotations_of(quaternions: Floats) -> Floats:
    """Right-handed rotations (n, 3, 3) for quaternions (n, 4) of any length. Zero is no turn."""
    turns = np.array(quaternions, np.float64)
    turns[~turns[:, :3].any(axis=1), 3] = 1
    turns /= np.abs(turns).max(axis=1, keepdims=True, initial=0)
    products = (turns[:, :, None] * turns[:, None, :]).reshape(-1, 16)
    squares = np.einsum("ij,ij->i", turns, turns)
    return (products @ _ROTATION_FROM_PRODUCTS / squares[:, None]).reshape(-1, 3, 3)


def compose(translations: Floats, quaternions: Floats, scales: Floats) -> Floats:
    """Transforms (n, 4, 4) that scale, then rotate, then move.

    Engines take a quaternion's length to be 1 without checking, so one that is off by more than rounding
    distorts its object. It does so here too, and a hit lies where the engine draws the surface.
    """
    rotations = rotations_of(quaternions)
    squares = np.square(quaternions, dtype=np.float64).sum(axis=1)
    off = np.abs(squares - 1) > _ROUNDING
    rotations[off] = np.eye(3) + squares[off, None, None] * (rotations[off] - np.eye(3))
    transforms = np.zeros((len(translations), 4, 4))
    transforms[:, :3, :3] = rotations * scales[:, None, :]
    transforms[:, :3, 3] = translations
    transforms[:, 3, 3] = 1
    return transforms


def normalized(quaternions: Floats) -> Floats:
    """(n, 4) at length 1. Zero stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", quaternions, quaternions))[:, None]
    return quaternions / np.where(lengths > 0, lengths, 1)


def slerp(starts: Floats, ends: Floats, t: Floats) -> Floats:
    """Spherical linear interpolation (Shoemake 1985) of unit quaternions (n, 4), the short way round."""
    cosines = np.einsum("ij,ij->i", starts, ends)[:, None]
    half_turns = np.arccos(np.minimum(np.abs(cosines), 1)) / np.pi
    # sin(t a) / sin(a), written with sinc so that it holds at a = 0 too.
    shares = np.hstack([1 - t, t])
    shares *= np.sinc(shares * half_turns) / np.sinc(half_turns)
    return shares[:, :1] * starts + np.copysign(shares[:, 1:], cosines) * ends
