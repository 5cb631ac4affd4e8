import numpy as np
import open3d
import pytest
import pyvista
import trimesh

from viewer import Mesh

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
HALVES = [[0, 1, 2], [0, 2, 3]]


def test_a_trimesh_with_face_colours():
    mesh = Mesh.of(trimesh.Trimesh(SQUARE, HALVES, face_colors=[[255, 0, 0, 255], [0, 0, 255, 255]]))
    assert mesh.triangles.tolist() == HALVES
    assert mesh.colors.values[mesh.colors.indices[1]].tolist() == [[0, 0, 255, 255]] * 3


def test_trimesh_makes_up_no_colours():
    assert Mesh.of(trimesh.creation.box()).colors is None
    assert Mesh.of(trimesh.PointCloud(SQUARE)).points.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("as_tensors", [False, True])
def test_an_open3d_mesh_or_cloud(as_tensors):
    points = open3d.utility.Vector3dVector(SQUARE)
    surface = open3d.geometry.TriangleMesh(points, open3d.utility.Vector3iVector(HALVES))
    cloud = open3d.geometry.PointCloud(points)
    if as_tensors:
        surface = open3d.t.geometry.TriangleMesh.from_legacy(surface)
        cloud = open3d.t.geometry.PointCloud.from_legacy(cloud)
    mesh = Mesh.of(surface)
    assert mesh.triangles.tolist() == HALVES and mesh.colors is None and np.array_equal(mesh.vertices, SQUARE)
    assert Mesh.of(cloud).points.tolist() == [0, 1, 2, 3]


def test_a_pyvista_mesh_keeps_its_cell_numbers():
    other = pyvista.PolyData(
        SQUARE, verts=[2, 0, 1, 1, 3], lines=[3, 0, 1, 2], faces=[4, 0, 1, 2, 3, 3, 1, 2, 3]
    )
    mesh = Mesh.of(other)
    for kind in ("point", "line", "triangle"):
        for rows, cell in zip(mesh.elements(kind).tolist(), mesh.labels(kind).faces.tolist(), strict=True):
            assert set(rows) <= set(other.get_cell(cell).point_ids)
    assert mesh.triangle_labels.faces.tolist() == [3, 3, 4]


@pytest.mark.parametrize(
    "other", ["cube.obj", trimesh.load_path(SQUARE), pyvista.ImageData(dimensions=(2, 2, 2))]
)
def test_anything_else_is_refused(other):
    with pytest.raises(TypeError):
        Mesh.of(other)
