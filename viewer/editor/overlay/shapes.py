"""What is drawn over the scene, as plain data in world coordinates."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from viewer.geometry.arrays import Bools, Floats
from viewer.geometry.transforms import look_basis
from viewer.scene.shapes.material import Color

Role: TypeAlias = Literal[
    "hit", "normal", "hover", "landmark", "measure", "section", "faint", "met", "warning"
]
Glyph: TypeAlias = Literal["target", "dot", "ring", "square", "diamond", "triangle", "handle", "none"]


class Stroke(Struct, frozen=True):
    points: ArrayLike
    role: Role | Color
    width: float = 1.5
    closed: bool = False
    filled: bool = False
    arrow: bool = False


class Markers(Struct, frozen=True):
    points: ArrayLike
    """(n, 3)"""
    role: Role | Color
    glyph: Glyph = "dot"
    labels: Sequence[str] = ()
    dimmed: Bools | None = None


class Segments(Struct, frozen=True):
    """Separate lines, of any number."""

    points: ArrayLike
    """(n, 2, 3)"""
    role: Role | Color


OverlayShape: TypeAlias = Stroke | Markers | Segments


def arc(centre: ArrayLike, axis: ArrayLike, radius: float, degrees: float = 360) -> Floats:
    """Points that turn right-handed about `axis`."""
    right, up, _ = look_basis(np.negative(axis), (0, 1, 0))
    angles = np.radians(np.linspace(0, degrees, 49))[:, None]
    return centre + radius * (np.cos(angles) * right + np.sin(angles) * up)
