"""Landmarks and measurements, and the points on a model that they are tied to."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from viewer.geometry.arrays import Triple
from viewer.scene.shapes.topology import ElementKind

MeasurementKind: TypeAlias = Literal[
    "distance", "polyline", "angle", "circle", "point_to_plane", "face_angle", "thickness"
]


@dataclass(frozen=True)
class Anchor:
    """A point that follows its object. With no object, it stays at `position`."""

    position: Triple
    """Where it was in the world when last resolved."""
    object_id: int | None = None
    kind: ElementKind | Literal["sphere"] = "triangle"
    element: int | None = None
    """The row of the triangle, line or point."""
    weights: tuple[float, ...] = ()
    """One for each corner of the element. On a sphere, the point in the object's coordinates."""
    detached: bool = False
    """Whether it had an object, and lost it when the model changed."""
    surface_point: Triple | None = None
    """Where `weights` led when `position` was recorded, if an imported position lies a little off that."""


@dataclass(frozen=True)
class Landmark:
    name: str
    anchor: Anchor | None
    """None for a name that is not placed yet."""

    def __post_init__(self) -> None:
        if not isinstance(self.anchor, Anchor | None):
            raise TypeError(f"anchor must be an Anchor, as anchor_of gives, not {type(self.anchor).__name__}")
        object.__setattr__(self, "name", str(self.name))  # A number would be saved, and not read back.


@dataclass(frozen=True)
class Measurement:
    kind: MeasurementKind
    anchors: tuple[Anchor, ...]
