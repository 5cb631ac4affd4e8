import numpy as np
import pytest

from tests.formats.models.plain_models import TRIANGLE, at_corners, load, numbered, refusal


def test_relative_indices_count_back_from_their_line(tmp_path):
    scene = load(tmp_path, "a.obj", f"o low\n{TRIANGLE}f -3 -2 -1\no high\n{TRIANGLE}f -3 -2 -1\n")
    assert [numbered(part.shape) for part in scene] == [[(0, [0, 1, 2])], [(1, [3, 4, 5])]]
    assert scene.up == (0, 1, 0)


@pytest.mark.parametrize(
    ("body", "faces"),
    [
        ("F", {"a": [0]}),
        ("g left wing|F|g right|F|g left wing|F|g empty", {"left wing": [0, 2], "right": [1]}),
        ("o body|g skin|F|g bone|F", {"body": [0, 1]}),
        ("F|g first|F|o second|g inner|F", {"a": [0], "first": [1], "second": [2]}),
        ("g x|F|g|F", {"a": [1], "x": [0]}),
        ("o Part #2|F|o lid # the top|F", {"Part #2": [0], "lid": [1]}),
    ],
)
def test_an_object_is_an_o_or_else_a_g(tmp_path, body, faces):
    scene = load(tmp_path, "a.obj", TRIANGLE + body.replace("F", "f 1 2 3").replace("|", "\n"))
    assert {part.name: [face for face, _ in numbered(part.shape)] for part in scene} == faces


@pytest.mark.parametrize(("comment", "encoding"), [(b"# \xa9 caf\xe9\n", "utf-8"), (b"", "cp1252")])
def test_names_are_read_whatever_the_comments_hold(tmp_path, comment, encoding):
    assert load(tmp_path, "a.obj", comment + f"{TRIANGLE}o Tür\nf 1 2 3".encode(encoding)).names == ["Tür"]


def test_corners_may_have_a_uv_a_normal_both_or_neither(tmp_path):
    faces = "f 1/1/1 2/2/1 3/2/1\nf 1//1 2//1 3//1\nf 1/2 2/2 3/1\nf 1 2 3\n"
    mesh = load(tmp_path, "a.obj", f"{TRIANGLE}vt .25 .5 0\nvt .75\nvn 0 0 2\n{faces}").shapes[0]
    none = [np.nan] * 2
    np.testing.assert_array_equal(at_corners(mesh, "uvs")[:, 0], [[0.25, 0.5], none, [0.75, 0], none])
    np.testing.assert_array_equal(at_corners(mesh, "normals")[:, 0, 2], [2, 2, np.nan, np.nan])


def test_an_object_without_uvs_has_none(tmp_path):
    scene = load(tmp_path, "a.obj", f"{TRIANGLE}vt 0 0\no a\nf 1/1 2/1 3/1\no b\nf 1 2 3\n")
    assert [part.shape.uvs is None for part in scene] == [False, True]


@pytest.mark.parametrize("color", ["1 0.2 0", "255 51 0", "255 51 0 1", "255 51 0 255"])
def test_vertex_colours(tmp_path, color):
    mesh = load(tmp_path, "a.obj", f"v 0 0 0 {color}\nv 1 0 0 1.0\nv 0 1 0\nf 1 2 3\n").shapes[0]
    np.testing.assert_array_equal(mesh.colors.values, [[1, 0.2, 0, 1], [np.nan] * 4, [np.nan] * 4])


def test_lines_and_points_keep_their_numbers(tmp_path):
    first, second = load(tmp_path, "a.obj", f"{TRIANGLE}o a\nl 1 2 3\np 3 1\no b\nf 1 2 3\nl 3/1 -3/1\np 2\n")
    assert numbered(first.shape, "line") == [(0, [0, 1]), (0, [1, 2])]
    assert numbered(first.shape, "point") == [(0, [2]), (1, [0])]
    assert numbered(second.shape, "line") == [(1, [2, 0])]
    assert numbered(second.shape, "point") == [(2, [1])]
    assert numbered(second.shape) == [(0, [0, 1, 2])]


def test_vertices_alone_are_a_point_cloud(tmp_path):
    scene = load(tmp_path, "a.obj", "o scan\n" + TRIANGLE + "vn 0 0 1\n" * 3)
    assert scene.names == ["scan"] and scene.shapes[0].points.tolist() == [0, 1, 2]
    assert scene.shapes[0].normals.values.tolist() == [[0, 0, 1]] * 3


def test_skipped_faces_keep_their_numbers_and_are_counted(tmp_path):
    scene = load(tmp_path, "a.obj", f"{TRIANGLE}v nan 0 0\nf 1 2\nf 1 1 2\nf 1 2 3 4\nf 1 2 2 3\nf 1 2 3\n")
    assert numbered(scene.shapes[0])[-1] == (4, [0, 1, 2])
    assert "fewer than three corners were skipped: 1" in scene.notices[0]
    assert scene.notices[1].startswith("2 faces have no area")


def test_what_is_not_read_is_named(tmp_path):
    scene = load(tmp_path, "a.obj", f"{TRIANGLE}s off\nsurf 0 1 0 1 1 2 3\nf 1//1 2//1 3//1\n")
    assert "'surf'" in scene.notices[0] and "line 5" in scene.notices[0]
    assert "normals" in scene.notices[1]


@pytest.mark.parametrize(
    ("comment", "unit", "space"),
    [
        ("This file uses centimeters as units for non-parametric coordinates.", "cm", None),
        ("Units: mm", "mm", None),
        ("unit cube", None, None),
        ("All units are in millimeters.", "mm", None),
        ("unit cube, UNITS=in COLOR=red", "in", None),
        ("The power unit in front", None, None),
        ("Blender OBJ File: 'unit m.blend'", None, None),
        ("3D Slicer output. SPACE=RAS", None, "RAS"),
    ],
)
def test_header_comments(tmp_path, comment, unit, space):
    scene = load(tmp_path, "a.obj", f"# {comment}\n{TRIANGLE}f 1 2 3\n")
    assert (scene.unit, scene.space) == (unit, space)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("f 1 2 77\n", "77 is out of range"),
        ("f 0 1 2\n", "0 is out of range"),
        ("f 1 2 -4\nv 0 0 1\n", "-4 is out of range"),
        ("f 1 2 4294967297\n", "4294967297"),
        ("l 1 9\n", "9 is out of range"),
        ("f 1/2 2/1 3/1\nvt 0 0\n", "UV index 2"),
        ("f 1 2 3.5\n", "'3.5' is not an index"),
        ("f 1 2 3/1/1/1\n", "is not an index"),
        ("v 1 2\n", "needs 3 numbers"),
        ("v 1,2,3\n", "parted by spaces"),
        ("v 1 2 x\n", "'x' is not a number"),
        ("f 1 2", "cut short"),
        ("f 1/1 2/1 3", "cut short"),
        ("\0" * 600, "zero bytes"),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, rest, cause):
    error = refusal(tmp_path, "a.obj", f"{TRIANGLE}f 1 2 3\n\n{rest}")
    assert cause in error.cause and error.line == 6


def test_other_text_is_refused(tmp_path):
    assert "no vertices" in refusal(tmp_path, "a.obj", "404: Not Found").cause


def test_an_object_with_only_vertices_is_noted(tmp_path):
    scene = load(tmp_path, "a.obj", f"o plate\n{TRIANGLE}f 1 2 3\no empty\no cloud\n{TRIANGLE}")
    assert (scene.names, scene.notices) == (["plate"], ["Objects with only vertices were skipped: cloud."])


def test_a_group_within_an_object_is_kept(tmp_path):
    text = TRIANGLE + "o chair\nf 1 2 3\ng seat\nf 1 2 3\ng back\nf 1 2 3\no lamp\nf 1 2 3\ng seat\nl 1 2\n"
    chair, lamp = load(tmp_path, "a.obj", text).shapes
    names = [*chair.topology.group_names, None]
    assert [names[index] for index in chair.triangle_labels.groups] == [None, "seat", "back"]
    assert (names[lamp.triangle_labels.groups[0]], names[lamp.line_labels.groups[0]]) == (None, "seat")
