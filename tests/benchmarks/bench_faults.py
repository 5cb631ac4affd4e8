"""The mesh check on a million triangles, from bare arrays. Each peer is asked only for what it can find."""

import numpy as np
import trimesh

import viewer
from tests.benchmarks.harness import OURS, Row, best_seconds


def _damaged_ring(holes):
    ring, random = trimesh.creation.torus(1, 0.4, 1000, 500), np.random.default_rng(0)
    faces = np.array(ring.faces)
    flipped, doubled, lost = random.choice(len(faces), (3, 300), replace=False)
    faces[flipped] = faces[flipped, ::-1]
    return np.array(ring.vertices), np.vstack([np.delete(faces, lost[:holes], axis=0), faces[doubled]])


def _trimesh(vertices, faces):
    """It says whether any face is flipped, and not which."""
    mesh = trimesh.Trimesh(vertices, faces)
    open_edges = trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)
    return open_edges, mesh.unique_faces(), mesh.nondegenerate_faces(), mesh.is_winding_consistent


def _open3d(vertices, faces):
    """Open and non-manifold edges alone, with no welding."""
    import open3d

    mesh = open3d.t.geometry.TriangleMesh(open3d.core.Tensor(vertices), open3d.core.Tensor(faces))
    return mesh.get_non_manifold_edges(allow_boundary_edges=False)


def _vtk(vertices, faces):
    """Open and non-manifold edges, and an even winding, with no welding."""
    import pyvista

    mesh = pyvista.PolyData.from_regular_faces(vertices, faces)
    edges = mesh.extract_feature_edges(feature_edges=False, manifold_edges=False)
    return edges, mesh.compute_normals(point_normals=False, auto_orient_normals=True)


def mesh_check(options):
    for name, holes in (("closed", 0), ("with holes", 300)):
        arrays = _damaged_ring(holes)
        checks = {
            OURS: lambda *given: viewer.check(viewer.Mesh(*given)),
            "VTK": _vtk,
            "Open3D, edges alone": _open3d,
        } | ({"trimesh": _trimesh} if holes else {})
        calls = {who: lambda each=each, arrays=arrays: each(*arrays) for who, each in checks.items()}
        yield Row(f"Mesh check, 1M triangles, {name}", "s", best_seconds(calls, repeats=2))


BENCHMARKS = {"mesh_check": mesh_check}
