"""The numbers and colours that the mesh formats give besides positions."""

import struct

import DracoPy
import numpy as np
import pytest

import viewer
from tests.formats.models.plain_models import PLY_FORMATS, TRIANGLE, as_binary_stl, load, ply, refusal

SQUARE = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
every_form = pytest.mark.parametrize("form", PLY_FORMATS)


def data_at(scene, x, y):
    return viewer.Picker(scene).cast((x, y, 1), (0, 0, -1)).data


def cloud(folder, form, declared, *rows):
    vertices = ("vertex", f"float x, float y, float z, {declared}", [[0, 0, 0, *row] for row in rows])
    return load(folder, "a.ply", ply(form, vertices)).shapes[0]


@every_form
def test_ply_properties_keep_their_names_and_types(tmp_path, form):
    declared = "float x, float y, float z, double GPS_Time, ushort label, uchar _, list uchar float flow"
    vertices = [[x, y, z, 1e9 + x, 300 + y, 0, [x, y]] for x, y, z in SQUARE]
    faces = [[[0, 1], 5, 0.5], [[0, 1, 2, 3], -7, 0.25]]
    content = ply(
        form,
        ("vertex", declared, vertices),
        ("face", "list uchar int vertex_indices, char label, float q", faces),
    )
    scene = load(tmp_path, "a.ply", content)
    mesh = scene.shapes[0]
    assert (mesh.vertex_data["label"].dtype, mesh.face_data["label (face)"].dtype) == (np.uint16, np.int8)
    expected = {"GPS_Time": 1e9 + 0.25, "label": 301, "flow": [0.25, 0.875], "label (face)": -7, "q": 0.25}
    assert data_at(scene, 0.25, 0.875) == expected


@every_form
def test_ply_edges_and_strips_lack_what_only_faces_have(tmp_path, form):
    content = ply(
        form,
        ("vertex", "float x, float y, float z", SQUARE),
        ("face", "list uchar int vertex_indices, int region", [[[0, 1, 2], 4]]),
        ("tristrips", "list int int vertex_indices", [[[0, 2, 3]]]),
        ("edge", "int vertex1, int vertex2, float crease", [[0, 2, 0.5]]),
    )
    attributes = load(tmp_path, "a.ply", content).shapes[0].attributes
    found = {name: each.values[each.indices] for name, each in attributes.items()}
    np.testing.assert_equal(found, {"region": [4, np.nan, np.nan], "crease": [np.nan, np.nan, 0.5]})


@every_form
def test_pcl_packs_a_colour_into_one_number(tmp_path, form):
    (as_float,) = struct.unpack("<f", bytes([30, 20, 10, 0]))
    for declared, value, alpha in (("float rgb", as_float, 255), ("uint rgba", 0x800A141E, 128)):
        mesh = cloud(tmp_path, form, declared, [value])
        assert (mesh.colors.values.tolist(), dict(mesh.vertex_data)) == ([[10, 20, 30, alpha]], {})


@every_form
def test_a_bool_is_one_byte(tmp_path, form):
    assert cloud(tmp_path, form, "bool is_green", [1], [0]).vertex_data["is_green"].tolist() == [1, 0]


def test_splats_are_points_of_their_base_colour(tmp_path):
    declared = "float nx, float ny, float nz, float f_dc_0, float f_dc_1, float f_dc_2, float opacity"
    mesh = cloud(tmp_path, "binary_little_endian", declared, [0, 0, 0, 1, 0, -9, 2.5])
    assert mesh.colors.values[0] == pytest.approx([0.7820948, 0.5, 0, 1])
    assert (mesh.normals, mesh.vertex_data["opacity"][0], mesh.vertex_data["f_dc_2"][0]) == (None, 2.5, -9)


def test_zbrush_polypaint(tmp_path):
    paint = "#MRGB ffff000000112233\r\n#MRGB FF0000FF\n"
    mesh = load(tmp_path, "a.obj", f"{TRIANGLE}{paint}f 1 2 3\n").shapes[0]
    assert mesh.colors.values[:, :3].tolist() == [[255, 0, 0], [0x11, 0x22, 0x33], [0, 0, 255]]
    assert mesh.vertex_data["mask"].tolist() == [255, 0, 255]
    scene = load(tmp_path, "a.obj", f"{TRIANGLE}#MRGB ffff0000\nf 1 2 3\n")
    assert scene.shapes[0].colors is None and "#MRGB" in scene.notices[0]


def test_the_fourth_number_of_an_obj_vertex_follows_it_into_its_object(tmp_path):
    text = "v 0 0 0 8\nv 1 0 0 4\nv 0 1 0 2\nv 1 1 0 0\no a\nf 1 2 3\no b\nf 2 4 3\n"
    assert data_at(load(tmp_path, "a.obj", text), 0.75, 0.75) == {"w": 1.5}
    assert not load(tmp_path, "a.obj", TRIANGLE.replace("\n", " 1\n")).shapes[0].vertex_data


def test_an_off_colour_index_and_an_stl_attribute(tmp_path):
    text = "OFF 4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 6\n3 0 2 3 9\n"
    assert data_at(load(tmp_path, "a.off", text), 0.1, 0.8) == {"color index": 9}
    corners = np.take(SQUARE, [[0, 1, 2], [0, 2, 3]], axis=0)
    assert data_at(load(tmp_path, "a.stl", as_binary_stl(corners, spares=[6, 9])), 0.1, 0.8) == {
        "attribute": 9
    }
    assert data_at(load(tmp_path, "a.stl", as_binary_stl(corners, spares=[32, 32])), 0.1, 0.8) == {}


def test_bare_draco(tmp_path):
    points, colors = np.float32(SQUARE), np.full((4, 3), 51, np.uint8)
    values = {"heat": 8 * points[:, :1], 7: np.full((4, 1), 300, np.uint16)}
    faces = np.array([[0, 1, 2], [0, 2, 3]])
    packed = DracoPy.encode(points, faces, preserve_order=True, colors=colors, generic_attributes=values)
    scene = load(tmp_path, "a.drc", packed)
    assert data_at(scene, 0.25, 0.5) == {"heat": pytest.approx(2), "generic 7": 300}
    assert scene.shapes[0].vertex_data["generic 7"].dtype == np.uint16
    assert scene.shapes[0].colors.values[0].tolist() == [51, 51, 51, 255]
    assert len(load(tmp_path, "a.drc", DracoPy.encode(points)).shapes[0].points) == 4
    assert "cut short or damaged" in refusal(tmp_path, "a.drc", packed[:40]).cause
    assert "not a Draco model" in refusal(tmp_path, "a.drc", TRIANGLE).cause
