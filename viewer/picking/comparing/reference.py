"""Each point's counterpart on a reference model, and whether it has one."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.cloud_normals import normals_by_cell
from viewer.picking.comparing.models import PlacedModel
from viewer.picking.hits.batch import Hits
from viewer.picking.picker import Picker
from viewer.scene.connectivity.adjacency import BOUNDARY, adjacency_of, edge_ends
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.visibility.splats import is_cloud, splat_radius

_OVERHANG = 0.02
"""A point is past an open border if this share of its distance runs along the surface."""
_ROUNDING = 1e-7
"""Of the reference's size: what float32 coordinates leave of a point that lies on the border."""
_CELL_RADII = 4.0
"""A cell this many splat radii wide holds about 25 points. Wider ones smooth noise, and round edges."""


class Matches(Struct):
    distances: Floats
    """To the surface, or to the one that a cloud samples. inf where nothing is within reach."""
    directions: Floats
    """Unit vectors in which the distance grows."""
    is_covered: Bools
    """Whether the reference lies behind the point, which is neither past a border nor out of reach."""
    hits: Hits
    cloud_sides: Floats
    """+1 or -1 where the match is a point of a cloud; -1 only if the cloud's file gives normals."""


class Reference:
    """The whole model, whatever is hidden or cut away in its scene."""

    def __init__(self, model: PlacedModel) -> None:
        self.scene = Scene()
        self.scene.add_many(model.shapes, [""] * len(model.shapes), model.world_from_object)
        self.picker, self.size = Picker(self.scene), diagonal_of(self.scene.bulk)
        self._borders: dict[Mesh, tuple[Bools, Bools] | None] = {}

    def match(self, points: Floats, reach: float = np.inf) -> Matches:
        return self._matches(points, self.picker.closest_many(points, max_distance=reach))

    def deviation(self, points: Floats, reach: float) -> Floats:
        """Positive outside, and NaN with no reference behind the point."""
        hits = self.picker.closest_many(points, max_distance=reach, signed=True)
        if not self._can_leave_uncovered:
            return np.where(hits.hit, hits.signed_distance, np.nan)
        matches = self._matches(points, hits)
        with np.errstate(invalid="ignore"):
            on_cloud = matches.cloud_sides * matches.distances
        return np.where(
            matches.is_covered, np.where(matches.cloud_sides, on_cloud, hits.signed_distance), np.nan
        )

    @cached_property
    def _can_leave_uncovered(self) -> bool:
        meshes = (shape for shape in self.scene.shapes if isinstance(shape, Mesh))
        return any(is_cloud(mesh) or self._border_of(mesh) is not None for mesh in meshes)

    def _matches(self, points: Floats, hits: Hits) -> Matches:
        offsets, distances = points - hits.point, hits.distance.copy()
        is_off = distances > _ROUNDING * self.size + 1e-10 * np.abs(points[:1]).max(initial=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            directions = offsets / distances[:, None]
        if not is_off.all():
            # So near, rounding decides the offset's direction, but not the side that it lies on.
            normals = np.nan_to_num(self._normals_at(points[~is_off]))
            sides = np.where(np.einsum("ij,ij->i", normals, offsets[~is_off]) < 0, -1, 1)
            directions[~is_off] = normals * sides[:, None]
        matches = Matches(distances, directions, hits.hit.copy(), hits, np.zeros(len(points)))
        if not self._can_leave_uncovered:
            return matches
        for number in np.flatnonzero(np.bincount(hits.object_id + 1)[1:]).tolist():
            mesh = self.scene.shape_of(number)
            if isinstance(mesh, Mesh) and is_cloud(mesh):
                rows = np.flatnonzero((hits.object_id == number) & (hits.element >= 0))
                rows = rows[hits.kind[rows] == "point"] if len(mesh.lines) else rows
                self._settle_on_cloud(matches, number, mesh, rows, offsets[rows])
            elif isinstance(mesh, Mesh) and (border := self._border_of(mesh)):
                rows = np.flatnonzero((hits.object_id == number) & (hits.triangle >= 0))
                rows = rows[_is_on_border(mesh, *border, hits.triangle[rows], hits.barycentric[rows])]
                overhang = np.linalg.norm(np.cross(offsets[rows], self._normals_at(points[rows])), axis=1)
                matches.is_covered[rows] = overhang <= _OVERHANG * distances[rows] + _ROUNDING * self.size
        return matches

    def _normals_at(self, points: Floats) -> Floats:
        """Searching again for these few is quicker than reading the normals of all."""
        return self.picker.closest_many(points).normal

    def _border_of(self, mesh: Mesh) -> tuple[Bools, Bools] | None:
        """Which half-edges and which welded vertices lie on an open edge."""
        if mesh not in self._borders:
            adjacency = adjacency_of(mesh)
            edges, vertices = adjacency.twins == BOUNDARY, np.zeros(len(mesh.vertices), bool)
            vertices[edge_ends(adjacency.triangles, np.flatnonzero(edges))] = True
            self._borders[mesh] = (edges, vertices) if edges.any() else None
        return self._borders[mesh]

    def _settle_on_cloud(
        self, matches: Matches, number: int, mesh: Mesh, rows: Ints, offsets: Floats
    ) -> None:
        """Each point stands for a disc, so that the gaps between points do not count as deviation."""
        linear, vertices = (
            self.scene.world_from_object[number, :3, :3],
            mesh.points[matches.hits.element[rows]],
        )
        matches.cloud_sides[rows] = 1
        if mesh.normals is not None and mesh.normals.indices is None:
            outward = mesh.normals.values[vertices] @ np.linalg.pinv(linear)
            matches.cloud_sides[rows[np.einsum("ij,ij->i", offsets, outward) < 0]] = -1
        if not (radius := splat_radius(mesh)):
            return
        normals = _estimated_normals(mesh).take(vertices, axis=0) @ np.linalg.pinv(linear)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        is_known = np.isfinite(normals[:, 0])
        rows, offsets, normals = rows[is_known], offsets[is_known], normals[is_known]
        radius *= float(np.linalg.norm(linear, axis=0).max())
        heights = np.einsum("ij,ij->i", offsets, normals)
        asides = np.linalg.norm(offsets - heights[:, None] * normals, axis=1)
        matches.distances[rows] = np.hypot(heights, np.maximum(asides - radius, 0))
        matches.directions[rows] = normals * np.where(heights < 0, -1, 1)[:, None]
        matches.is_covered[rows] = asides <= 1.5 * radius + 0.5 * np.abs(heights)


@per_geometry
def _estimated_normals(cloud: Mesh) -> Floats:
    return normals_by_cell(cloud.vertices, _CELL_RADII * splat_radius(cloud))


def _is_on_border(mesh: Mesh, edges: Bools, vertices: Bools, triangles: Ints, weights: Floats) -> Bools:
    adjacency = adjacency_of(mesh)
    # Half-edge k lies opposite corner k + 2.
    on_edge = (edges[triangles] & (np.roll(weights, 1, axis=1) == 0)).any(axis=1)
    return on_edge | (vertices[adjacency.triangles[triangles]] & (weights == 1)).any(axis=1)
