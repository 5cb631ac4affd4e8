import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, SIZE, User, crates
from viewer.editor.input.navigation import bearing
from viewer.geometry.transforms import scaling, translation
from viewer.scene.shapes.primitives import box

CAMERAS = [FACE_ON, viewer.Camera((2, 3, 9), (0, 0, 0))]


def pixel_of(user, point):
    return user.editor.viewport.camera.project(point, SIZE)[0]


@pytest.mark.parametrize("camera", CAMERAS)
def test_orbit_pan_and_zoom_hold_the_point_under_the_cursor(camera):
    user = User(crates(), camera)
    point = user.editor.workspace.pick(user.editor.viewport, (430, 280)).point

    user.drag((430, 280), (500, 330))
    assert pixel_of(user, point) == pytest.approx((430, 280))
    assert user.editor.viewport.camera.basis[2] @ camera.basis[2] < 0.95
    assert user.editor.viewport.camera.basis[0, 1] == pytest.approx(0, abs=1e-12), "the horizon stays level"

    user.drag((430, 280), (330, 300), button="right")
    assert pixel_of(user, point) == pytest.approx((330, 300))

    near = np.add(point, 0.01 * user.editor.viewport.camera.basis[0])
    gap = pixel_of(user, near)[0] - 330
    user.editor.pointer.scroll((330, 300), 3)
    assert pixel_of(user, point) == pytest.approx((330, 300))
    assert pixel_of(user, near)[0] - 330 > 1.5 * gap
    assert user.picks == []


def test_a_drag_that_returns_to_its_start_is_no_click_but_a_tremor_is(user):
    user.drag((400, 300), (420, 300), (400, 300))
    assert user.picks == []
    user.drag((400, 300), (402, 301))
    assert user.selected == ["front"]


def test_esc_puts_the_camera_back(user):
    user.drag((400, 300), (500, 400), release=False)
    user.keys("Esc")
    user.editor.pointer.release()
    assert user.editor.viewport.camera == FACE_ON
    assert user.picks == []


@pytest.mark.parametrize("ortho_height", [None, 3.0])
@pytest.mark.parametrize(("size", "offset"), [(1e-6, 0), (1, 5e6)])
def test_endless_zooming_never_breaks_the_camera(size, offset, ortho_height):
    scene = viewer.Scene()
    scene.add(box((1, 1, 1)), transform=translation((offset,) * 3) @ scaling(size))
    user = User(scene, viewer.Camera((1, 2, 3), ortho_height=ortho_height).framing(scene.bounds, SIZE))
    for steps in (5, -5):
        for _ in range(100):
            user.editor.pointer.scroll((410, 290), steps)
        user.drag((400, 300), (440, 310), (400, 300))
        assert np.isfinite(user.editor.viewport.camera.basis).all()
    user.keys("A")
    assert user.editor.workspace.pick(user.editor.viewport, (400, 300))


def test_axis_keys_look_along_an_axis_and_then_back(user):
    for key, forward in (("X", [-1, 0, 0]), ("X", [1, 0, 0]), ("Y", [0, -1, 0])):
        user.keys(key)
        assert user.editor.viewport.camera.basis[2].tolist() == forward
    assert user.editor.viewport.camera.basis[0].tolist() == [1, 0, 0]


def test_switching_projection_keeps_the_targets_plane(user):
    user.keys("O")
    assert user.editor.viewport.camera.ortho_height is None
    assert pixel_of(user, (1, 1, 0)) == pytest.approx((499.5, 199.5))


def test_framing_and_following_keep_the_selection_in_the_middle(user):
    user.click((700, 300))
    user.keys("F")
    assert user.editor.viewport.camera.target == (3, 0, 0)
    eye = user.editor.viewport.camera.eye
    user.keys("Shift+F")
    user.scene["side"].transform = translation((4, 1, 0))
    user.wait()
    assert (user.editor.viewport.camera.eye, user.editor.viewport.camera.target) == (eye, (4, 1, 0))


def test_another_up_axis_turns_the_view_and_not_the_coordinates(user):
    user.choose("+Z")
    assert user.editor.viewport.camera.up == (0, 0, 1)
    assert user.scene["side"].world_from_object[:3, 3].tolist() == [3, 0, 0]


def test_bearing_is_positive_to_the_right():
    assert bearing(FACE_ON, (10, 7, 0)) == pytest.approx(45)
    assert bearing(FACE_ON, (-10, 0, 0)) == pytest.approx(-45)
