import csv
import json

import numpy as np
import pytest

from tests.solids.samples import block
from viewer.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """In a folder with two blocks, 2 apart, in `pair.obj`."""
    monkeypatch.chdir(tmp_path)
    lines = []
    for name, corners in {"big": block((0, 0, 0), (8, 8, 8)), "small": block((10, 0, 0), (12, 2, 6))}.items():
        lines += [
            f"o {name}",
            *("v {} {} {}\nv {} {} {}\nv {} {} {}\nf -3 -2 -1".format(*each.ravel()) for each in corners),
        ]
    (tmp_path / "pair.obj").write_text("\n".join(lines) + "\n")

    def run(command, words, status=0):
        assert main([command, "pair.obj", *words.split()]) == status
        printed = capfd.readouterr()
        return printed.err if status else printed.out

    return run


def test_section(run, tmp_path):
    cut = json.loads(run("section", "-o cut.svg z=5"))
    assert (cut["area"], cut["perimeter"]) == (68, 40) and (tmp_path / "cut.svg").exists()
    assert [(each["path"], each["area"]) for each in cut["objects"]] == [("big", 64), ("small", 4)]
    assert json.loads(run("section", "Z -1,4,0,0,-1,0"))["area"] == 32
    assert "has no section" in run("section", "", 1)
    assert "is not a plane" in run("section", "w=3", 1)


def test_rays_and_pixels_meet_the_cap_unless_it_is_off(run):
    ray, view = "--ray 3 4 20 0 0 -1", "--pixel 640 360 --eye 3 4 20 --target 3 4 0"
    for command, words in (("cast", ray), ("pick", view)):
        hit = json.loads(run(command, f"{words} --section z=5"))
        assert (hit["kind"], hit["point"][2]) == ("cap", 5)
        assert json.loads(run(command, f"{words} --section z=5 --no-cap"))["point"][2] == 0


def test_properties_and_gap(run):
    assert json.loads(run("properties", ""))["volume"] == pytest.approx(536)
    assert json.loads(run("properties", "small"))["size"] == [2, 2, 6]
    assert json.loads(run("properties", "big small --gap"))["gap"] == 2
    assert "no objects are called 'lid'" in run("properties", "lid", 1)


def test_closest(run, tmp_path):
    assert json.loads(run("closest", "--point 3 4 7"))["signed_distance"] == -1
    assert json.loads(run("closest", "--point 3 4 70 --max-distance 1")) is None
    (tmp_path / "probed.csv").write_text("\ufeffName;X;Y;Z\r\na;3;4;8,5\r\nb;11;1;0,25\r\n", "utf-8")
    rows = list(csv.DictReader(run("closest", "--points probed.csv").splitlines()))
    assert [(float(row["signed_distance"]), row["object"]) for row in rows] == [
        (0.5, "big"),
        (-0.25, "small"),
    ]
    np.save(tmp_path / "probed.npy", [[3, 4, 9]])
    run("closest", "--points probed.npy -o found.npz")
    assert np.load(tmp_path / "found.npz")["point"].tolist() == [[3, 4, 8]]
