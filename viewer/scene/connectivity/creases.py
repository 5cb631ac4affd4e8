"""Sharp edges, and the smooth patches between them."""

import math

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Floats, Ints, read_only
from viewer.scene.connectivity.adjacency import BOUNDARY, NON_MANIFOLD, adjacency_of, edge_ends
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

CREASE_DEGREES = 30.0
"""Triangles that turn by more than this meet in a crease."""


def least_cosine(degrees: float) -> float:
    """Of a turn of at most this angle. The margin keeps all sides of a 12-gon on one side of 30 degrees."""
    return math.cos(math.radians(degrees)) - 1e-4 * math.sin(math.radians(degrees)) - 3e-7


class Creases(Struct, frozen=True, eq=False):
    sharp: Ints
    """One half-edge of each crease, and of each non-manifold edge."""
    boundary: Ints
    """The half-edges that no other triangle shares."""
    edge_count: int
    """Of the whole mesh."""
    _triangles: Ints

    def segments(self, half_edges: Ints) -> Ints:
        """The rows (k, 2) in the mesh's vertices of their ends."""
        return edge_ends(self._triangles, half_edges)


@per_geometry
def face_normals(mesh: Mesh) -> Floats:
    """float32 unit normals (m, 3). A triangle with no area has that of the neighbour it lies along."""
    from viewer.kernels.connectivity.dihedral import unit_normals

    adjacency = adjacency_of(mesh)
    return read_only(unit_normals(mesh.vertices, adjacency.triangles, adjacency.twins.ravel()))


@per_geometry
def turn_cosines(mesh: Mesh) -> Floats:
    """For each half-edge, the cosine of the turn to its twin's triangle, or -2 if it has no twin."""
    from viewer.kernels.connectivity.dihedral import edge_cosines

    adjacency = adjacency_of(mesh)
    return read_only(edge_cosines(adjacency.triangles, adjacency.twins.ravel(), face_normals(mesh)))


@per_geometry
def creases_of(mesh: Mesh) -> Creases:
    adjacency = adjacency_of(mesh)
    half_edges = np.flatnonzero(turn_cosines(mesh) < least_cosine(CREASE_DEGREES))
    twins = adjacency.twins.ravel()[half_edges]
    boundary, crowded = half_edges[twins == BOUNDARY], half_edges[twins == NON_MANIFOLD]
    if len(crowded):
        ends = np.sort(edge_ends(adjacency.triangles, crowded)).astype(np.int64)
        crowded = crowded[np.unique(ends[:, 0] << 32 | ends[:, 1], return_index=True)[1]]
    paired = adjacency.twins.size - np.count_nonzero(twins < 0)
    return Creases(
        read_only(np.concatenate([half_edges[twins > half_edges], crowded])),
        read_only(boundary),
        int(paired) // 2 + len(boundary) + len(crowded),
        mesh.triangles,
    )


def smooth_patch(mesh: Mesh, triangle: int, degrees: float = CREASE_DEGREES) -> Ints:
    """The sorted rows of the triangles that one reaches without crossing a sharper edge."""
    from viewer.kernels.connectivity.dihedral import flood_smooth

    adjacency = adjacency_of(mesh)
    if degrees >= 180 and adjacency.pieces[triangle] >= 0:
        return np.flatnonzero(adjacency.pieces == adjacency.pieces[triangle])
    seed = int(adjacency.originals[triangle])
    return adjacency.with_copies(
        flood_smooth(adjacency.twins.ravel(), turn_cosines(mesh), seed, least_cosine(degrees))
    )
