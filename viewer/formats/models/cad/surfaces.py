"""The exact surface of each face that the mesher lists."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from viewer.formats.models.cad.mesher import FaceList
from viewer.geometry.arrays import Floats, Ints, Triple
from viewer.geometry.fitting.surfaces import AnalyticSurface

# A face's edges may lie off its surface by the file's own tolerance. This share of the part's size is more.
_LARGEST_GAP = 1e-3


class ExactSurfaces:
    """Finds a face's surface by the face's triangles, which every run of the mesher makes alike."""

    def __init__(
        self, lists: Iterable[FaceList], per_unit: float, scales: tuple[float, ...] = (1.0,)
    ) -> None:
        """`per_unit` is the file's unit in the triangles' lengths. One of `scales` takes records to those."""
        self._by_fingerprint: dict[int, AnalyticSurface] = {}
        for faces in lists:
            choices = [dict(_checked(faces, per_unit, scale)) for scale in scales]
            self._by_fingerprint |= max(choices, key=len)

    def of_faces(self, of_triangle: Ints, corners: Floats) -> tuple[AnalyticSurface | None, ...]:
        return tuple(map(self._by_fingerprint.get, _fingerprints(of_triangle, corners)))


def _fingerprints(of_triangle: Ints, corners: Floats) -> list[int]:
    """A hash of each face's triangles that does not depend on their order."""
    bits = corners.astype(np.float64).view(np.uint64)
    hashes = np.zeros(bits.shape[:2], np.uint64)
    for axis in range(3):  # The mixing step of SplitMix64 (Steele, Lea and Flood 2014).
        hashes ^= bits[..., axis]
        hashes = (hashes ^ hashes >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        hashes ^= hashes >> 27
    sums = np.zeros(of_triangle.max(initial=-1) + 1, np.uint64)
    # A corner's place is weighed too, which tells a face from its own reverse.
    np.add.at(sums, of_triangle, (hashes * np.array([1, 3, 5], np.uint64)).sum(axis=1))
    return sums.tolist()


def _checked(faces: FaceList, per_unit: float, scale: float) -> Iterator[tuple[int, AnalyticSurface]]:
    """The surfaces on which their faces' triangles do lie, each turned towards its largest triangle."""
    corners = faces.corners.astype(np.float64) / per_unit
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    by_area = np.argsort(np.einsum("ij,ij->i", normals, normals))
    largest = dict(zip(faces.of_triangle[by_area].tolist(), by_area.tolist(), strict=True))
    tolerance = _LARGEST_GAP * np.ptp(corners, axis=(0, 1)).max() + 1e-6 * np.abs(corners).max()
    fingerprints = _fingerprints(faces.of_triangle, faces.corners)
    for face, triangle in largest.items():
        if (record := faces.records[face]) is None:
            continue
        surface = _surface(record, scale / per_unit)
        offsets = corners[triangle] - surface.point
        heading = {"plane": normals[triangle], "cone": offsets.sum(axis=0)}.get(surface.kind)
        if heading is not None and heading @ surface.axis < 0:
            surface = replace(surface, axis=_triple(surface.axis, -1))
        if np.abs(_gaps(surface, offsets)).max() <= tolerance:
            yield fingerprints[face], surface


def _surface(record: dict[str, Any], scale: float) -> AnalyticSurface:
    return AnalyticSurface(
        record["type"],
        _triple(record.get("origin") or record.get("apex") or record["center"], scale),
        _triple(record.get("normal") or record.get("axis") or (0, 0, 1), 1),
        _scaled(record.get("radius") or record.get("major_radius", 0), scale),
        _scaled(record.get("minor_radius", 0), scale),
        abs(record.get("semi_angle", 0.0)),
    )


def _triple(values: Iterable[float], scale: float) -> Triple:
    x, y, z = (_scaled(value, scale) for value in values)
    return x, y, z


def _scaled(value: float, scale: float) -> float:
    """Without the last digit's error from the trip through metres, so that a radius of 5 is 5."""
    return float(f"{value * scale:.15g}") + 0.0


def _gaps(surface: AnalyticSurface, offsets: Floats) -> Floats:
    """The distances to a surface of points (n, 3) that are given from its `point`."""
    along = offsets @ surface.axis
    across = np.linalg.norm(offsets - np.outer(along, surface.axis), axis=1)
    match surface.kind:
        case "plane":
            return along
        case "cylinder":
            return across - surface.radius
        case "cone":
            return across * math.cos(surface.half_angle) - along * math.sin(surface.half_angle)
        case "sphere":
            return np.hypot(across, along) - surface.radius
        case "torus":  # Where the tube is wider than its circle, a face may lie on the far side's tube.
            near, far = (np.hypot(across + sign * surface.radius, along) for sign in (-1, 1))
            return np.minimum(abs(near - surface.minor_radius), abs(far - surface.minor_radius))
