"""Takes the manual's screenshots: python -m tests.window.pictures FOLDER [NAME ...]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import viewer
from tests.window.desktop import Desktop
from viewer.resources import DEMO, SCENES, WELCOME


def wait_until_idle(window):
    """A still picture is not enough: a feature is found behind it, perhaps after compiling."""

    def ticks():
        return sum(
            map(int, Path(f"/proc/{window.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13])
        )

    def is_idle():
        before = ticks()
        time.sleep(1)
        return ticks() - before <= 2

    window.wait(is_idle, "the work to end")


def picking(window):
    window.pick(493, 497)
    window.move(1000, 560)


def explaining(window):
    window.keys("n", "e")
    window.pick(648, 255)
    window.drag((640, 400), (560, 410), (470, 420))
    window.xdotool("mousemove", "--window", window.id, 300, 360, "click", "--repeat", 2, 5)
    window.move(120, 120)


def measuring(window):
    window.keys("m")
    for pixel in ((760, 480), (500, 165)):
        window.pick(*pixel)
    window.settled_picture()
    window.keys("p")
    for pixel in ((470, 290), (600, 450)):
        window.pick(*pixel)
    window.keys("m")
    window.move(540, 300)


def reading_values(window):
    window.pick(700, 420)
    window.move(560, 330)


def write_wavy_plate(folder):
    x, y = np.mgrid[-2:2:160j, -1.4:1.4:112j].reshape(2, -1)
    corners = np.arange(160 * 112).reshape(160, 112)[:-1, :-1].reshape(-1, 1) + np.array([0, 1, 113, 112])
    height = 0.5 * np.exp(-((x - 0.6) ** 2 + y**2) * 1.5) + 0.12 * np.sin(3 * x) * np.cos(2 * y)
    data = {"temperature": 40 + 90 * height - 6 * x, "pressure": 101.3 + np.cos(x * y)}
    scene = viewer.Scene()
    scene.add(viewer.Mesh(np.c_[x, height, y], corners, vertex_data=data), "plate")
    scene.color_by("temperature")
    viewer.save(scene, folder / "plate.json", viewer.Camera((2.4, 4.6, 6.4), (0, 0, 0)))
    return [folder / "plate.json"]


SHOTS = {
    "values": (write_wavy_plate, reading_values),
    "picking": (WELCOME, picking),
    "explain": (DEMO, explaining),
    "measuring": (SCENES / "bracket.obj", measuring),
}


def main(folder, names):
    folder.mkdir(exist_ok=True)
    subprocess.run([sys.executable, "-m", "viewer", "compile"], check=True)
    for name in names or SHOTS:
        scene, gestures = SHOTS[name]
        with tempfile.TemporaryDirectory() as state, Desktop() as desktop:
            os.environ["PICKVIEW_STATE"] = state
            window = desktop.open(*(scene(Path(state)) if callable(scene) else [scene]), "--print-picks")
            window.pick(640, 40)
            wait_until_idle(window)
            gestures(window)
            wait_until_idle(window)
            Image.fromarray(window.settled_picture()).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
