"""The faults of one mesh, by its rows. They are found in its own coordinates, so instances share them."""

from weakref import WeakKeyDictionary

import numpy as np
from msgspec import Struct

from viewer.geometry.arrays import Ints, read_only
from viewer.kernels.connectivity.areas import triangle_areas
from viewer.scene.connectivity.adjacency import UNUSED, adjacency_of, paired
from viewer.scene.faults.duplicates import duplicate_rows
from viewer.scene.faults.edges import faulty_edges
from viewer.scene.faults.faces import FaceRuns
from viewer.scene.faults.orientation import flipped_rows
from viewer.scene.faults.uvs import uv_faults
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.solids.solid import solid_of


class MeshFaults(Struct, frozen=True, eq=False):
    rows: dict[str, Ints]
    """For each kind, all triangles of the faces that have it, in order."""
    half_edges: dict[str, Ints]
    """For the kinds that are faults of edges."""


_known = WeakKeyDictionary[Mesh, MeshFaults]()


def faults_of(mesh: Mesh) -> MeshFaults:
    """The mesh must have triangles."""
    if mesh not in _known:
        _known[mesh] = _find(mesh)
    return _known[mesh]


def _find(mesh: Mesh) -> MeshFaults:
    """Each fault is reported as what it is, and not by its side effects.

    Duplicates are set aside first, so that they crowd no edge and hide no open one.
    """
    adjacency, faces = adjacency_of(mesh), FaceRuns(mesh)
    triangles, twins = adjacency.triangles, adjacency.twins
    areas = triangle_areas(mesh.vertices, triangles, solid_of(mesh).tolerance)
    degenerate = faces.all(areas == 0) | faces.any(np.isnan(areas))
    areas[degenerate] = 0
    duplicate, single = duplicate_rows(adjacency, faces, areas) & ~degenerate, mesh
    if not faces.are_triangles:
        # The adjacency sets aside copies of triangles, which need not be those of polygons.
        used = (adjacency.radial[:, 0] != UNUSED) & ~duplicate
        if not np.array_equal(used, twins[:, 0] != UNUSED):
            twins = paired(triangles, used, len(mesh.vertices))[1].reshape(-1, 3)
            single = Mesh(mesh.vertices, triangles * used[:, None], copy=False)
    areas[duplicate] = 0

    edges = dict(
        zip(("open", "non_manifold"), faulty_edges(triangles, twins, faces, degenerate), strict=True)
    )
    flipped = faces.any(flipped_rows(single, triangles, twins, areas) & (areas > 0))
    flags = {"flipped": flipped, "duplicate": duplicate, "degenerate": degenerate}
    flags["flipped_uv"], flags["collapsed_uv"] = uv_faults(mesh, faces, areas, flipped)
    for kind, half_edges in edges.items():
        touched = np.zeros(len(triangles), bool)
        touched[half_edges // 3] = True
        flags[kind] = faces.any(touched)
    return MeshFaults({kind: read_only(np.flatnonzero(each)) for kind, each in flags.items()}, edges)
