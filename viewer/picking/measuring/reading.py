"""What a measurement comes to, as the scene stands."""

from msgspec import Struct, field

from viewer.geometry.arrays import Floats, Triple, as_triple
from viewer.picking.features.feature import Feature


class Reading(Struct, frozen=True, eq=False):
    values: dict[str, float | bool] = field(default_factory=dict)
    """Lengths are in the scene's unit, and a key that ends in "degrees" is an angle."""
    strokes: list[Floats] = field(default_factory=list)
    """World polylines to draw, each (n, 3)."""
    label_at: Triple = (0.0, 0.0, 0.0)
    problem: str | None = None
    """Why there are no values."""
    subject: str = ""
    """What was measured, such as "Hole to plane"."""
    note: str | None = None
    feature: Feature | None = None
    """The one whose size this is."""
    marks: list[Triple] | None = None
    """The points to mark, where those are not the anchors' own."""

    @property
    def headline(self) -> str:
        """The key of the main value; empty where there is a problem."""
        return next(iter(self.values), "")


class Unmeasurable(Exception):
    """Its message is the reading's problem."""


def by_axis(prefix: str, vector: Floats | Triple) -> dict[str, float]:
    return {prefix + axis: float(value) + 0.0 for axis, value in zip("xyz", vector, strict=True)}


def middle_of(points: Floats) -> Triple:
    return as_triple(points.mean(axis=0), "point")
