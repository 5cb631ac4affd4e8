"""The thing that the cursor points at: a corner, a circle's centre, an edge or a face."""

import math
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Pixel, Size
from viewer.picking.anchors import anchor_of, seen_hit
from viewer.picking.features.feature import Feature
from viewer.picking.features.finding import edge_at, feature_at
from viewer.picking.hits.hit import Hit
from viewer.picking.snapping.candidates import on_creases
from viewer.picking.snapping.centres import circle_centre
from viewer.picking.snapping.search import Neighbourhood
from viewer.picking.snapping.snaps import snap
from viewer.scene.annotations.types import Anchor, Operand, OperandKind
from viewer.scene.camera import Camera

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

_EDGE_SHARE = 0.6
"""Of the radius for points. Edges take less, so that a narrow face between two can still be reached."""


class Target(Struct, frozen=True, eq=False):
    feature: Feature
    hit: Hit
    """A point of it."""
    operand_kind: OperandKind

    @property
    def operand(self) -> tuple[Anchor, Operand]:
        return anchor_of(self.hit), Operand(self.operand_kind)


def target_at(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float = 8.0, centres: bool = True
) -> Target | None:
    """Within `radius` pixels: a corner, else the centre of a circle, else an edge, else the face there."""
    scene, under = picker.scene, picker.pick(camera, pixel, size)
    on_edge = under if under and under.kind == "line" else _on_edge(picker, camera, pixel, size, radius)
    edge = on_edge and edge_at(scene, on_edge)
    if on_edge and edge and not _is_made(picker, edge, on_edge, under):
        edge = None
    if edge and (corner := _corner(picker, camera, pixel, size, radius, edge)):
        return corner
    circle = circle_centre(picker, camera, pixel, size, radius) if centres else None
    if circle and (rim := edge_at(scene, circle.rim)):
        return Target(rim, circle.rim, "centre")
    if on_edge and edge and math.dist(camera.project(on_edge.point, size)[0], pixel) <= _EDGE_SHARE * radius:
        return Target(edge, on_edge, "edge")
    if under is None:
        return None
    return Target(feature_at(scene, under), under, "edge" if under.kind == "line" else "surface")


def _on_edge(picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float) -> Hit | None:
    """The nearest visible point of a crease, or of a cap's outline."""
    around, scene = Neighbourhood(picker, camera, pixel, size, radius), picker.scene
    crease = around.search("triangle", on_creases)
    if any(section.cap for section in scene.sections):
        from viewer.picking.features.sites import site_on_cap
        from viewer.picking.sections.snapping import outline_snaps

        for kind, gap, hit, _ in outline_snaps(picker, camera, pixel, size, radius):
            is_nearest = kind == "edge" and not (crease and crease.gap < gap)
            if is_nearest and site_on_cap(scene, hit.object_id, hit.point):
                return seen_hit(scene, camera, hit.object_id, "cap", None, hit.local_point)
    return crease.hit(around.pick_frustum) if crease else None


def _is_made(picker: "Picker", edge: Feature, on_edge: Hit, under: Hit | None) -> bool:
    """Whether an edge is one of a part, and not a chance crease of a rough or coarse surface."""
    if on_edge.kind != "triangle" or edge.radius or (edge.kind == "line" and not edge.exact):
        return True
    return any(
        hit and hit.kind == "triangle" and feature_at(picker.scene, hit).exact for hit in (under, on_edge)
    )


def _corner(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float, edge: Feature
) -> Target | None:
    if edge.path is None or np.array_equal(edge.path[0], edge.path[-1]):
        return None
    pixels = camera.project(edge.path[[0, -1]], size)[0]
    gaps = np.hypot(*(pixels - pixel).T)
    if not gaps.min() <= radius:
        return None
    found = snap(picker, camera, tuple(pixels[gaps.argmin()]), size, {"vertex"}, 0.5)
    if found is None or found.kind != "vertex":
        return None
    corner = Feature(kind="corner", object_id=found.hit.object_id, point=found.hit.point, exact=True)
    return Target(corner, found.hit, "point")
