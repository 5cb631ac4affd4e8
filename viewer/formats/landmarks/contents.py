"""What a landmark file holds, whatever its format."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct, field

from viewer.formats.anchors.stored import StoredLandmark, StoredMeasurement, StoredPart, StoredSurface


class ModelFacts(NamedTuple):
    """What a reader may need to know of the model that the landmarks are for."""

    space: str | None = None
    """LPS or RAS, if the model states it."""
    file_name: str | None = None


class LandmarkContents(Struct):
    landmarks: list[StoredLandmark]
    unit: str | None = None
    """Of the positions, if the file states it."""
    usual_unit: str | None = None
    """What the file's program takes points and models to be in, where they do not say."""
    measurements: tuple[StoredMeasurement, ...] = ()
    parts: tuple[StoredPart, ...] = ()
    surfaces: tuple[StoredSurface, ...] = ()
    """With `parts`, the evidence by which anchors find a model that has changed."""
    gaps: dict[int, float] = field(default_factory=dict)
    """By row: how far a position lay off the triangle that is named with it."""
    notices: list[str] = field(default_factory=list)


Reader: TypeAlias = Callable[[bytes, ModelFacts], LandmarkContents]
PointValues: TypeAlias = Sequence[Mapping[str, Any]]
"""The model's values at each landmark, as `Hit.data` gives them. Empty where they are not wanted."""
