import pickle

import numpy as np
import pytest

from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.mesh import Mesh
from viewer.scene.shapes.topology import Labels, Topology

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
HALVES = [[0, 1, 2], [0, 2, 3]]


def arrays_of(value):
    if isinstance(value, Mesh | Topology | Attribute | Labels | dict):
        fields = value if isinstance(value, dict) else vars(value)
        return [array for field in fields.values() for array in arrays_of(field)]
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


def test_attributes_are_one_table_by_vertex_corner_or_face():
    mesh = Mesh(
        SQUARE,
        [[0, 1, 2, 3], [0, 1, 2]],
        uvs=Attribute(np.zeros((1, 2)), np.zeros((3, 3), int)),
        vertex_data={"heat": np.float32([1, 2, 3, 4])},
        face_data={"label": np.uint8([7, 9])},
    )
    domains = {name: each.domain for name, each in mesh.attributes.items()}
    assert domains == {"TEXCOORD_0": "corner", "heat": "vertex", "label": "face"}
    assert mesh.vertex_data["heat"].dtype == np.float32 and mesh.face_data["label"].tolist() == [7, 9]
    later = mesh.with_data(vertex_data={"heat": [0.0] * 4})
    assert later.topology is mesh.topology and later.vertices is mesh.vertices
    assert (mesh.vertex_data["heat"][3], later.vertex_data["heat"][3], list(later.face_data)) == (
        4,
        0,
        ["label"],
    )
    with pytest.raises(ValueError, match='"label" has 3 rows, where 2'):
        mesh.with_data(face_data={"label": [1, 2, 3]})


def test_moved_vertices_keep_the_faces_and_drop_the_normals():
    mesh = Mesh(SQUARE, HALVES, normals=[[0, 0, 1]] * 4, colors=np.ones((4, 3)))
    moved = mesh.with_vertices(np.multiply(SQUARE, 2))
    assert moved.topology is mesh.topology and moved.colors is mesh.colors and moved.normals is None
    assert (moved.bounds[1].tolist(), mesh.bounds[1].tolist()) == ([2, 2, 0], [1, 1, 0])
    with pytest.raises(ValueError, match="3 rows, where 4"):
        mesh.with_vertices(SQUARE[:3])
