"""Takes the manual's screenshots: python -m tests.window.pictures FOLDER"""

import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.window.desktop import Desktop
from viewer.resources import DEMO, SCENES


def picking(window):
    window.pick(405, 452)
    window.move(620, 335)


def explaining(window):
    window.keys("n", "e")
    window.pick(610, 330)
    window.drag((640, 400), (560, 410), (470, 420))
    window.xdotool("mousemove", "--window", window.id, 300, 360, "click", "--repeat", 2, 5)
    window.move(120, 120)


def measuring(window):
    window.keys("5", "m")
    for pixel in ((538, 140), (900, 486)):
        window.pick(*pixel)
    window.settled_picture()
    window.click(170, 162)  # Wall thickness
    window.pick(760, 520)
    window.keys("p")
    for pixel in ((470, 290), (600, 450)):
        window.pick(*pixel)
    window.keys("m")
    window.move(850, 460)


SHOTS = {
    "picking": (DEMO, picking),
    "explain": (DEMO, explaining),
    "measuring": (SCENES / "bracket.obj", measuring),
}


def main(folder):
    folder.mkdir(exist_ok=True)
    for name, (scene, gestures) in SHOTS.items():
        with tempfile.TemporaryDirectory() as state, Desktop() as desktop:
            os.environ["PICKVIEW_STATE"] = state
            window = desktop.open(scene, "--print-picks")
            window.pick(640, 40)
            gestures(window)
            Image.fromarray(window.settled_picture()).save(folder / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
