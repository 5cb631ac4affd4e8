"""Drawing the cursor to a vertex, an edge, an edge's midpoint or a face's centre that can be seen."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from viewer.geometry.arrays import Floats, Ints, Pixel, Size, Triple
from viewer.geometry.transforms import transform_points
from viewer.kernels.gathering import Batch
from viewer.picking.elements import by_mesh
from viewer.picking.faces import centre_weights, face_triangles, has_polygons, outline_edges
from viewer.picking.hit import Hit, hit_at
from viewer.picking.search import (
    POINT_REACH,
    Proposal,
    Rule,
    all_edges,
    along_edges,
    at_corners,
    edge_weights,
    search,
    sight_around,
)
from viewer.picking.sight import Sight
from viewer.scene.camera import Camera
from viewer.scene.mesh import ELEMENT_KINDS, ElementKind, Mesh
from viewer.scene.scene import Scene

if TYPE_CHECKING:
    from viewer.picking.picker import Picker

SnapKind: TypeAlias = Literal["vertex", "midpoint", "edge", "centre", "surface"]
ALL_SNAPS: frozenset[SnapKind] = frozenset(("vertex", "midpoint", "edge", "centre"))


@dataclass(frozen=True)
class Snap:
    kind: SnapKind
    """"surface" where nothing was near enough, and `hit` is the plain pick."""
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
    sight = sight_around(picker, camera, pixel, size, radius)
    for rules in _PRIORITIES:
        spots = [
            (name, spot)
            for name, rule, element_kinds in rules
            for kind in (element_kinds if name in kinds else ())
            if (spot := search(sight, kind, rule, radius, POINT_REACH * (kind == "point"), favoured))
        ]
        if spots:
            name, spot = min(spots, key=lambda each: each[1].gap)
            hit = spot.hit(sight)
            return Snap(name, hit, _edge_of(scene, hit) if name in ("edge", "midpoint") else None)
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
        # At a corner, two edges hold the spot: take one of the polygon's own.
        mesh, away = _mesh_of(scene, hit), np.roll(hit.barycentric, 1)
        own = not has_polygons(mesh) or outline_edges(mesh, np.array([hit.triangle]))[0]
        first = int(np.where(own, away, np.inf).argmin())
    start, end = (
        hit_at(scene, hit.object_id, hit.kind, hit.element, weights[: len(hit.barycentric)]).point
        for weights in edge_weights(np.array([first, first]), np.array([0.0, 1.0])).tolist()
    )
    return start, end


def _with_polygons(sight: Sight, batch: Batch) -> Iterator[tuple[Mesh, Ints | slice]]:
    groups = by_mesh(sight.picker.scene, batch.objects)
    return ((mesh, at) for mesh, at in groups if has_polygons(mesh))


def _own_edges(sight: Sight, batch: Batch, kind: ElementKind) -> tuple[Ints, Ints]:
    rows, firsts = all_edges(batch, kind)
    if kind != "triangle":
        return rows, firsts
    own = np.ones((len(batch.objects), 3), bool)
    for mesh, at in _with_polygons(sight, batch):
        own[at] = outline_edges(mesh, batch.elements[at])
    return rows[own.ravel()], firsts[own.ravel()]


def _on_edges(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    return along_edges(sight, batch, *_own_edges(sight, batch, kind))


def _at_midpoints(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    rows, firsts = _own_edges(sight, batch, kind)
    return rows, edge_weights(firsts, 0.5)


def _at_centres(sight: Sight, batch: Batch, kind: ElementKind) -> Proposal:
    weights: Floats = np.full((len(batch.objects), 3), 1 / 3)
    for mesh, at in _with_polygons(sight, batch):
        weights[at] = centre_weights(mesh, batch.elements[at])
    # A quad's centre lies on its diagonal, and rounding may put it just outside both halves.
    rows = np.flatnonzero(weights.min(axis=1) > -1e-9)
    weights = np.maximum(weights[rows], 0)
    return rows, weights / weights.sum(axis=1, keepdims=True)


_PRIORITIES: tuple[tuple[tuple[SnapKind, Rule, tuple[ElementKind, ...]], ...], ...] = (
    (("vertex", at_corners, ELEMENT_KINDS),),
    (("midpoint", _at_midpoints, ELEMENT_KINDS[:2]), ("centre", _at_centres, ELEMENT_KINDS[:1])),
    (("edge", _on_edges, ELEMENT_KINDS[:2]),),
)
