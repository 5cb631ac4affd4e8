"""Hide a class of a survey and read a height; go to the largest value of a result."""

import json

import laspy
import numpy as np
import pytest
import pyvista

GROUND, TREES, BUILDING = 2, 5, 6
CORNER = np.array([500_000, 4_100_000, 0])


def height_at(x, y):
    return 210 + 3 * np.sin(x / 17) + 2 * np.cos(y / 13)


def write_survey(path):
    """A wood in the middle, which covers the ground, and a hall beside it."""
    random = np.random.default_rng(0)
    x, y = random.uniform(-60, 60, (2, 40_000))
    is_roof = (np.abs(x - 36) < 14) & (np.abs(y + 36) < 9)
    ground = np.column_stack([x, y, np.where(is_roof, 224 - np.abs(y + 36) / 2, height_at(x, y))])
    crowns = random.normal(size=(40, 400, 3))
    trunks = np.vstack([(0, 0, 212), random.normal((0, 0, 221), (16, 16, 1), (39, 3))])
    trees = (trunks[:, None] + 6 * crowns / np.linalg.norm(crowns, axis=2, keepdims=True)).reshape(-1, 3)
    header = laspy.LasHeader(point_format=1)
    header.offsets, header.scales = CORNER, [0.001] * 3
    survey = laspy.LasData(header)
    survey.xyz = np.vstack([ground, trees]) + CORNER
    survey.classification = np.r_[np.where(is_roof, BUILDING, GROUND), np.full(len(trees), TREES)]
    survey.write(path)
    return survey


def command(window, words):
    window.keys("ctrl+p")
    window.type(words)
    window.keys("Return")


def test_job_hide_a_class_and_read_a_height(desktop, tmp_path):
    survey = write_survey(path := tmp_path / "survey.laz")
    window = desktop.open(path, "--size", 1100, 680, "--print-picks")
    assert window.pick(550, 320)["data"]["classification"] == TREES
    window.keep_picture("job-read-values")
    command(window, "hide the class")
    window.wait_for_title("*")
    hit = window.pick(550, 320)
    assert hit["data"]["classification"] == GROUND
    assert hit["point"] == pytest.approx(survey.xyz[hit["face"]], abs=1e-9, rel=0)
    assert hit["point"][2] == pytest.approx(height_at(*(hit["point"] - CORNER)[:2]), abs=0.002)
    window.keys("j")
    assert window.pick(550, 320)["face"] == hit["face"], "the class stays hidden under other colours"
    assert window.errors == ""


def test_job_find_the_largest_value(desktop, tmp_path):
    block = pyvista.ImageData(dimensions=(21, 11, 6)).cast_to_unstructured_grid()
    block["stress"] = 250 / (1 + ((block.points - (14, 10, 2)) ** 2).sum(axis=1) / 20)  # on the far side
    block.save(path := tmp_path / "result.vtu")
    window = desktop.open(path, "--size", 1100, 680, "--print-picks")
    assert window.pick(550, 340)["data"]["stress"] < 250
    command(window, "go to the largest")

    def copied_peak():
        window.keys("c")
        hit = json.loads(window.clipboard or "null")
        return hit and hit["data"]["stress"] == 250 and hit

    assert window.wait(copied_peak, "the largest value")["point"] == [14, 10, 2]
    assert window.errors == ""
