"""The one definition of inside.

A mesh's closed shells are found whatever its welding, its winding and its repeated faces. Each is wound
outward, or inward if it is a cavity. A point is inside if their winding number about it is not zero, so
shells that overlap form their union. Triangles of no closed shell are an open surface, which has no inside.
"""

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Bools, Floats, Ints, read_only
from viewer.geometry.bounds import diagonal_of
from viewer.kernels.bvh.build import BlasSet, build_blases
from viewer.scene.connectivity.adjacency import BOUNDARY, UNUSED, Adjacency, adjacency_of, edge_ends
from viewer.scene.connectivity.caching import per_geometry
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.cavities import cavities_among
from viewer.scene.solids.cracks import crack_fillers
from viewer.scene.solids.integrals import integrals_of
from viewer.scene.solids.shells import closed_shells, copy_senses
from viewer.scene.solids.winding import windings_about

_SINGLE_PRECISION = 2.0**-23


class Solid(Struct, frozen=True, eq=False):
    """Triangles are welded rows (k, 3) of the mesh's vertices, in int32."""

    triangles: Ints
    """Those of the closed shells, with their fronts away from the material."""
    open_triangles: Ints
    """Those of open surfaces, each once."""
    senses: Ints
    """For each triangle of the mesh: 1 if its front faces out, -1 if in, and 0 if it bounds no shell."""
    is_single_shell: bool
    """If not, shells may touch or overlap, and so bury faces."""
    tolerance: float
    """How far apart, in the mesh's coordinates, two faces may be that were meant to coincide."""

    @property
    def closed(self) -> bool:
        return len(self.triangles) > 0 and len(self.open_triangles) == 0


@per_geometry
def solid_of(mesh: Mesh) -> Solid:
    count, bounds = len(mesh.triangles), np.nan_to_num(mesh.bounds)
    rounding = float(np.finfo(mesh.vertices.dtype).eps * np.abs(bounds).max())
    # Most models have passed through single precision, whatever they are stored in now.
    tolerance = 2 * max(rounding, _SINGLE_PRECISION * diagonal_of(bounds))
    adjacency = _without_cracks(mesh, 4 * tolerance)
    shells = closed_shells(mesh.vertices, adjacency, bounds.mean(axis=0), 2 * rounding)

    weights = shells.weights
    rows = np.flatnonzero(weights)
    if np.abs(weights).max(initial=0) > 1:  # Only then, as `repeat` holds the GIL.
        rows = rows.repeat(np.abs(weights[rows]))
    triangles, labels = _flipped(adjacency.triangles.take(rows, 0), weights[rows] < 0), shells.labels[rows]
    is_cavity = cavities_among(shells, mesh.vertices, triangles, labels, 2 * tolerance)
    if is_cavity.any():
        triangles = _flipped(triangles, is_cavity[labels])
        weights = np.where(is_cavity[shells.labels], -weights, weights)

    # A partition within a solid belongs to its shell, and is no open surface.
    rest = np.flatnonzero((weights == 0) & (adjacency.twins[:, 0] != UNUSED))
    rest = rest[(rest < count) & (shells.volumes[shells.labels[rest]] == 0)]
    open_triangles = adjacency.triangles[rest]
    if len(rest) and len(rows):  # A stray triangle with no area opens nothing.
        areas = integrals_of(mesh.vertices, open_triangles, 1, bounds[0], np.arange(len(rest))).area
        open_triangles = open_triangles[areas > 0]
    return Solid(
        read_only(triangles),
        read_only(open_triangles),
        read_only(_senses(adjacency, weights)[:count]),
        np.count_nonzero(shells.volumes) == 1 and not shells.has_junctions,
        tolerance,
    )


@per_geometry
def shell_bvh(mesh: Mesh) -> BlasSet:
    """Over the triangles of `solid_of(mesh)`, which must have some."""
    return build_blases([(mesh.vertices, solid_of(mesh).triangles)])


def is_inside(mesh: Mesh, points: Floats) -> Bools:
    """For points (n, 3) in the mesh's coordinates. One on the surface may count either way."""
    if not len(solid_of(mesh).triangles):
        return np.zeros(len(points), bool)
    return windings_about(shell_bvh(mesh), points) != 0


def _without_cracks(mesh: Mesh, width: float) -> Adjacency:
    """The mesh's adjacency, with further triangles at the end where they close T-junctions."""
    adjacency = adjacency_of(mesh)
    open_edges = edge_ends(adjacency.triangles, np.flatnonzero(adjacency.twins == BOUNDARY))
    fillers = crack_fillers(mesh.vertices, open_edges, width)
    if not len(fillers):
        return adjacency
    return adjacency_of(Mesh(mesh.vertices, np.concatenate([mesh.triangles, fillers]), copy=False))


def _flipped(triangles: Ints, chosen: Bools) -> Ints:
    triangles[chosen] = triangles[chosen, ::-1]
    return triangles


def _senses(adjacency: Adjacency, weights: Ints) -> Ints:
    senses, copies = np.sign(weights), adjacency.copies
    senses[copies] = senses[adjacency.originals[copies]] * copy_senses(adjacency)
    return senses
