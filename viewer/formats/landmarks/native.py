"""Landmarks as JSON, in the words of the scene file. Nothing is lost."""

from typing import Any, Literal

import msgspec

from viewer.formats.anchors.stored import StoredLandmark, stored_landmarks
from viewer.formats.common.documents import Record, parse, to_bytes
from viewer.formats.landmarks import slicer
from viewer.scene.scene import Scene

_TOP_LEVEL: Any = dict[str, msgspec.Raw] | list[msgspec.Raw]


class LandmarkFile(Record, kw_only=True):
    version: Literal[1]
    unit: str | None = None
    landmarks: tuple[StoredLandmark, ...]


class _SceneFile(msgspec.Struct):
    version: Literal[1]
    landmarks: tuple[StoredLandmark, ...] = ()


def read(data: bytes, space: str | None) -> list[StoredLandmark]:
    keys = parse(data, _TOP_LEVEL)
    if isinstance(keys, list):
        return parse(data, list[StoredLandmark])
    if "markups" in keys:  # A second download is called "points.mrk (1).json".
        return slicer.read_markups(data, space)
    return list((parse(data, _SceneFile) if "objects" in keys else parse(data, LandmarkFile)).landmarks)


def write(scene: Scene) -> bytes:
    return to_bytes(LandmarkFile(version=1, unit=scene.unit, landmarks=stored_landmarks(scene)))
