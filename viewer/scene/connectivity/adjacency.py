"""Which triangles share an edge, whatever the file's welding, winding or order."""

from functools import cached_property

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.bounds import diagonal_of
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh

BOUNDARY, NON_MANIFOLD, UNUSED = -1, -2, -3
"""In place of a twin: the edge has no other triangle, or several, or this one is collapsed or a copy."""

_SEAM_OF_SIZE, _SEAM_OF_EDGE = 1e-6, 1e-3
"""Open edges are joined across a gap below both these shares: of the mesh's size, and of their own length."""
_ROUNDING = 1e-12
"""Of the size. Such a gap is always closed, like the pinhole that sin(pi) leaves at a sphere's pole."""
_SWEEP_DIRECTION = np.array([0.4472135955, 0.5477225575, 0.7071067812])
"""A unit vector that no face of a model is likely to be square to."""


class Adjacency(Struct, frozen=True, eq=False, dict=True, weakref=True):
    """Half-edge 3t + k runs from corner k of triangle t to its next corner. All arrays are int32.

    A triangle is collapsed if two of its corners lie in one place, or if one is not finite.
    """

    welded: Ints
    """For each vertex, the lowest row that lies in the same place."""
    triangles: Ints
    """The welded corners (m, 3)."""
    radial: Ints
    """The next half-edge around the same edge (m, 3): itself on an open edge, and UNUSED if collapsed."""
    originals: Ints
    """For each triangle, the first with the same corners, in either winding."""
    twins: Ints
    """The other half-edge of the same edge (m, 3), with copies left out, or a negative code."""
    copies: Ints
    """The triangles that are not their own originals."""

    @cached_property
    def pieces(self) -> Ints:
        """For each triangle, the number of the piece that shared edges join it to; -1 if collapsed."""
        from viewer.kernels.connectivity.half_edges import label_pieces

        return read_only(label_pieces(self.radial.ravel()))

    def with_copies(self, rows: Ints) -> Ints:
        """These original triangles and all copies of them, sorted."""
        chosen = np.zeros(len(self.originals), bool)
        chosen[rows] = True
        chosen[self.copies] = chosen[self.originals[self.copies]]
        return np.flatnonzero(chosen).astype(np.int32)


def edge_ends(triangles: Ints, half_edges: Ints) -> Ints:
    """The vertices (k, 2) at which half-edges start and end."""
    following = half_edges + np.where(half_edges % 3 == 2, -2, 1)
    return triangles.ravel()[np.stack([half_edges, following], axis=-1)]


@per_geometry
def adjacency_of(mesh: Mesh) -> Adjacency:
    from viewer.kernels.connectivity.half_edges import possible_copies
    from viewer.kernels.connectivity.welding import weld, welded_triangles

    welded = weld(mesh.vertices)
    triangles, used = welded_triangles(mesh.triangles, welded)
    radial, twins = paired(triangles, used, len(welded))
    seam = edge_ends(triangles, np.flatnonzero(twins == BOUNDARY))
    if len(seam) and _close_seams(mesh.vertices, diagonal_of(mesh.bounds), seam, welded):
        triangles, used = welded_triangles(mesh.triangles, welded)
        radial, twins = paired(triangles, used, len(welded))

    originals = np.arange(len(triangles), dtype=np.int32)
    copies = suspects = np.flatnonzero(possible_copies(twins)).astype(np.int32)
    if len(suspects):
        # Equal rows of sorted corners are found as equal rows of coordinates are.
        originals[suspects] = suspects[weld(read_only(np.sort(triangles[suspects]).astype(np.float64)))]
        copies = suspects[originals[suspects] != suspects]
    if len(copies):
        used[copies] = False
        twins = paired(triangles, used, len(welded))[1]

    not_finite = np.flatnonzero(welded < 0)
    welded[not_finite] = not_finite
    arrays = welded, triangles, radial.reshape(-1, 3), originals, twins.reshape(-1, 3), copies
    return Adjacency(*map(read_only, arrays))


def paired(triangles: Ints, used: Bools, vertex_count: int) -> tuple[Ints, Ints]:
    """The radial cycles and the twins of the half-edges of the `used` triangles."""
    from viewer.kernels.connectivity.half_edges import radial_cycles, twins_of

    radial = radial_cycles(read_only(triangles), used, vertex_count)
    return radial, twins_of(radial)


def _close_seams(vertices: Floats, size: float, open_edges: Ints, welded: Ints) -> bool:
    """Weld the ends of open edges that only rounding keeps apart, and say whether there were any."""
    from viewer.kernels.connectivity.welding import weld_nearby

    spans = vertices[open_edges[:, 1]].astype(np.float64) - vertices[open_edges[:, 0]]
    lengths = np.sqrt(np.einsum("ij,ij->i", spans, spans))
    shortest = np.full(len(vertices), np.inf)
    np.minimum.at(shortest, open_edges.ravel(), lengths.repeat(2))
    rows = np.flatnonzero(shortest < np.inf)
    points = vertices[rows].astype(np.float64)
    keys = (points - points[0]) @ _SWEEP_DIRECTION
    order = np.argsort(keys)
    rows, points = rows[order], points[order]
    clusters = weld_nearby(
        points, keys[order], np.clip(_SEAM_OF_EDGE * shortest[rows], _ROUNDING * size, _SEAM_OF_SIZE * size)
    )
    if np.array_equal(clusters, np.arange(len(rows))):
        return False
    lowest = rows.copy()
    np.minimum.at(lowest, clusters, rows)
    renumbered = np.append(np.arange(len(vertices), dtype=np.int32), -1)  # Row -1 stays -1.
    renumbered[rows] = lowest[clusters]
    welded[:] = renumbered[welded]
    return True
