"""The kinds of change that a scene's journal records."""

from dataclasses import dataclass
from typing import ClassVar

from viewer.geometry.arrays import Ints


@dataclass(slots=True, eq=False)
class Event:
    affects_surfaces: ClassVar[bool] = True
    """Whether a picture or a hit can differ afterwards."""


@dataclass(slots=True, eq=False)
class ObjectEvent(Event):
    objects: Ints
    """Their numbers, with the descendants that the change reaches."""


class ShapeEvent(ObjectEvent):
    """These objects hold another shape than before, or none."""


class Added(ShapeEvent):
    pass


class Removed(ShapeEvent):
    pass


class Reshaped(ShapeEvent):
    pass


class Moved(ObjectEvent):
    pass


class Reparented(ObjectEvent):
    pass


class Renamed(ObjectEvent):
    pass


class Recolored(ObjectEvent):
    pass


class VisibilityChanged(ObjectEvent):
    pass


class PickableChanged(ObjectEvent):
    pass


class ElementsHidden(ObjectEvent):
    """Other faces, lines or points of these objects are hidden than before."""


class ColoringChanged(Event):
    pass


class ComparisonChanged(Event):
    pass


class SectionsChanged(Event):
    pass


class CullingChanged(Event):
    pass


class PointSizeChanged(Event):
    pass


class UpChanged(Event):
    pass


class Reloaded(Event):
    """Everything may differ, the objects' numbers too."""


class UnitChanged(Event):
    pass


class Posed(Event):
    """After the moves and new shapes of another pose."""

    affects_surfaces = False


class CameraChanged(Event):
    """The view that the scene opens with."""

    affects_surfaces = False


class LandmarksChanged(Event):
    affects_surfaces = False


class MeasurementsChanged(Event):
    affects_surfaces = False


class SelectionChanged(Event):
    affects_surfaces = False
