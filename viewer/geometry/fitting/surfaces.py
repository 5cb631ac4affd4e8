"""The five analytic surfaces that machined parts are made of."""

from typing import Literal, TypeAlias

from msgspec import Struct

from viewer.geometry.arrays import Triple

SurfaceKind: TypeAlias = Literal["plane", "cylinder", "cone", "sphere", "torus"]


class AnalyticSurface(Struct, frozen=True):
    kind: SurfaceKind
    point: Triple
    """On a plane, on a cylinder's axis, a cone's apex, or the centre of a sphere or torus."""
    axis: Triple = (0.0, 0.0, 1.0)
    """A unit vector: a plane's normal, or the axis of revolution. A cone widens along it."""
    radius: float = 0.0
    """Of a cylinder or sphere, or from a torus's axis to the middle of its tube."""
    minor_radius: float = 0.0
    """Of a torus's tube."""
    half_angle: float = 0.0
    """Between a cone's axis and its side, in radians."""
