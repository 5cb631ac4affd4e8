"""Which scan is compared with which reference. The deviation is derived from these, and never stored."""

import math
from dataclasses import dataclass
from typing import TypeVar
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.slots import Shape

DEVIATION = "deviation"
"""The name of the field."""

AnyShape = TypeVar("AnyShape", bound=Shape | None)

_SOURCES = WeakKeyDictionary[Mesh, Mesh]()


@dataclass(frozen=True)
class ComparedPair:
    scan: int
    reference: int
    """Objects' numbers. Each stands for its descendants too."""
    tolerance: float | None = None
    reach: float | None = None
    """A point farther than this from the reference has no deviation."""

    def __post_init__(self) -> None:
        for name in ("tolerance", "reach"):
            if (length := getattr(self, name)) is not None and not 0 < length < math.inf:
                raise ValueError(f"{name} must be a positive length, not {length!r}")


def with_deviation(mesh: Mesh, deviation: ArrayLike) -> Mesh:
    source = underived(mesh)
    _SOURCES[derived := source.with_data(vertex_data={DEVIATION: deviation})] = source
    return derived


def underived(shape: AnyShape) -> AnyShape:
    """The shape without its deviation."""
    return _SOURCES.get(shape, shape) if isinstance(shape, Mesh) else shape  # type: ignore[return-value]
