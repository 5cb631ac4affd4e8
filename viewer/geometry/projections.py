"""OpenGL's projection matrices, from pyrr, whose row vectors are turned into columns."""

import warnings

import numpy as np

from viewer.geometry.arrays import Floats

with warnings.catch_warnings(action="ignore"):  # Compiling pyrr warns about its docstrings.
    from pyrr import matrix44


def perspective(fov: float, aspect: float, near: float, far: float) -> Floats:
    return matrix44.create_perspective_projection(fov, aspect, near, far, np.float64).T


def orthographic(height: float, aspect: float, depth: float) -> Floats:
    """It is centred on the eye, in depth too."""
    right, top = height * aspect / 2, height / 2
    return matrix44.create_orthogonal_projection(
        -right, right, -top, top, -depth / 2, depth / 2, np.float64
    ).T
