"""The exact surface of each face: the one that the mesher lists, or a spline that is a simple shape."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec import structs

from viewer.formats.models.cad.mesher import FaceList
from viewer.formats.models.cad.recognition import recognized
from viewer.geometry.arrays import Floats, Ints, Triple, unit
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.progress import report

# A face's edges may lie off its surface by the file's own tolerance. These are shares of the part's size,
# for a surface that the mesher lists, and of the face's size, for one that has to be told from others.
_LISTED_GAP, _MATCHED_GAP = 1e-3, 1e-4
_ROUNDING = 4 * float(np.finfo(np.float32).eps)
_LEAST_COSINE = 0.9


class ExactSurfaces:
    """Finds a face's surface by the face's triangles, which every run of the mesher makes alike."""

    def __init__(
        self,
        lists: Iterable[FaceList],
        patches: Iterable[Floats],
        per_unit: float,
        scales: tuple[float, ...] = (1.0,),
    ) -> None:
        """`patches` are grids of points on the file's other surfaces.

        `per_unit` is the file's unit in the triangles' lengths, and one of `scales` takes `lists` to those.
        """
        self._per_unit = per_unit
        self._listed: dict[int, AnalyticSurface] = {}
        for faces in lists:
            choices = [list(_checked(faces, per_unit, scale)) for scale in scales]
            self._listed |= dict(sorted(choices, key=len)[-1])
        self._recognized: list[AnalyticSurface] = []
        boxes = []
        for samples in patches:
            report("Reading surfaces")
            if surface := recognized(samples):
                low, high = samples.min(axis=(0, 1)), samples.max(axis=(0, 1))
                bulge = (high - low).max() / 8  # More than a circle leaves the box of its samples by.
                self._recognized.append(surface)
                boxes.append([*(low - bulge), *(high + bulge)])
        self._boxes = np.reshape(boxes, (-1, 6)).T.copy()

    def of_faces(self, of_triangle: Ints, corners: Floats) -> tuple[AnalyticSurface | None, ...]:
        """For each face of a part, given the face and the corners (m, 3, 3) of each triangle."""
        found = list(map(self._listed.get, _fingerprints(of_triangle, corners)))
        if self._recognized and None in found:
            order = np.argsort(of_triangle, kind="stable")
            stops = np.cumsum(np.bincount(of_triangle))
            for face, rows in enumerate(np.split(order, stops[:-1])):
                if found[face] is None and len(rows):
                    found[face] = self._matched(corners[rows].astype(np.float64) / self._per_unit)
        return tuple(found)

    def _matched(self, corners: Floats) -> AnalyticSurface | None:
        """The recognised surface on which one face's triangles lie best, if they lie on any."""
        points = corners.reshape(-1, 3)
        low, high = points.min(axis=0), points.max(axis=0)
        around = (self._boxes[:3] <= low[:, None]).all(axis=0) & (self._boxes[3:] >= high[:, None]).all(
            axis=0
        )
        largest = corners[_areas(corners).argmax()]
        tolerance = _MATCHED_GAP * (high - low).max() + _ROUNDING * np.abs(points).max()
        probes = largest.mean(axis=0) + np.outer([0, tolerance], unit(_normals(largest)))
        best, least = None, math.inf
        for index in np.flatnonzero(around).tolist():
            surface = _turned_to(largest, self._recognized[index])
            middle, above = _gaps(surface, probes)
            # A disc's vertices all lie on the cylinder that it closes, but it faces another way.
            if abs(above - middle) < _LEAST_COSINE * tolerance:
                continue
            # Two rings of vertices lie on both a cone and a sphere, so a triangle's middle breaks ties.
            worst = np.abs(_gaps(surface, points)).max()
            if worst <= tolerance and (score := worst + abs(middle) / 100) < least:
                best, least = surface, score
        return best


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
    """The listed surfaces on which their faces' largest triangles do lie."""
    corners = faces.corners.astype(np.float64) / per_unit
    by_area = np.argsort(_areas(corners))
    largest = dict(zip(faces.of_triangle[by_area].tolist(), by_area.tolist(), strict=True))
    tolerance = _LISTED_GAP * np.ptp(corners, axis=(0, 1)).max() + _ROUNDING * np.abs(corners).max()
    fingerprints = _fingerprints(faces.of_triangle, faces.corners)
    for face, triangle in largest.items():
        if (record := faces.records[face]) is not None:
            surface = _turned_to(corners[triangle], _surface(record, scale / per_unit))
            if np.abs(_gaps(surface, corners[triangle])).max() <= tolerance:
                yield fingerprints[face], surface


def _normals(corners: Floats) -> Floats:
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])


def _areas(corners: Floats) -> Floats:
    return np.linalg.norm(_normals(corners), axis=1) / 2


def _turned_to(triangle: Floats, surface: AnalyticSurface) -> AnalyticSurface:
    """So that a plane's axis points to the triangle's front, and a cone widens towards the triangle."""
    if surface.kind not in ("plane", "cone"):
        return surface
    heading = _normals(triangle) if surface.kind == "plane" else triangle.mean(axis=0) - surface.point
    x, y, z = surface.axis
    return surface if heading @ surface.axis >= 0 else structs.replace(surface, axis=(0 - x, 0 - y, 0 - z))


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


def _gaps(surface: AnalyticSurface, points: Floats) -> Floats:
    """The signed distances of points (n, 3) to a surface."""
    offsets = points - surface.point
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
            near, far = (
                np.hypot(across + sign * surface.radius, along) - surface.minor_radius for sign in (-1, 1)
            )
            return np.where(abs(near) <= abs(far), near, far)
