"""Landmarks as JSON, in the words of the scene file. Nothing is lost."""

from itertools import zip_longest
from typing import Any, Literal

import msgspec

from viewer.formats.anchors.stored import (
    StoredLandmark,
    StoredMeasurement,
    stored_landmarks,
    stored_measurements,
)
from viewer.formats.common.documents import Record, parse, to_bytes
from viewer.formats.landmarks import slicer
from viewer.formats.landmarks.contents import Contents, ModelFacts, PointValues
from viewer.scene.scene import Scene

_TOP_LEVEL: Any = dict[str, msgspec.Raw] | list[msgspec.Raw]


class _LandmarkWithValues(StoredLandmark):
    data: dict[str, Any] | None = None
    """The model's values at the point. They are not read back."""


class LandmarkFile(Record, kw_only=True):
    version: Literal[1]
    unit: str | None = None
    landmarks: tuple[_LandmarkWithValues, ...]
    measurements: tuple[StoredMeasurement, ...] = ()


class _SceneFile(msgspec.Struct):
    version: Literal[1, 2]
    landmarks: tuple[StoredLandmark, ...] = ()


def read(data: bytes, model: ModelFacts) -> Contents:
    keys = parse(data, _TOP_LEVEL)
    if isinstance(keys, list):
        return Contents(list(parse(data, list[_LandmarkWithValues])))
    if "markups" in keys:  # A second download is called "points.mrk (1).json".
        return slicer.read_markups(data, model)
    if "objects" in keys:
        return Contents(list(parse(data, _SceneFile).landmarks))
    file = parse(data, LandmarkFile)
    return Contents(list(file.landmarks), file.unit, measurements=file.measurements)


def write(scene: Scene, values: PointValues) -> bytes:
    landmarks = tuple(
        _LandmarkWithValues(**msgspec.structs.asdict(entry), data=dict(data) or None)
        for entry, data in zip_longest(stored_landmarks(scene), values, fillvalue={})
    )
    measurements = stored_measurements(scene)
    return to_bytes(LandmarkFile(version=1, unit=scene.unit, landmarks=landmarks, measurements=measurements))
