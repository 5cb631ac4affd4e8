"""The edges, centres and straight corners of the file's polygons, as samples on their triangles.

Edge k of a triangle runs from its corner k to the next.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints
from viewer.geometry.runs import ranges
from viewer.picking.elements.faces import polygon_rows, polygon_sizes, polygons_of
from viewer.picking.elements.selections import by_mesh
from viewer.scene.scene import Scene
from viewer.scene.shapes.mesh import Mesh

_NEXT, _AFTER_NEXT = [1, 2, 0], [2, 0, 1]
_ON_LINE = 1e-9


class EdgeStretches(NamedTuple):
    """Edges of a polygon that are only a stretch of a triangle's edge."""

    places: Ints
    """Among the triangles that were asked about."""
    edges: Ints
    shares: Floats
    """(n, 2): where along the triangle's edge each starts and ends."""
    vertices: Ints
    """The row of the vertex that each starts at."""


class PolygonParts:
    """Of the polygons that some `triangles` of a mesh belong to."""

    def __init__(self, mesh: Mesh, triangles: Ints) -> None:
        rows, self._owners = polygon_rows(mesh, np.unique(polygons_of(mesh, triangles)))
        self._asked, self._vertices = np.searchsorted(rows, triangles), mesh.triangles[rows]
        self._corners = mesh.vertices[self._vertices].astype(np.float64)
        self._spans = self._corners[:, _NEXT] - self._corners
        self._normals = _cross(self._spans[:, 2], self._spans[:, 0])
        self._flat: Bools = np.count_nonzero(self._normals, axis=1) == 0

    def on_outline(self) -> Bools:
        """Which edges (n, 3) are no diagonals."""
        return ~self._runs_back(~self._flat)[self._asked]

    def whole_edges(self) -> Bools:
        """Which edges (n, 3) are each one edge of the polygon."""
        return ~self._runs_back(slice(None))[self._asked]

    def stretches(self) -> EdgeStretches:
        """A fan bridges a straight corner with a triangle that has no area, and so is never met."""
        if not self._flat.any():
            return _NO_STRETCHES
        places, edges = np.nonzero(self.on_outline() & ~self.whole_edges())
        flats, sides = np.nonzero(self._flat[:, None] & ~self._runs_back(slice(None)))
        # Pair each bridging edge with each edge of its polygon that lies on a flat triangle.
        owners = self._owners[self._asked[places]]
        starts, ends = (np.searchsorted(self._owners[flats], owners + step) for step in (0, 1))
        places, edges = np.repeat(places, ends - starts), np.repeat(edges, ends - starts)
        flats, sides = flats[paired := ranges(starts, ends - starts)], sides[paired]
        hosts = self._asked[places], edges
        span = self._spans[hosts][:, None]
        offsets = (
            self._corners[flats[:, None], np.add.outer(sides, [0, 1]) % 3] - self._corners[hosts][:, None]
        )
        shares = (offsets * span).sum(axis=2) / (span * span).sum(axis=2)
        misses = np.abs(offsets - shares.clip(0, 1)[..., None] * span).max(axis=(1, 2), initial=0)
        kept = misses <= _ON_LINE * np.abs(span).max(axis=(1, 2), initial=0)
        return EdgeStretches(
            places[kept], edges[kept], shares[kept].clip(0, 1), self._vertices[flats, sides][kept]
        )

    def centres(self) -> Floats:
        """The weights (n, 3) of the polygon's centre of area. Outside a triangle, one is negative."""
        owners, asked = self._owners, self._asked
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        corners = self._corners - self._corners[starts[owners], :1]
        areas = np.hypot.reduce(self._normals, axis=1, keepdims=True)
        sums = np.add.reduceat(np.hstack([areas * corners.mean(axis=1), areas, self._normals]), starts)
        sums = sums[owners[asked]]
        with np.errstate(divide="ignore", invalid="ignore"):
            spokes = corners[asked] - (sums[:, :3] / sums[:, 3:4])[:, None]
            # Seen along the polygon's mean normal, so that a warped quad has a centre too.
            weights = np.einsum("nki,ni->nk", _cross(spokes[:, _NEXT], spokes[:, _AFTER_NEXT]), sums[:, 4:])
            return weights / weights.sum(axis=1, keepdims=True)

    def _runs_back(self, among: Bools | slice) -> Bools:
        """Which edges also run the other way in one of some triangles of the same polygon."""
        starts = np.unique(self._owners[:, None] << 32 | self._vertices, return_inverse=True)[1].reshape(
            -1, 3
        )
        ends = starts[:, _NEXT]
        back, edges = np.sort((ends << 32 | starts)[among].ravel()), starts << 32 | ends
        return np.searchsorted(back, edges) < np.searchsorted(back, edges, side="right")


_NO_STRETCHES = EdgeStretches(
    np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, 2)), np.empty(0, np.int64)
)


def parts_by_mesh(
    scene: Scene, objects: Ints, triangles: Ints, least_size: int = 2
) -> Iterator[tuple[Ints, PolygonParts]]:
    """For each mesh, the places of those `triangles` whose polygon has at least so many, and their parts."""
    places = np.flatnonzero(polygon_sizes(scene, objects, triangles) >= least_size)
    for mesh, at in by_mesh(scene, objects[places]):
        yield places[at], PolygonParts(mesh, triangles[places[at]])


def edge_weights(edges: Ints, shares: Floats | float) -> Floats:
    """The weights (n, 3) of samples along edges."""
    weights, samples = np.zeros((len(edges), 3)), np.arange(len(edges))
    weights[samples, edges], weights[samples, (edges + 1) % 3] = 1 - shares, shares
    return weights


def _cross(a: Floats, b: Floats) -> Floats:
    # np.cross takes several times longer on the few rows under a cursor.
    return a[..., _NEXT] * b[..., _AFTER_NEXT] - a[..., _AFTER_NEXT] * b[..., _NEXT]
