"""A mesh's triangles, or a cloud's points, as a graph on which regions grow."""

import math
from typing import NamedTuple

import numpy as np

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.bounds import diagonal_of
from viewer.geometry.fitting.least_squares import Fitter, as_numbers, evenly
from viewer.geometry.fitting.surfaces import AnalyticSurface
from viewer.kernels.clouds.neighbours import PointIndex
from viewer.kernels.connectivity.flat_edges import breadth_first
from viewer.kernels.connectivity.half_edges import label_pieces
from viewer.kernels.connectivity.welding import weld
from viewer.kernels.fitting import growing
from viewer.picking.features.profiles import SMOOTH_DEGREES
from viewer.scene.connectivity.adjacency import adjacency_of, edge_ends
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.connectivity.creases import face_normals, least_cosine, turn_cosines
from viewer.scene.connectivity.flatness import coplanar_neighbours, tolerance_of
from viewer.scene.shapes.mesh import Mesh

_MOST_FACET_NEIGHBOURS = 8
_MOST_NODES, _NEAREST = 1_000_000, 12
"""Of a cloud's graph. A larger cloud is thinned for it."""


class FittedRegion(NamedTuple):
    rows: Ints
    """Of a graph's triangles or nodes."""
    surface: AnalyticSurface | None
    """None for freeform."""
    rms: float = 0.0


class TriangleGraph:
    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.vertices, self.adjacency = mesh, mesh.vertices, adjacency_of(mesh)
        self.triangles, self.normals = self.adjacency.triangles, face_normals(mesh)
        self.neighbours, self.smooth, self._loose = _triangle_tables(mesh)
        self.in_flat_face, self._curved_neighbours = _flat_faces(mesh)
        self.coplanar, self.tolerance = coplanar_neighbours(mesh), tolerance_of(mesh)
        self.cosines, self.size = turn_cosines(mesh).reshape(-1, 3), diagonal_of(mesh.bounds)

    def nearby(self, seed: int, count: int) -> Ints:
        """Triangles with about `count` corners between them, on one side of any crease if there is room."""
        rows = breadth_first(self.smooth, seed, 3 * count // 2)
        return rows if len(rows) >= count else breadth_first(self.neighbours, seed, 3 * count // 2)

    def corners(self, rows: Ints) -> Ints:
        return growing.corners_of(self.triangles, rows, len(self.vertices))

    def points(self, rows: Ints, most: int) -> Floats:
        """The distinct corners of some triangles, or at most so many of them."""
        return self.places(evenly(self.corners(evenly(rows, 2 * most)), most))

    def places(self, vertices: Ints) -> Floats:
        return self.vertices.take(vertices, axis=0).astype(np.float64)

    def fitter(self, rows: Ints, most: int, points: Floats | None = None) -> Fitter:
        """For the corners of triangles whose normals can be trusted."""
        some = evenly(rows, most)
        tangents = self.places(self.triangles[some]).sum(axis=1) / 3, self.normals[some].astype(np.float64)
        return Fitter(self.points(rows, most) if points is None else points, tangents)

    def area(self, rows: Ints) -> float:
        """Estimated from a sample, if they are many."""
        some = evenly(rows, 4000)
        return growing.area_moments(self.vertices, self.triangles, some)[0] * len(rows) / len(some)

    def border(self, rows: Ints) -> Ints:
        """The half-edges around some triangles."""
        return growing.border_of(self.neighbours, rows)

    def has_inner_vertices(self, rows: Ints) -> bool:
        """Whether any corner lies off the border. A strip has a side on its border for each triangle."""
        return len(self.border(rows)) < len(rows)

    def pairs(self, rows: Ints) -> Floats:
        """Neighbouring points (k, 2, 3)."""
        return self.ends((3 * rows[:, None] + np.arange(3)).ravel())

    def ends(self, half_edges: Ints) -> Floats:
        return self.places(edge_ends(self.triangles, half_edges))

    def grow(
        self,
        surface: AnalyticSurface,
        seeds: Ints,
        band: float,
        degrees: float,
        limit: int | None = None,
        slack: float = 0.0,
        over_flats: bool = False,
    ) -> tuple[Ints, float]:
        """See `grow_triangles`. A curved surface stops at flat faces, unless told to go over them."""
        return growing.grow_triangles(
            self.vertices,
            self.triangles,
            self.neighbours if over_flats or surface.kind == "plane" else self._curved_neighbours,
            self.normals,
            self._loose,
            as_numbers(surface),
            seeds,
            float(band),
            float(slack),
            math.cos(math.radians(degrees)),
            limit or len(self.triangles),
        )


class PointGraph:
    """Each node is joined to its nearest neighbours. Regions are lists of nodes."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.tolerance, self.size = mesh, tolerance_of(mesh), diagonal_of(mesh.bounds)
        self.rows, self._index, self.neighbours = _point_tables(mesh)
        """`rows` holds each node's row in the mesh's points."""
        self.places = self._index.points

    def nodes_at(self, places: Floats) -> Ints:
        return self._index.nearest(places, 1)[..., 0]

    def nodes_around(self, places: Floats, count: int) -> Ints:
        """For each place, the nearest first."""
        return self._index.nearest(places, count)

    def nearby(self, seed: int, count: int) -> Ints:
        return self.nodes_around(self.places[seed], count)

    def points(self, nodes: Ints, most: int) -> Floats:
        return self.places.take(evenly(nodes, most), axis=0)

    def pairs(self, nodes: Ints) -> Floats:
        """Neighbouring points (k, 2, 3). The nearest are passed over, as they tend to have like noise."""
        return self.places[np.column_stack([nodes.repeat(3), self.neighbours[nodes, -3:].ravel()])]

    def grow(
        self, surface: AnalyticSurface, seeds: Ints, band: float, degrees: float, limit: int | None = None
    ) -> tuple[Ints, float]:
        """As for triangles, but there are no normals to compare, and no nearest miss is known."""
        numbers, limit = as_numbers(surface), limit or len(self.rows)
        return growing.grow_points(self.places, self.neighbours, numbers, seeds, float(band), limit), 0.0


@per_geometry
def _triangle_tables(mesh: Mesh) -> tuple[Ints, Ints, Bools]:
    """All neighbours; those across no crease; and the vertices that need not lie on a curved surface.

    A cut through a tessellated part makes vertices on its facets, as does subdividing it. Those lie on a
    crease, or on no edge at which the surface bends.
    """
    adjacency = adjacency_of(mesh)
    neighbours = adjacency.twins // 3
    is_smooth = (turn_cosines(mesh) >= least_cosine(SMOOTH_DEGREES)).reshape(-1, 3)
    loose = np.ones(len(mesh.vertices), bool)
    loose[adjacency.triangles[is_smooth & (coplanar_neighbours(mesh) < 0)]] = False
    loose[edge_ends(adjacency.triangles, np.flatnonzero(~is_smooth))] = True
    return read_only(neighbours), read_only(np.where(is_smooth, neighbours, -1)), loose


@per_geometry
def is_scan(mesh: Mesh) -> bool:
    """Whether it is dense and has next to no diagonals, which a tessellated part is full of."""
    return len(mesh.triangles) > 20_000 and bool((evenly(coplanar_neighbours(mesh), 5000) >= 0).mean() < 0.05)


@per_geometry
def _flat_faces(mesh: Mesh) -> tuple[Bools, Ints]:
    """The triangles of flat patches that blend into too many others to be facets; the neighbours but those.

    The top of a rounded boss is one, though all of its corners lie on the torus around it.
    """
    twins, coplanar, (neighbours, smooth, _) = (
        adjacency_of(mesh).twins,
        coplanar_neighbours(mesh),
        _triangle_tables(mesh),
    )
    own = np.arange(twins.size, dtype=np.int32)
    labels = label_pieces(read_only(np.where(coplanar.ravel() >= 0, twins.ravel(), own)))
    sizes = np.bincount(labels)
    rows = np.flatnonzero(sizes[labels] >= _MOST_FACET_NEIGHBOURS - 1)
    places, sides = np.nonzero((smooth[rows] >= 0) & (coplanar[rows] < 0))
    pairs = np.unique(labels[rows[places]].astype(np.int64) << 32 | labels[smooth[rows[places], sides]])
    is_face = np.bincount(pairs >> 32, minlength=len(sizes)) > _MOST_FACET_NEIGHBOURS
    # On a very fine mesh, a curved surface is coplanar from each triangle to the next.
    normals, typical = face_normals(mesh)[rows], np.zeros((len(sizes), 3), np.float32)
    typical[labels[rows]] = normals
    turned = np.abs(np.einsum("ij,ij->i", normals, typical[labels[rows]])) < least_cosine(0.1)
    is_face &= np.bincount(labels[rows[turned]], minlength=len(sizes)) <= sizes // 10
    chosen = is_face[labels]
    return chosen, read_only(np.where(chosen[neighbours], -1, neighbours)) if chosen.any() else neighbours


@per_geometry
def _point_tables(mesh: Mesh) -> tuple[Ints, PointIndex, Ints]:
    rows = np.arange(len(mesh.points))
    if len(rows) > _MOST_NODES:
        rows = np.sort(evenly(rows, _MOST_NODES))
    places = read_only(mesh.vertices.take(mesh.points[rows], axis=0).astype(np.float64))
    distinct = weld(places) == np.arange(len(rows))
    index = PointIndex(read_only(places.compress(distinct, axis=0)))
    return rows[distinct], index, read_only(index.nearest(index.points, _NEAREST))
