"""On an animated, textured character, read the texel and the joint weights under a spot in mid-stride."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageColor

import viewer
from tests.scenes.robot import DARK
from viewer.resources import SCENES

SIZE = (1280, 720)
VIEW = {"eye": (1.55, 1.05, 2.35), "target": (0, 0.57, 0), "fov": 32}


def test_the_texel_and_the_joint_weights_in_mid_stride(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    model = shutil.copy(SCENES / "robot.glb", tmp_path)
    view = ["--eye", *VIEW["eye"], "--target", *VIEW["target"], "--fov", VIEW["fov"]]
    window = desktop.open(model, "--print-picks", "--size", *SIZE, *view)
    window.wait_for_title("robot.glb")
    assert window.pick(900, 100) is None

    window.keys(*["alt+period"] * 9)
    scene = viewer.load(model, animation="Walk", time=0.297)
    knee, camera = scene["left knee"].world_from_object[:3, 3], viewer.Camera(**VIEW)
    pixel = np.rint(camera.project(knee + np.array([0, 0.03, 0]), SIZE)[0]).astype(int).tolist()
    hit = window.pick(*pixel)

    assert hit == json.loads(viewer.Picker(scene).pick(camera, pixel, SIZE).to_json())
    assert sorted(hit["joints"]) == ["left hip", "left knee"] and sum(hit["weights"]) == pytest.approx(1)
    texel = hit["texels"]["base_color"]
    assert (texel["texture"], tuple(texel["rgba"][:3])) == ("paint", ImageColor.getrgb(DARK)), (
        "a stripe of the leg"
    )
    assert texel["texel"] == [int(256 * each) for each in hit["uv"]]
    window.keep_picture("job-debug-a-character")

    x, y = np.rint(camera.project((0, 1.06, 0), SIZE)[0]).astype(int)
    window.keys("ctrl+j")
    window.wait(lambda: window.picture()[y, x, 1] < 60, "the head, which no leg moves, to turn dark")

    window.keys("space")
    window.wait(lambda: window.pick(*pixel) != hit, "the walk to go on")
    moving = window.pick(*np.rint(camera.project((0, 0.6, 0), SIZE)[0]).astype(int))
    window.keys("shift+c")
    command = shlex.split(window.wait(lambda: window.clipboard, "the command"))
    printed = subprocess.run([sys.executable, "-m", "viewer", *command[1:]], capture_output=True, check=True)
    assert json.loads(printed.stdout) == moving
    assert window.quit() == 0 and window.errors == ""
