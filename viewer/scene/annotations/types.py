"""Landmarks and measurements, and the points on a model that they are tied to."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from viewer.geometry.arrays import Triple
from viewer.scene.shapes.topology import ElementKind

MeasurementKind: TypeAlias = Literal[
    "distance",
    "polyline",
    "path",
    "angle",
    "circle",
    "point_to_plane",
    "face_angle",
    "thickness",
    "size",
    "between",
    "curve",
    "closed_curve",
]
AnchorKind: TypeAlias = ElementKind | Literal["sphere", "cap"]
OperandKind: TypeAlias = Literal["point", "surface", "edge", "centre", "object", "selection"]
CutPlanes: TypeAlias = tuple[tuple[float, float, float, float], ...]

UNKNOWN_POSITION: Triple = (math.inf, math.inf, math.inf)
"""Of a place that was typed as numbers alone, until it meets its object."""


@dataclass(frozen=True)
class Anchor:
    """A point that follows its object. With no object, it stays at `position`."""

    position: Triple
    """Where it was in the world when last resolved."""
    object_id: int | None = None
    kind: AnchorKind = "triangle"
    element: int | None = None
    """The row of the triangle, line or point."""
    weights: tuple[float, ...] = ()
    """One for each corner of the element. On a sphere or a cap, the point in the object's coordinates."""
    detached: bool = False
    """Whether it had an object, and lost it when the model changed."""
    surface_point: Triple | None = None
    """Where `weights` and `offset` led when `position` was recorded, if rounding sets the two apart."""
    offset: Triple | None = None
    """From the surface to an imported point that lies off it, in the object's coordinates."""
    tie: "Tie | None" = field(default=None, compare=False, repr=False)
    """Of a detached anchor: where it lay, so that it attaches again when that surface comes back."""


class Witness(Struct, frozen=True):
    """How a mesh lay when an anchor on it was last seen."""

    matrix: Any
    """The first three rows of its object's transform to the world."""
    box: tuple[Triple, Triple]
    sample: tuple[Triple, ...]
    """A few of its vertices."""


class Tie(Struct, frozen=True):
    """What is remembered of an anchor's place while its model is replaced."""

    anchor: Anchor
    """With no object, as numbers do not last."""
    path: str | None
    topology: str | None
    witness: Witness | None = None
    gap: Triple = (0.0, 0.0, 0.0)
    """The anchor's offset, in the world."""
    may_follow: bool = True
    """If not, the object at `path` may be a namesake of the anchor's own."""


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
class Operand:
    """What one of a measurement's anchors stands for."""

    kind: OperandKind = "point"
    runs: tuple[tuple[int, int], ...] = ()
    """Of a selection: its element rows, each run from its start up to its stop."""
    digest: str = ""
    """Of a selection: a checksum of those elements, which tells when the model has changed."""
    planes: CutPlanes = ()
    """On a cap: the sections then, its own first. Each (a, b, c, d) keeps the steps (x, y, z) from the
    anchor, in the object's coordinates, for which a x + b y + c z <= d."""
    levels_up: int = 0
    """Of an object: 1 stands for the parent of the anchor's object, 2 for its grandparent, and so on."""


@dataclass(frozen=True)
class Measurement:
    kind: MeasurementKind
    anchors: tuple[Anchor, ...]
    name: str = ""
    operands: tuple[Operand, ...] = ()
    """One for each anchor, or none where all are points."""
    semilandmarks: int = 0
    """Of a curve: how many evenly spaced points it is resampled to."""
