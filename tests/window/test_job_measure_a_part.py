"""A hole's diameter, the distance between two holes, a wall in section and a volume, sent as a report."""

import re

import numpy as np
import pytest

import viewer
from tests.features.parts import extruded, revolved, rounded_rectangle
from viewer.geometry.transforms import translation
from viewer.ui import theme

SIZE, SIDES = (1280, 720), 96
CAMERA = viewer.Camera((35, -190, 125), (0, 0, 10), (0, 0, 1), fov=30)


def assembly():
    """Two bushings, 64 mm apart, on a plate."""
    scene = viewer.Scene()
    scene.unit, scene.up = "mm", (0, 0, 1)
    scene.add(viewer.Mesh(*extruded(rounded_rectangle(112, 56, 10, 12), 6)), "plate", color="#8c9bb0")
    bushing = viewer.Mesh(*revolved([(9, 0), (16, 0), (16, 22), (9, 22), (9, 0)], SIDES))
    for name, x in (("left bushing", -32), ("right bushing", 32)):
        scene.add(bushing, name, translation((x, 0, 6)), color="#4f9fb8")
    return scene


def test_an_assembly_is_measured_and_reported(desktop, tmp_path):
    viewer.save(assembly(), tmp_path / "assembly.json", CAMERA)
    window = desktop.open(tmp_path / "assembly.json", "--size", *SIZE, "--print-picks")

    def pixel_of(*point):
        return CAMERA.project(point, SIZE)[0].round().astype(int).tolist()

    def shows(colour, x, y):
        return np.allclose(window.picture()[y, x], np.multiply(colour.dark[:3], 255), atol=2)

    def command(words):
        window.keys("ctrl+p")
        window.type(words)
        window.wait(lambda: shows(theme.ACTIVE, 640, 88), "the search box")
        window.settled_picture()
        window.keys("Return")
        window.wait(lambda: not shows(theme.ACTIVE, 640, 88), "the command")

    left_bore, right_bore = pixel_of(-37, 7.48, 23), pixel_of(27, 7.48, 23)
    window.keys("m")
    for pixel in (left_bore, left_bore, left_bore, right_bore):  # The same thing twice keeps its size.
        window.pick(*pixel)
    command("section along y")
    command("wall thickness")
    assert window.pick(*pixel_of(45.5, 0, 15))["kind"] == "cap"

    x, y = pixel_of(-44, 0, 20)
    window.xdotool("mousemove", "--window", window.id, x, y, "click", 3)
    window.wait(lambda: shows(theme.POPUP, x + 13, y + 38), "the menu")
    window.click(x + 60, y + 38)  # Its second entry measures the volume.
    window.move(640, 640)
    window.keep_picture("job-measure-a-part")

    command("report")
    report = tmp_path / "assembly-report.html"
    window.wait(lambda: report.exists() or window.keys("Return"), "the report")
    text = report.read_text(encoding="utf-8")
    assert all(words in text for words in ("18.000 mm", "64.000 mm", "left bushing"))
    wall = float(re.search(r"Wall thickness.*?([\d.]+) mm", text, re.DOTALL)[1])
    assert wall == pytest.approx(7, abs=0.02)  # between facets
    polygon = SIDES / 2 * np.sin(2 * np.pi / SIDES)
    assert f"{polygon * (16**2 - 9**2) * 22:.6g} mm³" in text
    assert window.errors == ""
