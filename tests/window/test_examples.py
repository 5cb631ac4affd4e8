"""The programs of docs/examples, run as a reader would. The notebook is run in tests/notebook."""

import json
import re
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.window.desktop import until
from viewer.resources import DEMO, SCENES

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def example(desktop, tmp_path):
    shutil.copytree(SCENES, tmp_path / "scenes")
    return lambda name, *arguments: desktop.open(
        EXAMPLES / name, *arguments, program=(sys.executable, "-u"), cwd=tmp_path
    )


def numbers_in(line):
    return [float(each) for each in re.findall(r"-?\d+\.\d+(?:e-?\d+)?", line)]


def test_a_click_makes_a_ripple_that_a_later_click_meets(example):
    window = example("simulation.py")
    window.click(640, 360)
    assert numbers_in(window.next_line()) == pytest.approx([0, 0, 0], abs=0.01)

    def height():
        window.click(660, 380)
        return numbers_in(window.next_line())[2]

    assert abs(until(height, "a wave")) < 0.5
    assert window.quit() == 0 and not window.errors


def test_labels_are_written_under_the_files_face_numbers(example, tmp_path):
    (model := tmp_path / "strip.obj").write_text(
        "".join(f"v {x} {y} 0\n" for x in range(4) for y in (0, 1)) + "f 1 3 4 2\nf 3 5 6 4\nf 5 7 8 6\n"
    )
    table = tmp_path / "strip.labels.csv"
    table.write_text("face,label\n0,3\n1,0\n2,0\n")
    window = example("label_faces.py", model)
    window.click(640, 360)

    def is_labelled():
        window.keys("F3")
        return table.read_text() == "face,label\n0,3\n1,2\n2,0\n"

    window.wait(is_labelled, "the middle face's label")
    assert window.quit() == 0 and not window.errors


def test_lifted_pixels_project_back_onto_themselves(tmp_path, monkeypatch):
    shutil.copytree(SCENES, tmp_path / "scenes")
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(EXAMPLES / "lift_pixels.py"))
    cloud = viewer.load("lifted.xyz")[0].shape
    projected = (
        np.c_[cloud.vertices, np.ones(len(cloud.vertices))] @ (names["k"] @ names["camera_from_world"]).T
    )
    rows_and_columns = projected[:, 1::-1] / projected[:, 2:]
    assert np.allclose(rows_and_columns, np.argwhere(names["hits"].hit), atol=1e-3)
    assert cloud.colors and names["hits"][170, 260].object == "ball behind the hole"


def test_a_lidar_return_lies_on_the_model_at_its_range(example):
    window = example("lidar_sweep.py")
    assert re.fullmatch(r"[\d,]+ of 115,200 beams returned", window.next_line())

    def coloured():
        return np.argwhere(np.ptp(window.picture()[200:520, 500:900], axis=2) > 60).tolist()

    pixels = window.wait(coloured, "the cloud")
    y, x = np.add(pixels[len(pixels) // 2], (200, 500))
    window.click(x, y)
    hit = json.loads(window.next_line())
    assert viewer.Picker(DEMO).closest(hit["point"]).distance < 1e-9
    assert hit["data"]["range"] == pytest.approx(np.linalg.norm(np.subtract(hit["point"], (0, 1.5, 2.5))))
    assert window.quit() == 0 and not window.errors


def test_the_triangle_picked_in_ones_own_window_is_the_one_that_opengl_drew_there(example):
    window = example("own_window.py")
    for x, y in ((440, 250), (560, 290)):
        window.click(x, y)
        window.wait(lambda: window.next_line().startswith("Hit("), "the hit")
        window.wait(lambda x=x, y=y: window.picture()[y, x, 2] == 0, "the triangle to turn orange")
    assert window.picture()[250, 440, 2] > 0
