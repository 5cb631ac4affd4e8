"""Drawing the cursor to a landmark, a vertex, an edge, a midpoint or a centre that can be seen."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Pixel, Size, Triple, as_triple
from viewer.geometry.componentwise import world_point
from viewer.geometry.transforms import transform_points
from viewer.kernels.fitting.growing import area_moments
from viewer.picking.anchors import anchor_of, hit_of
from viewer.picking.edges.mesh_edges import surface_edges
from viewer.picking.elements.faces import face_triangles
from viewer.picking.elements.polygon_parts import PolygonParts, edge_weights
from viewer.picking.hits.hit import Hit, hit_at
from viewer.picking.hits.vectors import Vector3
from viewer.picking.snapping.annotations import nearest_annotation
from viewer.picking.snapping.candidates import Rule, at_centres, at_midpoints, at_vertices, on_edges
from viewer.picking.snapping.centres import circle_centre, face_centre
from viewer.picking.snapping.search import POINT_REACH, Neighbourhood
from viewer.scene.annotations.anchoring import position_of, with_offset
from viewer.scene.annotations.types import Anchor
from viewer.scene.camera import Camera
from viewer.scene.connectivity.flatness import diagonals, flat_patch
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import ELEMENT_KINDS, ElementKind

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

SnapKind: TypeAlias = Literal["landmark", "vertex", "midpoint", "edge", "centre", "surface"]
ALL_SNAPS: frozenset[SnapKind] = frozenset(("landmark", "vertex", "midpoint", "edge", "centre"))


@dataclass(frozen=True)
class Snap:
    kind: SnapKind
    """Where nothing was near enough, it is "surface" and `hit` is the plain pick."""
    hit: Hit
    """Its `point` may lie off the surface that the other fields describe, as a hole's centre does."""
    edge: tuple[Triple, Triple] | None = None
    """The ends in the world of the edge that was snapped to, or to whose midpoint."""
    given_anchor: Anchor | None = field(default=None, repr=False)

    @property
    def anchor(self) -> Anchor:
        """For a landmark or a measurement at the point."""
        return self.given_anchor or anchor_of(self.hit)


def snap(
    picker: "Picker",
    camera: Camera,
    pixel: Pixel,
    size: Size,
    kinds: Collection[SnapKind] = ALL_SNAPS,
    radius: float = 8.0,
    ignored: Collection[Anchor] = (),
) -> Snap | None:
    """The nearest point within `radius` pixels, of the first of these groups that has one:

    landmarks and measurements' points but the `ignored`; vertices and the centres of circles; midpoints and
    the centres of faces; edges.
    """
    scene, view = picker.scene, (camera, pixel, size, radius)
    anchor = nearest_annotation(picker, *view, ignored) if "landmark" in kinds else None
    if anchor and (on := hit_of(scene, anchor) or picker.closest(anchor.position)):
        return Snap("landmark", _moved(scene, on, position_of(scene, anchor)), given_anchor=anchor)
    under, favoured = picker.pick(camera, pixel, size), None
    if under is not None and under.triangle is not None:
        rows = face_triangles(_mesh_of(scene, under), under.triangle)
        favoured = under.object_id, int(rows[0]), int(rows[-1])
    around, outlines = Neighbourhood(picker, *view), _on_outlines(picker, *view)
    for group, rules in enumerate(_PRIORITIES):
        found = [each for name, _, _ in rules if name in kinds for each in outlines if each[1].kind == name]
        for name, rule, element_kinds in rules:
            for kind in element_kinds if name in kinds else ():
                if sample := around.search(kind, rule, POINT_REACH * (kind == "point"), favoured):
                    found.append((sample.gap, _snap_to(scene, name, sample.hit(around.pick_frustum))))
        if "centre" in kinds and group == 0 and (circle := circle_centre(picker, *view)):
            anchor = with_offset(scene, replace(anchor_of(circle.rim), position=circle.point))
            found.append((circle.gap, Snap("centre", _moved(scene, circle.rim, circle.point), None, anchor)))
        if "centre" in kinds and group == 1 and under and (centre := face_centre(picker, camera, under)):
            gap = math.dist(camera.project(centre.point, size)[0], pixel)
            found += [(gap, Snap("centre", centre))] if gap <= radius else []
        if found:
            return min(found, key=lambda each: each[0])[1]
    return None if under is None else Snap("surface", under)


def prepare_snapping(picker: "Picker") -> None:
    """Compile and build what the first snap would wait for. Safe in a thread."""
    picker.closest((0, 0, 0), max_distance=0.0)
    large = [each for each in picker.scene.shapes if isinstance(each, Mesh) and len(each.triangles) > 10_000]
    for mesh in (*(Mesh(np.eye(3, dtype=each), [(0, 1, 2)]) for each in (np.float32, np.float64)), *large):
        _ = surface_edges(mesh).network.centres
        area_moments(mesh.vertices, mesh.triangles, flat_patch(mesh, 0))


def nearest_vertex(scene: Scene, hit: Hit) -> int:
    """The row of the vertex of the hit's polygon, line or point that lies nearest to the hit."""
    mesh = _mesh_of(scene, hit)
    if hit.element is None or hit.kind in ("sphere", "cap"):
        raise ValueError(f"a {hit.kind} has no vertices")
    elements = hit.element if hit.triangle is None else face_triangles(mesh, hit.triangle)
    rows = mesh.elements(hit.kind)[elements].ravel()
    corners = transform_points(scene.world_from_object[hit.object_id], mesh.vertices[rows])
    return int(rows[np.nanargmin(np.hypot.reduce(corners - hit.point, axis=1))])


def _snap_to(scene: Scene, name: SnapKind, hit: Hit) -> Snap:
    if name == "vertex":
        return Snap(name, _exactly_at_vertex(scene, hit))
    return Snap(name, hit, _edge_of(scene, hit) if name != "centre" else None)


def _on_outlines(
    picker: "Picker", camera: Camera, pixel: Pixel, size: Size, radius: float
) -> list[tuple[float, Snap]]:
    if not picker.scene.sections:
        return []
    from viewer.picking.sections.snapping import outline_snaps

    return [
        (each.gap, Snap(each.kind, each.hit, None if each.kind == "vertex" else each.edge))
        for each in outline_snaps(picker, camera, pixel, size, radius)
    ]


def _moved(scene: Scene, hit: Hit, point: Triple) -> Hit:
    if point == hit.point:
        return hit
    matrix = scene.world_from_object[hit.object_id]
    local = np.linalg.pinv(matrix[:3, :3]) @ (point - matrix[:3, 3])
    return replace(hit, point=Vector3(point), local_point=Vector3(local.tolist()))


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
        rows = np.array([hit.triangle])
        is_polygon = len(face_triangles(mesh, hit.triangle)) > 1
        own = (PolygonParts(mesh, rows).on_outline() if is_polygon else ~diagonals(mesh, rows))[0]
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
    return replace(hit, local_point=Vector3(local), point=Vector3(as_triple(point, "vertex")))


_PRIORITIES: tuple[tuple[tuple[SnapKind, Rule, tuple[ElementKind, ...]], ...], ...] = (
    (("vertex", at_vertices, ELEMENT_KINDS),),
    (("midpoint", at_midpoints, ELEMENT_KINDS[:2]), ("centre", at_centres, ELEMENT_KINDS[:1])),
    (("edge", on_edges, ELEMENT_KINDS[:2]),),
)
