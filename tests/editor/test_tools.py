import random

import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, SHIFT, User, crates
from viewer.editor.commands import selecting
from viewer.editor.overlay.contents import Overlay
from viewer.editor.overlay.shapes import Markers
from viewer.geometry.transforms import rotation, scaling, translation
from viewer.scene.shapes.primitives import box

FRONT, SIDE = (430, 240), (720, 310)


def test_landmarks_snap_slide_and_follow_their_object(user):
    user.keys("P")
    user.click((497, 203))
    user.click(FRONT)
    assert user.landmarks["L1"] == (1, 1, 1)
    assert user.editor.tools.landmark.current == 1

    user.drag(FRONT, (380, 240), (350, 230))
    assert user.landmarks["L2"] == pytest.approx((-0.495, 0.695, 1))
    user.keys("Ctrl+Z")
    assert user.landmarks["L2"] == pytest.approx((0.305, 0.595, 1))
    assert user.editor.viewport.camera == FACE_ON

    user.scene["front"].transform = translation((0, 2, 0))
    assert user.landmarks["L1"] == (1, 3, 1)


def test_landmarks_are_renamed_reordered_lifted_and_deleted(user):
    tool = user.editor.tools.landmark
    user.keys("P")
    for pixel in (FRONT, SIDE, (350, 320)):
        user.click(pixel)
    tool.rename(2, " =1+1 ")
    tool.reorder(2, 0)
    tool.lift(1)
    user.click((440, 370))
    assert list(user.landmarks) == ["=1+1", "L1", "L2"]
    assert user.landmarks["L1"] == pytest.approx((0.405, -0.705, 1))
    user.keys("Delete")
    assert list(user.landmarks) == ["=1+1", "L2"]


def test_a_hidden_landmark_is_dimmed_and_does_not_take_the_click(user):
    user.keys("P")
    user.click(FRONT)
    user.keys("Z")
    markers = next(
        mark
        for mark in Overlay(user.editor).overlay_shapes()
        if isinstance(mark, Markers) and mark.labels == ["L1"]
    )
    assert markers.dimmed.tolist() == [True]
    user.click(user.pixel_of(*user.landmarks["L1"]))
    assert user.landmarks["L2"][2] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("label", "corners", "key", "value"),
    [
        ("Distance", [0, 2], "distance", 5),
        ("Angle", [0, 1, 2], "degrees", 90),
        ("Circle", [0, 1, 2], "radius", 2.5),
        ("Polyline", [0, 1, 2], "length", 7),
    ],
)
def test_measuring_a_3_4_5_triangle_by_clicks_near_its_corners(label, corners, key, value):
    points = [(0, 0, 0), (3, 0, 0), (3, 4, 0)]
    scene = viewer.Scene()
    scene.add(viewer.Mesh(points, [[0, 1, 2]]))
    user = User(scene, viewer.Camera((1.5, 2, 9), (1.5, 2, 0), ortho_height=6))
    user.choose(label)
    for corner in corners:
        user.click(tuple(np.add(user.pixel_of(*points[corner]), (2, -3))))
    user.keys("Enter")
    assert user.editor.tools.measure.readings()[0].values[key] == pytest.approx(value, abs=1e-14)
    scene[0].transform = scaling(2)
    assert user.editor.tools.measure.readings()[0].values[key] == pytest.approx(
        value * (1 + (key != "degrees"))
    )


def test_a_wall_is_measured_under_the_cursor_even_beside_an_edge(user):
    user.scene["front"].transform = scaling((1, 1, 0.25))
    user.editor.viewport.camera = viewer.Camera((6, 0, 8), (0, 0, 0), ortho_height=6)
    user.choose("Wall thickness")
    user.click(start := user.pixel_of(0.96, 0.3, 0.25))
    user.drag(start, (start[0], 330), user.pixel_of(0.96, -0.97, 0.25))
    reading = user.editor.tools.measure.readings()[0]
    assert reading.values == {"thickness": 0.5}
    assert reading.strokes[0][0] == pytest.approx((0.96, -0.97, 0.25), abs=0.01)


def test_points_on_a_line_give_a_message_and_no_circle(user):
    user.choose("Circle")
    for x in (330, 400, 470):
        user.click((x, 250))
    assert "line" in user.note
    assert user.scene.measurements == ()


def test_a_section_cuts_slides_as_one_step_and_flips(user):
    def depth():
        return user.editor.workspace.pick(user.editor.viewport, FRONT).point[2]

    user.click(FRONT)
    user.choose("Along Z")
    assert depth() == 0 and user.editor.workspace.pick(user.editor.viewport, FRONT).kind == "cap"
    assert user.editor.hit is None, "the old hit is cut away"
    user.editor.tools.section.flip(0)
    assert depth() == pytest.approx(1)

    user.choose("Along X")
    handle = user.pixel_of(0, 0, -1.25)
    user.drag(handle, (handle[0] - 20, 250), (handle[0] - 50, 280))
    assert user.scene.sections[1].point[0] == pytest.approx(-0.5)
    user.keys("Ctrl+Z")
    assert user.scene.sections[1].point[0] == 0


def test_a_section_on_the_picked_face_keeps_that_face(user):
    user.scene["side"].transform = translation((3, 0, 0)) @ rotation((1, 2, 3), 20)
    user.click(SIDE)
    hit = user.editor.hit
    user.keys("Shift+K")
    assert user.scene.sections[0].normal == pytest.approx(hit.normal)
    assert user.editor.workspace.pick(user.editor.viewport, SIDE).point == hit.point


def test_typed_moves_apply_in_the_world_and_the_hit_follows(user):
    tool = user.editor.tools.move
    user.click(FRONT)
    user.click(SIDE, SHIFT)
    point = user.editor.hit.point
    user.keys("G")
    tool.apply_typed([0, 1, 0])
    user.wait()
    assert user.editor.hit.point == pytest.approx(np.add(point, (0, 1, 0)))
    user.keys("S")
    tool.apply_typed([1, 1, 1, 2])
    assert user.scene.boxes[0].tolist() == [[-3.25, -1, -2], [0.75, 3, 2]]
    tool.apply_typed([0, 1, 1, 1])
    assert [edit.subject for edit in user.editor.history.done].count("transforms") == 2


def test_a_group_under_a_turned_parent_moves_once():
    scene = viewer.Scene()
    root = scene.add(name="root", transform=rotation((1, 1, 0), 40) @ scaling((1, 2, -3)))
    group = scene.add(box((1, 1, 1)), "group", parent=root)
    child = scene.add(box((1, 1, 1)), "child", translation((1, 0, 0)), parent=group)
    before, user = child.world_from_object, User(scene)
    selecting.select_object(user.editor, group.id)
    user.editor.tools.move.apply_typed([1, 2, 3])
    assert child.world_from_object == pytest.approx(translation((1, 2, 3)) @ before)


def test_rotating_about_two_picked_points_and_about_the_picked_normal(user):
    tool = user.editor.tools.move
    user.click(SIDE)
    user.keys("R")
    tool.axis_source = "line"
    user.click((498, 398))
    user.click((498, 202))
    assert user.selected == ["side"]
    for degrees in (10, 50, 90):
        tool.preview_rotation(degrees)
    user.editor.history.commit()
    assert user.scene["side"].transform[:3, 3].tolist() == [0, 0, -1]
    user.keys("Ctrl+Z")

    tool.axis_source = "normal"
    user.click((498, 202))
    tool.apply_typed([180])
    assert user.scene["side"].transform[:3, 3] == pytest.approx([-1, 2, 0])


def state_of(scene):
    arrays = scene.parent_from_object.tolist(), scene.visible.tolist()
    return (*arrays, scene.sections, scene.cull_backfaces, scene.landmarks, scene.measurements)


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_gestures_undoes_to_the_start_and_redoes_to_the_end(seed):
    chance, user = random.Random(seed), User(crates())
    start = state_of(user.scene)
    keys = [*"QPPMKHIB123", "Shift+H", "Shift+K", "Shift+B", "Delete", "Esc", "Ctrl+Z", "Ctrl+Y", "Tab", "A"]

    def pixel():
        return chance.randrange(280, 520), chance.randrange(180, 420)

    gestures = [
        lambda: user.keys(chance.choice(keys)),
        lambda: user.click(pixel()),
        lambda: user.drag(user.editor.pointer.pixel or pixel(), pixel(), pixel()),
        lambda: user.editor.tools.move.apply_typed([chance.uniform(-0.2, 0.2) for _ in range(3)]),
    ]
    for gesture in chance.choices(gestures, [5, 4, 1, 1], k=150):
        gesture()
        Overlay(user.editor).overlay_shapes()
        assert user.problems == []
    end, steps = state_of(user.scene), len(user.editor.history.done)
    assert steps > 3
    user.keys(*["Ctrl+Z"] * steps)
    assert state_of(user.scene) == start
    assert not user.editor.document.unsaved
    user.keys(*["Ctrl+Y"] * steps)
    assert state_of(user.scene) == end
