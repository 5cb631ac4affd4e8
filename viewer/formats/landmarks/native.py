"""Landmarks as JSON, in the words of the scene file. Nothing is lost."""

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
from viewer.formats.landmarks.contents import Contents, ModelFacts
from viewer.scene.scene import Scene

_TOP_LEVEL: Any = dict[str, msgspec.Raw] | list[msgspec.Raw]


class LandmarkFile(Record, kw_only=True):
    version: Literal[1]
    unit: str | None = None
    landmarks: tuple[StoredLandmark, ...]
    measurements: tuple[StoredMeasurement, ...] = ()


class _SceneFile(msgspec.Struct):
    version: Literal[1, 2]
    landmarks: tuple[StoredLandmark, ...] = ()


def read(data: bytes, model: ModelFacts) -> Contents:
    keys = parse(data, _TOP_LEVEL)
    if isinstance(keys, list):
        return Contents(parse(data, list[StoredLandmark]))
    if "markups" in keys:  # A second download is called "points.mrk (1).json".
        return slicer.read_markups(data, model)
    if "objects" in keys:
        return Contents(list(parse(data, _SceneFile).landmarks))
    file = parse(data, LandmarkFile)
    return Contents(list(file.landmarks), file.unit, measurements=file.measurements)


def write(scene: Scene) -> bytes:
    landmarks, measurements = stored_landmarks(scene), stored_measurements(scene)
    return to_bytes(LandmarkFile(version=1, unit=scene.unit, landmarks=landmarks, measurements=measurements))
