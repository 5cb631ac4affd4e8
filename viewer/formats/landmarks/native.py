"""Landmarks as JSON, in the words of the scene file. Nothing is lost."""

from itertools import chain, repeat
from typing import Any, Literal

import msgspec

from viewer.formats.anchors.stored import (
    AnchorWriter,
    StoredLandmark,
    StoredMeasurement,
    StoredPart,
    StoredSurface,
)
from viewer.formats.common.documents import Record, parse, to_bytes
from viewer.formats.landmarks import slicer
from viewer.formats.landmarks.contents import LandmarkContents, ModelFacts, PointValues
from viewer.scene.scene import Scene

_TOP_LEVEL: Any = dict[str, msgspec.Raw] | list[msgspec.Raw]


class _LandmarkWithValues(StoredLandmark):
    data: dict[str, Any] | None = None
    """The model's values at the point. They are not read back."""


class LandmarkFile(Record, kw_only=True):
    version: Literal[1, 2]
    unit: str | None = None
    landmarks: tuple[_LandmarkWithValues, ...]
    measurements: tuple[StoredMeasurement, ...] = ()
    parts: tuple[StoredPart, ...] = ()
    surfaces: tuple[StoredSurface, ...] = ()


class _SceneFile(msgspec.Struct):
    version: Literal[1, 2]
    unit: str | None = None
    landmarks: tuple[StoredLandmark, ...] = ()
    parts: tuple[StoredPart, ...] = ()
    surfaces: tuple[StoredSurface, ...] = ()


def read(data: bytes, model: ModelFacts) -> LandmarkContents:
    keys = parse(data, _TOP_LEVEL)
    if isinstance(keys, list):
        return LandmarkContents(list(parse(data, list[_LandmarkWithValues])))
    if "markups" in keys:  # A second download is called "points.mrk (1).json".
        return slicer.read_markups(data, model)
    if "objects" in keys:
        scene = parse(data, _SceneFile)
        unit = scene.unit if scene.version > 1 else None  # In version 1 it is only a label.
        return LandmarkContents(list(scene.landmarks), unit, parts=scene.parts, surfaces=scene.surfaces)
    file = parse(data, LandmarkFile)
    return LandmarkContents(
        list(file.landmarks),
        file.unit,
        measurements=file.measurements,
        parts=file.parts,
        surfaces=file.surfaces,
    )


def write(scene: Scene, values: PointValues) -> bytes:
    """As version 1 wherever that can hold it all, so that earlier releases read it."""
    writer = AnchorWriter(scene)
    landmarks = tuple(
        _LandmarkWithValues(**msgspec.structs.asdict(entry), data=dict(data) or None)
        for entry, data in zip(writer.landmarks(), chain(values, repeat({})), strict=False)
    )
    measurements, parts, surfaces = writer.measurements(), writer.parts(), writer.surfaces()
    is_new = measurements or parts or surfaces or any(each.data or each.needs_version_2 for each in landmarks)
    file = LandmarkFile(
        version=2 if is_new else 1,
        unit=scene.unit,
        landmarks=landmarks,
        measurements=measurements,
        parts=parts,
        surfaces=surfaces,
    )
    return to_bytes(file)
