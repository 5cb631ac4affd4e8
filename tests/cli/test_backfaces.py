"""A flipped face of a single-sided material, in the view of fronts against backs."""

import json
import shlex

import pytest

import viewer
from tests.editor.replay import User
from tests.formats.models.gltf.surfaces import Square
from viewer.cli import main

CAMERA, SIZE, MIDDLE = viewer.Camera((0, 0, 5), ortho_height=4), (64, 64), (32, 32)


@pytest.fixture
def path(tmp_path):
    gltf = Square().square({}, name="flipped", rotation=[0, 1, 0, 0])
    return gltf.square({}, name="behind", translation=[0, 0, -0.1]).save(tmp_path / "asset.glb")


def test_it_is_red_and_is_picked_while_backs_are_shown(path):
    scene = viewer.load(path)
    assert viewer.render(scene, CAMERA, SIZE, channel="sides")[32, 32, :3].argmax() == 0
    picker = viewer.Picker(scene)
    for shown, name in ((False, "behind"), (True, "flipped"), (False, "behind")):
        scene.show_backfaces = shown
        assert picker.pick(CAMERA, MIDDLE, SIZE).object == name
        assert picker.pick_many(CAMERA, SIZE).object[32, 32] == name


def test_a_click_meets_it_in_that_view_alone_and_so_does_the_copied_command(path, capfd):
    user = User.opening(path)
    user.choose("channel_sides")
    user.click(user.pixel_of(0.2, 0.1, 0))
    assert (user.editor.hit.object, user.editor.hit.front) == ("flipped", False)
    user.keys("Shift+C")
    assert not main(shlex.split(user.copied[-1])[1:])
    assert json.loads(capfd.readouterr().out) == json.loads(user.editor.hit.to_json())
    user.choose("channel_material")
    user.click(user.pixel_of(0.3, 0.1, 0))
    assert user.editor.hit.object == "behind" and not user.editor.document.unsaved
