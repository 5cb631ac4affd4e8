import csv
import json

import numpy as np
import pytest

import viewer
from tests.picking.by_hand import FRONT_VIEWS, SIZE, pixel_of, scene_of, sheet
from viewer.cli import main
from viewer.geometry.transforms import translation

DOWN = (0, 0, -1)
PLY = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
property float heat
property float distance
element face 1
property list uchar int vertex_indices
property int label
end_header
0 0 0 10 1
1 0 0 20 1
0 1 0 30 1
3 0 1 2 -1
"""


def test_a_line_interpolates_floats_and_takes_whole_numbers_from_the_nearer_end():
    values = {"heat": [0.0, 8.0], "label": [3, 4], "flow": [(0.0, 0), (4, 8)]}
    line = viewer.Mesh([(-1, 0, 0), (1, 0, 0)], lines=[(0, 1)], vertex_data=values, face_data={"part": [7]})
    camera = FRONT_VIEWS[1]
    data = viewer.Picker(scene_of(line)).pick(camera, pixel_of(camera, (0.5, 0, 0)), SIZE).data
    assert data == {"heat": pytest.approx(6), "label": 4, "flow": pytest.approx([3, 6]), "part": 7}


def test_a_missing_value_spoils_only_the_spots_that_it_has_weight_in():
    mesh = viewer.Mesh(np.eye(3) * (1, 1, 0), [(0, 1, 2)], vertex_data={"heat": [1, 3, np.nan]})
    picker, origins = viewer.Picker(scene_of(mesh)), [(1, 0, 1), (0.5, 0.5, 1), (0.25, 0.25, 1)]
    assert [picker.cast(origin, DOWN).data["heat"] for origin in origins] == [1, 2, None]
    assert np.array_equal(picker.cast_many(origins, DOWN).data["heat"], [1, 2, np.nan], equal_nan=True)


def test_a_batch_has_the_same_fields_whatever_it_hits():
    scene = scene_of(sheet(1), sheet(1), sheet(1))
    scene.add(sheet(1).with_data(face_data={"label": [-1]}), transform=translation((5, 0, 0)))
    picker = viewer.Picker(scene)
    assert picker.cast_many([(0, 0, 1)], DOWN).data["label"].tolist() == [-1]
    assert picker.cast_many([(0, 0, 1), (5, 0, 1)], DOWN).has_data("label").tolist() == [False, True]
    scene[3].shape = sheet(1)
    assert picker.cast_many([(5, 0, 1)], DOWN).data == {}


def test_the_command_line_carries_the_values(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "part.ply").write_text(PLY)
    (tmp_path / "rays.csv").write_text("0.25,0.5,2,0,0,-1\n9,9,2,0,0,-1\n")
    assert main(["cast", "part.ply", "--rays", "rays.csv", "-o", "hits.csv"]) == 0
    rows = list(csv.DictReader((tmp_path / "hits.csv").read_text().splitlines()))
    assert [[row[name] for name in ("distance", "heat", "data.distance", "label")] for row in rows] == [
        ["2.0", "22.5", "1.0", "-1"],
        ["inf", "", "", ""],
    ]
    assert main(["cast", "part.ply", "--rays", "rays.csv", "-o", "hits.npz", "--fields", "data"]) == 0
    with np.load("hits.npz") as arrays:
        assert arrays["data.heat"][0] == 22.5
    capsys.readouterr()
    line = "pick part.ply --pixel 50 50 --size 101 101 --eye 0.25 0.5 3 --target 0.25 0.5 0 --up 0 1 0"
    assert main(line.split()) == 0
    assert json.loads(capsys.readouterr().out)["data"]["heat"] == pytest.approx(22.5)


def test_labels_that_are_stored_as_floats_are_not_blended():
    values = {"region_id": [1.0, 5, 9], "heat": [1.0, 5, 9], "label_score": [1.0, 5, 9.5]}
    picker = viewer.Picker(viewer.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], vertex_data=values))
    ray = (0.75, 0, 1), (0, 0, -1)
    assert picker.cast(*ray).data == {"region_id": 5, "heat": 4, "label_score": 4}
    assert picker.cast_many([ray[0]], [ray[1]]).data["region_id"].tolist() == [5]
