"""A sphere that is hit by its formula, not through triangles."""

import math
from dataclasses import dataclass

import numpy as np

from viewer.geometry.arrays import Floats


@dataclass(frozen=True)
class Sphere:
    radius: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.radius < math.inf:
            raise ValueError(f"radius must be positive and finite, not {self.radius}")

    @property
    def bounds(self) -> Floats:
        return np.outer([-1.0, 1.0], [self.radius] * 3)
