"""A plane that cuts the scene, for drawing and picking alike."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from viewer.geometry.arrays import Triple, as_triple

MAX_SECTIONS = 8
"""OpenGL 3.3 promises this many clip distances."""


@dataclass(frozen=True, init=False)
class Section:
    """Removes the side that `normal` points to. What lies in the plane stays."""

    point: Triple
    normal: Triple
    cap: bool
    """Whether cut solids are closed by a face in the plane, or show their hollow insides."""

    def __init__(self, point: ArrayLike, normal: ArrayLike, cap: bool = True) -> None:
        object.__setattr__(self, "point", as_triple(point, "point"))
        object.__setattr__(self, "normal", as_triple(normal, "normal"))
        object.__setattr__(self, "cap", bool(cap))
        if not any(self.normal):
            raise ValueError("normal must not be zero")
