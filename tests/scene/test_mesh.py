import pickle
from types import SimpleNamespace

import numpy as np
import pytest

from viewer.scene.mesh import Attribute, Labels, Mesh

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
HALVES = [[0, 1, 2], [0, 2, 3]]


def arrays_of(value):
    if isinstance(value, Mesh | Attribute | Labels):
        return [array for field in vars(value).values() for array in arrays_of(field)]
    return [value] if isinstance(value, np.ndarray) else []


@pytest.mark.parametrize(
    "convert",
    [
        list,
        np.asfortranarray,
        *(lambda rows, kind=kind: np.array(rows, kind) for kind in ("u1", ">i4", "f2", "O")),
    ],
)
def test_any_array_like(convert):
    mesh = Mesh(convert(SQUARE), convert(HALVES))
    assert mesh.vertices.tolist() == SQUARE and mesh.vertices.dtype == np.float64
    assert mesh.triangles.tolist() == HALVES and mesh.triangles.dtype == np.int32
    assert mesh.vertices.flags.c_contiguous and mesh.triangles.flags.c_contiguous


@pytest.mark.parametrize("convert", [list, lambda rows: np.array(rows, object)])
def test_polygons_of_mixed_sizes(convert):
    mesh = Mesh(SQUARE, convert([[0, 1, 2, 3], [1, 2, 3]]))
    assert mesh.triangles.tolist() == [*HALVES, [1, 2, 3]] and mesh.triangle_labels.faces.tolist() == [
        0,
        0,
        1,
    ]


def test_it_shares_nothing_and_stays_read_only_through_pickling():
    given = [
        np.array(SQUARE, "f4"),
        np.array(HALVES, "i4"),
        np.ones((4, 4), "u1"),
        np.arange(4),
        np.arange(2),
    ]
    vertices, faces, colors, numbers, polygons = given
    mesh = Mesh(
        vertices,
        faces,
        normals=Attribute(vertices, faces),
        colors=colors,
        vertex_numbers=numbers,
        triangle_labels=Labels(polygons),
    )
    assert mesh.bounds.tolist() == [[0, 0, 0], [1, 1, 0]]
    assert all(array.flags.writeable for array in given)
    assert not any(np.shares_memory(kept, array) for kept in arrays_of(mesh) for array in given)
    for each in (mesh, pickle.loads(pickle.dumps(mesh, protocol=4))):
        assert len(arrays_of(each)) == 10 and not any(array.flags.writeable for array in arrays_of(each))
        with pytest.raises(AttributeError, match="cannot be changed"):
            each.vertices = vertices[:1]


def test_bounds_leave_out_unused_and_non_finite_vertices():
    mesh = Mesh([*SQUARE, [9, 9, 9], [np.nan, 5, 5], [0, 0, -1]], [[0, 1, 2], [0, 1, 5]], points=[6])
    assert mesh.bounds.tolist() == [[0, 0, -1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("vertices", [[0, 0], [1, 1]]),
        ("vertices", [[0, 0, 0], [1]]),
        ("vertices", np.ones((4, 3), complex)),
        ("vertices", "cube.obj"),
        ("faces", [[0, 1, 4]]),
        ("faces", [[0, 1, -1]]),
        ("faces", [[0, 1, 2**32]]),
        ("faces", [[0, 1, 1.5]]),
        ("faces", [[0, 1, np.nan]]),
        ("faces", [0, 1, 2]),
        ("faces", [[0, 1, 2], 3]),
        ("lines", [[0, 4]]),
        ("normals", SQUARE[:3]),
        ("colors", [[0, 0, 300]] * 4),
        ("vertex_numbers", [1, 2]),
    ],
)
def test_a_bad_array_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Mesh(**{"vertices": SQUARE, "faces": HALVES, name: value})


def test_labels_are_checked():
    for labels in (Labels(faces=np.arange(3)), Labels(materials=np.array([0, 0]))):
        with pytest.raises(ValueError, match="triangle"):
            Mesh(SQUARE, HALVES, triangle_labels=labels)


def test_of_a_trimesh():
    visual = SimpleNamespace(kind="face", face_colors=np.array([[255, 0, 0, 255], [0, 0, 255, 255]], "u1"))
    mesh = Mesh.of(SimpleNamespace(vertices=SQUARE, faces=HALVES, visual=visual))
    assert mesh.triangles.tolist() == HALVES and mesh.colors.corners.tolist() == [[0, 0, 0], [1, 1, 1]]


def test_of_an_open3d_mesh_or_cloud():
    mesh = Mesh.of(
        SimpleNamespace(has_vertex_normals=None, vertices=SQUARE, triangles=HALVES, vertex_colors=[])
    )
    assert mesh.triangles.tolist() == HALVES and mesh.colors is None
    assert Mesh.of(SimpleNamespace(has_points=None, points=SQUARE)).points.tolist() == [0, 1, 2, 3]


def test_of_a_pyvista_mesh_keeps_its_cell_numbers():
    data = SimpleNamespace(active_normals=None, active_texture_coordinates=None)
    cells = {"verts": np.array([], int), "lines": np.array([3, 0, 1, 2]), "strips": np.array([], int)}
    faces = np.array([4, 0, 1, 2, 3, 3, 1, 2, 3])
    mesh = Mesh.of(SimpleNamespace(points=SQUARE, point_data=data, faces=faces, **cells))
    assert mesh.triangles.tolist() == [*HALVES, [1, 2, 3]] and mesh.lines.tolist() == [[0, 1], [1, 2]]
    assert mesh.triangle_labels.faces.tolist() == [1, 1, 2]


def test_of_pyvista_points_keep_their_cell_numbers():
    data = SimpleNamespace(active_normals=None, active_texture_coordinates=None)
    cells = dict.fromkeys(("lines", "faces", "strips"), np.array([], int))
    mesh = Mesh.of(SimpleNamespace(points=SQUARE, point_data=data, verts=np.array([2, 0, 1, 1, 3]), **cells))
    assert (mesh.points.tolist(), mesh.point_labels.faces.tolist()) == ([0, 1, 3], [0, 0, 1])


@pytest.mark.parametrize("other", ["cube.obj", SimpleNamespace(vertices=SQUARE, entities=[])])
def test_of_something_else(other):
    with pytest.raises(TypeError, match="trimesh, PyVista or Open3D"):
        Mesh.of(other)
