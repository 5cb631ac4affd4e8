"""Playing in the editor."""

import gc
import json
import shlex
import weakref

import numpy as np
import pytest

import viewer
from tests.animation.models import arm, tip_of
from tests.editor.replay import User
from tests.ui.harness import panels_of
from viewer.cli import main
from viewer.editor.features.lighting import ClickedFeature
from viewer.picking.measuring.measurements import measurement_table
from viewer.resources import SCENES


@pytest.fixture
def user(tmp_path):
    return User.opening(arm().save(tmp_path / "arm.glb"))


def play_for(user, *moments):
    for now in moments:
        user.editor.player.advance(now)
        user.wait()


def copied_hit(user, capsys):
    user.keys("Shift+C")
    main(shlex.split(user.copied[-1])[1:])
    return json.loads(capsys.readouterr().out)


def test_playing_loops_and_leaves_nothing_behind(user):
    user.keys("Space")
    play_for(user, 10, 10.25)
    passed = weakref.ref(user.scene["skin"].shape)
    play_for(user, 11.5)
    gc.collect()
    assert user.editor.player.pose.seconds == 0.5 and passed() is None
    assert not (user.editor.document.unsaved or user.editor.history.done)
    user.keys("Space", "Alt+.")
    play_for(user, 12, 13)
    assert user.editor.player.pose.seconds == 0.533


def test_a_click_meets_the_pose_at_its_press_and_its_command_gives_it_again(user, capsys):
    user.keys("Space")
    play_for(user, 0, 0.5)
    user.editor.pointer.press(user.pixel_of(1.5, 0.5, 0))
    play_for(user, 0.6, 0.7)
    user.editor.pointer.release()
    play_for(user, 0.8, 1.0)
    assert user.editor.player.pose.seconds == 0.7 and user.editor.hit.point[1] > user.picks[0].point[1]
    assert copied_hit(user, capsys) == json.loads(user.picks[0].to_json())
    assert user.copied[-1].endswith("--animation Bend --time 0.5")


def test_a_click_while_it_plays_names_the_feature_of_that_moment(user):
    clicked = ClickedFeature()
    user.keys("Space")
    user.click(user.pixel_of(1.5, 0, 0))
    for now in (0, 0.25, 0.5):
        clicked.while_playing(user.editor)
        play_for(user, now)
    feature, seconds = clicked.while_playing(user.editor)
    assert (feature.kind, feature.area, seconds) == ("plane", pytest.approx(1), 0)
    user.keys("Space")
    assert clicked.while_playing(user.editor) is None


def test_the_command_holds_morph_weights_too(user, capsys):
    user.scene["skin"].morphs = [1]
    user.wait()
    user.click(user.pixel_of(1, 0.4, 0))
    assert copied_hit(user, capsys)["point"] == list(user.picks[0].point)


def test_a_joint_turns_about_itself_and_undo_holds_at_any_time(user):
    user.scene.pose("Bend", 1)
    user.click(user.pixel_of(1, 0.9, 0))
    user.keys("Ctrl+J")
    assert user.scene.coloring.field == "weight:elbow"
    user.choose("rotate_joint")
    user.editor.tools.move.axis_source = "z"
    user.editor.tools.move.apply_typed([90])
    assert tip_of(user.scene["skin"]) == pytest.approx([0, 0, 0]) and user.editor.document.unsaved
    user.scene.pose("Bend", 0)
    user.keys("Ctrl+Z")
    assert tip_of(user.scene["skin"]).tolist() == [2, 0, 0] and not user.editor.document.unsaved


def test_landmarks_beside_the_model_are_saved_for_its_stored_pose(user, tmp_path):
    user.scene.pose("Bend", 1)
    user.keys("P", "V")
    user.click(user.pixel_of(1, 0.9, 0))
    user.choose("save_beside")
    user.scene.pose(None)
    again = User.opening(tmp_path / "arm.glb")
    assert again.problems == []
    assert np.allclose(list(again.landmarks.values()), list(user.landmarks.values()), 0, 1e-12)


def test_the_timeline_scrubs_and_a_slider_morphs(user):
    with panels_of(user) as panels:
        panels.frames()
        strip, morphs = panels.rectangles["timeline"], panels.rectangles["morphs"]
        panels.click((strip.left + strip.right) / 2, (strip.top + strip.bottom) / 2)
        assert 0.3 < user.editor.player.pose.seconds < 0.7
        panels.click(morphs.left + 60, morphs.bottom - 18)
        assert 0.3 < user.scene["skin"].morphs["wide"] < 0.7
        assert not (user.problems or user.editor.document.unsaved)


def test_the_list_of_joints_stays_under_the_mouse_when_it_shows_weights():
    user = User.opening(SCENES / "robot.glb")
    user.editor.viewport.camera = viewer.Camera((0, 0.6, 3), (0, 0.6, 0))
    with panels_of(user, (1280, 720)) as panels:
        user.click((640, 360))
        panels.frames()
        before = panels.rectangles["joints"]
        assert "texture" in panels.rectangles and "Objects" not in panels.rectangles
        panels.click(before.left + 40, before.top + 38)
        assert user.scene.coloring.field == f"weight:{user.editor.hit.joints[0]}"
        assert panels.rectangles["joints"] == before and "texture" not in panels.rectangles


def test_a_scene_that_cannot_move_has_none_of_these_panels():
    with panels_of(User(viewer.Scene())) as panels:
        panels.frames()
        assert not {"timeline", "morphs", "joints"} & panels.rectangles.keys()


def test_a_selections_area_is_that_of_the_pose(user):
    user.keys("2", "Ctrl+A")
    user.choose("measure_selection")
    user.scene["skin"].morphs = [1]
    assert measurement_table(viewer.Picker(user.scene))["area"][0] == pytest.approx(2)
