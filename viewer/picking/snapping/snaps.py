"""Drawing the cursor to a vertex, an edge, an edge's midpoint or a face's centre that can be seen."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Pixel, Size, Triple, as_triple
from viewer.geometry.componentwise import world_point
from viewer.geometry.transforms import transform_points
from viewer.picking.elements.faces import face_triangles, has_polygons
from viewer.picking.elements.polygon_parts import PolygonParts, edge_weights
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.snapping.candidates import Rule, at_centres, at_midpoints, at_vertices, on_edges
from viewer.picking.snapping.search import POINT_REACH, Neighbourhood
from viewer.scene.camera import Camera
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

SnapKind: TypeAlias = Literal["vertex", "midpoint", "edge", "centre", "surface"]
ALL_SNAPS: frozenset[SnapKind] = frozenset(("vertex", "midpoint", "edge", "centre"))


@dataclass(frozen=True)
class Snap:
    kind: SnapKind
    """Where nothing was near enough, it is "surface" and `hit` is the plain pick."""
    hit: Hit
    edge: tuple[Triple, Triple] | None = None
    """The ends in the world of the edge that was snapped to, or to whose midpoint."""


def snap(
    picker: "Picker",
    camera: Camera,
    pixel: Pixel,
    size: Size,
    kinds: Collection[SnapKind] = ALL_SNAPS,
    radius: float = 8.0,
) -> Snap | None:
    """Within `radius` pixels: the nearest vertex, else the nearest midpoint or centre, else an edge."""
    under, scene = picker.pick(camera, pixel, size), picker.scene
    favoured = None
    if under is not None and under.triangle is not None:
        rows = face_triangles(_mesh_of(scene, under), under.triangle)
        favoured = under.object_id, int(rows[0]), int(rows[-1])
    around = Neighbourhood(picker, camera, pixel, size, radius)
    for rules in _PRIORITIES:
        samples = [
            (name, sample)
            for name, rule, element_kinds in rules
            for kind in (element_kinds if name in kinds else ())
            if (sample := around.search(kind, rule, POINT_REACH * (kind == "point"), favoured))
        ]
        if samples:
            name, sample = min(samples, key=lambda each: each[1].gap)
            hit = sample.hit(around.pick_frustum)
            if name == "vertex":
                return Snap(name, _exactly_at_vertex(scene, hit))
            return Snap(name, hit, _edge_of(scene, hit) if name != "centre" else None)
    return None if under is None else Snap("surface", under)


def nearest_vertex(scene: Scene, hit: Hit) -> int:
    """The row of the vertex of the hit's polygon, line or point that lies nearest to the hit."""
    mesh = _mesh_of(scene, hit)
    assert hit.kind != "sphere"
    elements = hit.element if hit.triangle is None else face_triangles(mesh, hit.triangle)
    rows = mesh.elements(hit.kind)[elements].ravel()
    corners = transform_points(scene.world_from_object[hit.object_id], mesh.vertices[rows])
    return int(rows[np.nanargmin(np.hypot.reduce(corners - hit.point, axis=1))])


def _mesh_of(scene: Scene, hit: Hit) -> Mesh:
    mesh = scene[hit.object_id].shape
    if not isinstance(mesh, Mesh):
        raise ValueError("a sphere has no vertices")
    return mesh


def _edge_of(scene: Scene, hit: Hit) -> tuple[Triple, Triple]:
    assert hit.barycentric is not None
    first = 0
    if hit.triangle is not None:
        # At a corner, two edges hold the sample: take one of the polygon's own.
        mesh, away = _mesh_of(scene, hit), np.roll(hit.barycentric, 1)
        own = not has_polygons(mesh) or PolygonParts(mesh, np.array([hit.triangle])).on_outline()[0]
        first = int(np.where(own, away, np.inf).argmin())
    start, end = (
        hit_at(scene, hit.object_id, hit.kind, hit.element, weights[: len(hit.barycentric)]).point
        for weights in edge_weights(np.array([first, first]), np.array([0.0, 1.0])).tolist()
    )
    return start, end


def _exactly_at_vertex(scene: Scene, hit: Hit) -> Hit:
    """A polygon's straight corner is found as a sample along an edge, which rounds."""
    if hit.barycentric is None or max(hit.barycentric) == 1:
        return hit
    local = as_triple(_mesh_of(scene, hit).vertices[nearest_vertex(scene, hit)], "vertex")
    point = world_point(scene.world_from_object[hit.object_id].tolist(), local)
    return replace(hit, local_point=local, point=as_triple(point, "vertex"))


_PRIORITIES: tuple[tuple[tuple[SnapKind, Rule, tuple[ElementKind, ...]], ...], ...] = (
    (("vertex", at_vertices, ELEMENT_KINDS),),
    (("midpoint", at_midpoints, ELEMENT_KINDS[:2]), ("centre", at_centres, ELEMENT_KINDS[:1])),
    (("edge", on_edges, ELEMENT_KINDS[:2]),),
)
