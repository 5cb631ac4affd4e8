import numpy as np
import pytest

import viewer
from tests.editor.replay import User
from tests.scene.test_fields import cloud_with, strip
from viewer.editor.commands import coloring
from viewer.editor.overlay.values import displayed_value, scale_text, value_text
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box


@pytest.fixture
def user():
    scene, heat = viewer.Scene(), np.repeat([0.0, 10, 50, 30, 20], 2) + np.tile([0, 1], 5)
    mesh = strip(vertex_data={"heat": heat}, face_data={"label": [7, 8, 7, 9]})
    scene.add(mesh, "strip", translation((-2, -0.5, 0)))
    return User(scene)


def test_one_key_steps_through_the_fields_and_each_keeps_its_limits(user):
    shown = []
    for turn in range(5):
        user.keys("J")
        shown.append(user.scene.coloring and user.scene.coloring.field)
        if turn == 0:
            coloring.adjust(user.editor, limits=(5, 6))
    assert shown == ["heat", "label", "y", None, "heat"]
    assert user.scene.legend.limits == (5, 6) and not user.editor.document.unsaved


def test_a_click_reads_the_field_on_display(user):
    user.keys("J")
    user.click(user.pixel_of(-0.5, 0, 0))
    x, y, _ = user.editor.hit.local_point
    title, text, number = displayed_value(user.scene, user.editor.hit)
    assert title == "heat" and float(text) == pytest.approx(number) == 10 + 40 * (x - 1) + y


def test_a_hidden_class_is_not_picked(user):
    user.scene.color_by("label")
    coloring.isolate(user.editor, (7, 7))
    coloring.toggle_class(user.editor, 9)
    for x in (-1.5, -0.5, 0.5, 1.5):
        user.click(user.pixel_of(x, 0, 0))
    assert [hit and hit.data["label"] for hit in user.picks] == [7, None, 7, 9]


def test_a_range_selects_faces_or_vertices_that_are_shown(user):
    user.scene.color_by("heat", hidden=[(0, 0)])
    coloring.select_ranges(user.editor, [(5, 25)])
    user.wait()
    assert (user.scene.selection.mode, user.scene.selection.keys.tolist()) == ("face", [2, 3, 6, 7])
    user.keys("3")
    coloring.select_ranges(user.editor, [(5, 25)])
    user.wait()
    assert user.scene.selection.keys.tolist() == [2, 3, 8, 9]


@pytest.mark.parametrize(
    ("hidden", "command", "value", "point"),
    [
        ([], "largest", 51, (0, 0.5, 0)),
        ([], "least", 0, (-2, -0.5, 0)),
        ([(45, 60)], "largest", 31, (1, 0.5, 0)),
    ],
)
def test_going_to_an_extreme_of_what_is_shown(user, hidden, command, value, point):
    user.scene.color_by("heat", hidden=hidden)
    user.choose(f"Go to the {command} value")
    assert (user.editor.hit.data["heat"], user.editor.hit.point) == (value, point)
    assert user.editor.viewport.camera.target == point


def test_the_camera_turns_to_an_extreme_on_the_far_side():
    scene, crate = viewer.Scene(), box((2, 2, 2))
    far = crate.vertices[crate.triangles][:, :, 2].max(axis=1) < 0
    scene.add(viewer.Mesh(crate.vertices, crate.triangles, face_data={"wear": far * 1.5}))
    scene.color_by("wear")
    (user := User(scene)).choose("Go to the largest value")
    assert user.editor.viewport.camera.eye[2] < -1 and user.editor.hit.data == {"wear": 1.5}


def test_a_cloud_selects_its_points_and_nan_is_no_extreme():
    (scene := cloud_with(heat=[1.0, np.nan, 3.0, 2.0])).color_by("heat")
    (user := User(scene)).choose("Go to the largest value")
    assert user.editor.hit.face == 2
    coloring.select_ranges(user.editor, [(0, 2)])
    user.wait()
    assert (scene.selection.mode, scene.selection.keys.tolist()) == ("vertex", [0, 3])


def test_labels_stored_as_floats_are_read_and_hidden_as_labels():
    scene = viewer.Scene()
    scene.add(strip(vertex_data={"label": np.repeat([1.0, 3, 3, 2, 2], 2)}))
    scene.color_by("label", hidden=[(2, 2)])
    assert scene.hidden_elements(0).tolist() == [False] * 4 + [True] * 4
    assert displayed_value(scene, viewer.Picker(scene).cast((0.7, 0.5, 1), (0, 0, -1)))[1:] == ("3", 3)


def test_isolating_hides_nan_and_missed_points_have_no_say_in_the_limits():
    scene, places = viewer.Scene(), np.vstack([np.eye(4)[:, :3], np.full((4, 3), np.nan)])
    scene.add(viewer.Mesh(places, vertex_data={"heat": [1, 5, 9, np.nan, -9, -9, -9, -9]}))
    scene.color_by("heat")
    assert scene.legend.limits == (1, 9)
    coloring.isolate(User(scene).editor, (4, 6))
    assert scene.hidden_elements(0)[:4].tolist() == [True, False, True, True]


def test_values_as_text():
    assert value_text([float(np.float32(0.1)), 2.1e8], is_single=True) == "0.1 2.1e+08"
    assert [value_text(each) for each in (412345678.12345, 2**62 + 1, np.nan, True)] == [
        "412345678.1234",
        "4611686018427387905",
        "NaN",
        "1",
    ]
    assert [scale_text(*each) for each in [(412345678.126, 10), (12345.678, 2e4), (0, 1)]] == [
        "412345678.13",
        "12350",
        "0",
    ]
