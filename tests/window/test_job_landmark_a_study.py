"""Landmark three specimens with a template that has a curve, export the study, and read it back."""

import numpy as np
import pytest

from tests.comparing.models import lump

LANDMARKS = (540, 400), (650, 290), (760, 370)
CURVE = LANDMARKS[0], (610, 420), (700, 410), LANDMARKS[2]
SEMILANDMARKS = 10


def test_three_specimens_become_one_tps_file(desktop, tmp_path):
    (folder := tmp_path / "stones").mkdir()
    for number in (1, 2, 3):
        lump().apply_scale((9 + number, 10, 11)).export(folder / f"stone{number}.ply")
    (template := tmp_path / "protocol.txt").write_text(f"tip\ncrown\nheel\nridge (curve {SEMILANDMARKS})\n")
    window = desktop.open(folder, "--template", template, "--print-picks")
    window.keys("v")  # With no snapping, a landmark lies where the click is.
    clicked = []
    for number in (1, 2, 3):
        window.wait_for_title(f"({number} of 3)")
        clicked.append([window.pick(*pixel)["point"] for pixel in (*LANDMARKS, *CURVE)][:3])
        window.keys("Return")
        if number < 3:
            window.keys("Next")
    window.move(1000, 600)
    window.settled_picture()
    window.keep_picture("job-landmark-a-study")
    window.keys("ctrl+p")
    window.type("all specimens tps")
    window.keys("Return")
    window.wait((folder / "stone3.ply.landmarks.json").exists, "the last specimen's file")
    window.wait(lambda: window.keys("Return") or (folder / "landmarks.tps").exists(), "the study")

    count, lines = 3 + SEMILANDMARKS, (folder / "landmarks.tps").read_text().splitlines()
    for number, block in enumerate(np.reshape(lines, (3, -1))):
        assert block[0] == f"LM3={count}" and block[-1] == f"ID=stone{number + 1}"
        points = np.loadtxt(block[1 : 1 + count])
        assert points[:3] == pytest.approx(np.array(clicked[number]))
        assert points[[3, -1]] == pytest.approx(points[[0, 2]])
        steps = np.linalg.norm(np.diff(points[3:], axis=0), axis=1)
        assert steps.min() > 0.9 * steps.max()
    assert not window.errors
