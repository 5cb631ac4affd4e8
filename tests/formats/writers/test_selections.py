import numpy as np
import pytest
import pyvista
import trimesh

import viewer
from viewer.formats.writers import save_selection, selection_mesh, suffixes_for
from viewer.geometry.transforms import scaling, translation
from viewer.picking.elements import selection_table
from viewer.scene.selection import Selection
from viewer.scene.shapes.attributes import Attribute
from viewer.scene.shapes.primitives import box

FAR = (665_187.522077, 5_648_349.895035, 0)
QUADS = box().triangles.reshape(6, 6)[:, [0, 1, 2, 5]]
TOP = Selection.of("face", 0, [8, 9])


def measured_box(transform=None, **more):
    vertices = box().vertices
    mesh = viewer.Mesh(
        vertices,
        QUADS,
        vertex_data={"von Mises": np.arange(8, dtype=np.float32) / 4, "flow": vertices * 2},
        face_data={"part": np.arange(6) * 10},
        vertex_numbers=np.arange(8) + 100,
        **more,
    )
    scene = viewer.Scene()
    scene.unit = "mm"
    scene.add(mesh, "box", transform)
    return scene


def saved(scene, path, selection):
    save_selection(scene, path, selection)
    return viewer.load(path)


@pytest.mark.parametrize(
    ("name", "stress", "flow"), [("a.ply", "von_Mises", "flow_2"), ("a.VTP", "von Mises", "flow")]
)
def test_faces_keep_their_place_values_and_numbers(tmp_path, name, stress, flow):
    scene = measured_box(translation(FAR), face_colors=np.eye(6)[:, 2:5])
    ray = np.add(FAR, (0.1, 0.3, 5)), (0, 0, -1)
    again = saved(scene, tmp_path / name, TOP)
    was, now = viewer.Picker(scene).cast(*ray), viewer.Picker(again).cast(*ray)
    assert now.point == pytest.approx(was.point, abs=1e-9, rel=0) and now.front and now.color == was.color
    assert now.data[stress] == pytest.approx(was.data["von Mises"]) and np.ravel(now.data[flow])[-1] == 1
    assert now.data["part"] == 40 and now.data["source_face_id"] == was.face == 4
    assert again.shapes[0].vertex_data["source_vertex_id"].tolist() == [101, 103, 105, 107]


@pytest.mark.parametrize("name", ["a.ply", "a.vtp", "a.xyz"])
def test_vertices_give_a_cloud(tmp_path, name):
    scene = measured_box(translation(FAR), colors=np.arange(24, dtype=np.uint8).reshape(8, 3))
    chosen = Selection.of("vertex", 0, [2, 5])
    cloud = saved(scene, tmp_path / name, chosen).shapes[0]
    assert np.array_equal(cloud.vertices, box().vertices[[2, 5]] + FAR) and len(cloud.points) == 2
    assert cloud.vertex_data["source_vertex_id"].tolist() == [102, 105] and name[1:] in suffixes_for(
        scene, chosen
    )
    assert cloud.colors.values[1].tolist() == [15, 16, 17, 255]


@pytest.mark.parametrize("name", ["a.ply", "a.stl", "a.vtp"])
def test_other_programs_read_a_mirrored_solid_right_side_out(tmp_path, name):
    uvs = Attribute(np.random.default_rng(0).random((36, 2)), np.arange(36).reshape(-1, 3))
    save_selection(measured_box(scaling((-1, 2, 3)), uvs=uvs), tmp_path / name, Selection.of("object", 0))
    read = pyvista.read(tmp_path / name)
    assert trimesh.Trimesh(read.points, read.regular_faces).volume == pytest.approx(6)


def test_the_unit_is_written(tmp_path):
    assert [saved(measured_box(), tmp_path / name, TOP).unit for name in ("a.ply", "a.stl")] == ["mm", "mm"]


@pytest.mark.parametrize("name", ["a.ply", "a.vtp"])
def test_objects_with_unlike_values_and_hidden_faces(tmp_path, name):
    scene = measured_box(face_colors=np.ones((6, 3)))
    scene.add(viewer.Mesh([[5, 5, 5]], vertex_data={"red": [0.5]}))
    scene.set_hidden_elements(0, np.arange(12) < 2)
    mesh = selection_mesh(scene, everything := Selection.of("object", [0, 1]))
    assert (len(mesh.triangles), mesh.points.tolist()) == (10, [8]) and np.isnan(
        mesh.vertex_data["flow"][8]
    ).all()
    assert saved(scene, tmp_path / name, everything).shapes[0].vertex_data["source_object_id"].tolist() == [
        0
    ] * 8 + [1]


@pytest.mark.parametrize(
    ("name", "selection", "cause"),
    [
        ("a.obj", TOP, ".ply"),
        ("a.ply", Selection("face"), "no faces or points"),
        ("a.stl", Selection.of("vertex", 0, 0), "only faces"),
        ("a.stl", TOP, "too few digits"),
    ],
)
def test_what_cannot_be_written_leaves_no_file(tmp_path, name, selection, cause):
    with pytest.raises(viewer.SaveError, match=cause):
        save_selection(measured_box(translation(FAR)), tmp_path / name, selection)
    assert not list(tmp_path.iterdir())


def test_the_model_is_never_replaced(tmp_path):
    scene = saved(measured_box(), tmp_path / "a.ply", TOP)
    with pytest.raises(viewer.SaveError, match="being read"):
        save_selection(scene, tmp_path / "a.ply", Selection.of("face", 0, 0))


def test_a_table_carries_the_values():
    scene = measured_box()
    scene.add(viewer.Mesh([[5, 5, 5]], vertex_data={"x": [7]}))
    assert selection_table(scene, TOP)["part"].tolist() == [40]
    table = selection_table(scene, Selection.of("vertex", [0, 1], [3, 0]))
    assert table["von Mises"].tolist() == [0.75, None] and table["flow_2"].tolist() == [1, None]
    assert table["x"].tolist() == [-0.5, 5] and table["data.x"].tolist() == [None, 7]
