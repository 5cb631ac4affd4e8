import csv
import json

import numpy as np
import pytest

import viewer
from tests.formats.scene_file.files import OTHER_SQUARE, SQUARE, anchor_on, put
from viewer.editor.files.landmark_files import load_landmarks, save_landmarks
from viewer.formats.common.notices import outcome_of
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.landmarks import SUFFIXES, read_landmarks
from viewer.formats.landmarks.columns import WRITTEN
from viewer.geometry.transforms import rotation, translation
from viewer.scene.annotations.anchoring import position_of
from viewer.scene.annotations.types import Anchor, Landmark


@pytest.fixture
def scene(tmp_path):
    scene = viewer.load(put(tmp_path / "first.obj", SQUARE))
    scene.landmarks = (Landmark("tip", anchor_on(scene, 0, 0, (0.25, 0.25, 0.5))),)
    return scene


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_imported_landmark_keeps_its_digits_and_follows_a_move(scene, tmp_path, suffix):
    scene[0].transform = rotation((1, 2, 3), 40)
    before = position_of(scene, scene.landmarks[0].anchor)
    save_landmarks(scene, tmp_path / f"a{suffix}")
    (tip,) = load_landmarks(scene, tmp_path / f"a{suffix}")
    assert position_of(scene, tip.anchor) == before and scene.notices == []
    scene[0].transform = translation((0, 0, 9))
    assert position_of(scene, tip.anchor) == pytest.approx((0.75, 0.5, 9))


@pytest.mark.parametrize("suffix", [".csv", ".json"])
def test_landmarks_carry_over_to_the_same_topology_only(scene, tmp_path, suffix):
    save_landmarks(scene, path := tmp_path / f"a{suffix}")
    bent = viewer.load(put(tmp_path / "second.obj", SQUARE.replace("v 1 1 0", "v 1 1 4")))
    assert load_landmarks(bent, path)[0].anchor.position == (0.75, 0.5, 2) and "Moved" in bent.notices[0]
    other = viewer.load(put(tmp_path / "other" / "first.obj", OTHER_SQUARE))
    assert load_landmarks(other, path)[0].anchor.position == (0.75, 0.5, 0) and other.notices == []
    lifted = viewer.load(put(tmp_path / "lifted" / "first.obj", OTHER_SQUARE.replace(" 0\n", " 1\n")))
    assert load_landmarks(lifted, path)[0].anchor == Anchor((0.75, 0.5, 0), detached=True)
    assert "Detached" in lifted.notices[0]


def test_a_triangle_of_unknown_topology_counts_only_where_no_position_contradicts_it(scene, tmp_path):
    rows = "name,x,y,z,triangle,b0,b1,b2\nagrees,1,1,0,0,0,0,1\nbare,,,,1,0,0,1\nelsewhere,5,5,5,0,0,0,1\n"
    agrees, bare, elsewhere = (mark.anchor for mark in load_landmarks(scene, put(tmp_path / "a.csv", rows)))
    assert (agrees.object_id, bare.position, elsewhere) == (0, (0, 1, 0), Anchor((5, 5, 5), detached=True))


def test_a_clouds_point_comes_back_from_csv(tmp_path):
    scene = viewer.Scene()
    scene.add(viewer.Mesh([[0, 0, 0], [1, 2, 3]]), "=cloud")
    scene.landmarks = (Landmark("dot", anchor_on(scene, 0, 1, (1.0,), "point")),)
    save_landmarks(scene, tmp_path / "a.csv")
    assert load_landmarks(scene, tmp_path / "a.csv") == scene.landmarks


def test_a_position_off_the_model_stays_and_is_named(scene, tmp_path):
    (far,) = load_landmarks(scene, put(tmp_path / "a.csv", "far,0.5,0.5,3\n"))
    assert far.anchor == Anchor((0.5, 0.5, 3)) and '"far"' in scene.notices[0]


def test_models_that_differ_in_suffix_have_a_sidecar_each():
    assert sidecar_of("scans/a.ply") != sidecar_of("scans/a.stl")


def markups(positions, **settings):
    points = [{"label": f"p{number}", "position": each} for number, each in enumerate(positions)]
    return json.dumps({"markups": [{"controlPoints": points, **settings}]})


def positions(scene, landmarks):
    return [position_of(scene, each.anchor) for each in landmarks]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_point_near_the_model_is_tied_and_keeps_its_gap(scene, tmp_path, suffix):
    scene.landmarks = load_landmarks(scene, put(tmp_path / "near.txt", "a,0.3,0.6,0.007\n"))
    assert "gap to it is 0.007" in scene.notices[0]
    save_landmarks(scene, tmp_path / f"a{suffix}")
    (again,) = load_landmarks(scene, tmp_path / f"a{suffix}")
    assert position_of(scene, again.anchor) == (0.3, 0.6, 0.007) and not any(map(outcome_of, scene.notices))
    scene[0].transform = translation((0, 0, 9))
    assert position_of(scene, again.anchor) == pytest.approx((0.3, 0.6, 9.007))


def test_a_point_is_tied_to_what_is_hidden_too(scene, tmp_path):
    scene.set_hidden_elements(0, np.array([True, False]))
    scene[0].visible = False
    (mark,) = load_landmarks(scene, put(tmp_path / "a.txt", "a,0.75,0.25,0\n"))
    assert (mark.anchor.object_id, mark.anchor.element) == (0, 0)
    assert not scene[0].visible and scene.hidden_elements(0).tolist() == [True, False]


def test_a_gap_does_not_hide_a_small_change_of_the_model(scene, tmp_path):
    scene.landmarks = load_landmarks(scene, put(tmp_path / "near.txt", "a,0.3,0.6,0.007\n"))
    save_landmarks(scene, tmp_path / "a.csv")
    raised = viewer.load(put(tmp_path / "raised.obj", SQUARE.replace(" 0\n", " 0.002\n")))
    load_landmarks(raised, tmp_path / "a.csv")
    assert "Moved" in raised.notices[0]


def test_points_that_fit_only_mirrored_are_told_and_mirrored_on_request(scene, tmp_path):
    path = put(tmp_path / "a.mrk.json", markups([(-0.25, -0.5, 0), (-0.75, -0.5, 0)]))
    assert positions(scene, load_landmarks(scene, path))[0] == (-0.25, -0.5, 0)
    assert "LPS and RAS" in scene.notices[-1]
    scene.notices = []
    assert positions(scene, load_landmarks(scene, path, mirror=True)) == [(0.25, 0.5, 0), (0.75, 0.5, 0)]
    assert scene.notices == []


@pytest.mark.parametrize(
    ("model_unit", "stated", "written"),
    [
        ("mm", "um", (250, 700, 0)),
        (None, "um", (250, 700, 0)),
        (None, ["um", "UCUM", "micrometer"], (250, 700, 0)),
        ("m", "mm", (250, 700, 0)),
        ("µm", "um", (0.25, 0.7, 0)),
        (None, "um", (0.25, 0.7, 0)),
        ("m", "mm", (0.25, 0.7, 0)),
    ],
)
def test_a_stated_unit_is_converted_unless_the_model_belies_it(scene, tmp_path, model_unit, stated, written):
    scene.unit = model_unit
    path = put(tmp_path / "a.mrk.json", markups([written], coordinateUnits=stated))
    (mark,) = load_landmarks(scene, path)
    assert (mark.anchor.object_id, mark.anchor.position) == (0, (0.25, 0.7, 0))


def test_a_table_carries_the_values_at_its_points(tmp_path):
    scene = viewer.Scene()
    data = {"vertex_data": {"x": [0.0, 4, 8], "flow": [[1.0, 2]] * 3}, "face_data": {"label": [7]}}
    scene.add(viewer.Mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]], **data), "plate")
    scene.landmarks = Landmark("a", anchor_on(scene, 0, 0, (0.5, 0.25, 0.25))), Landmark("b", None)
    save_landmarks(scene, path := tmp_path / "a.csv")
    first, second = csv.DictReader(path.read_text().splitlines())
    assert {key: cell for key, cell in first.items() if key not in WRITTEN} == {
        "data.x": "3.0",
        "flow_0": "1.0",
        "flow_1": "2.0",
        "label": "7",
    }
    assert second["data.x"] == "" and load_landmarks(scene, path) == scene.landmarks


@pytest.mark.parametrize("suffix", [".fcsv", ".mrk.json"])
@pytest.mark.parametrize(
    ("comment", "in_slicer"), [("where 1 unit = 1000.000000 mm", 750), ("units: m", 0.75)]
)
def test_slicer_gets_the_numbers_that_it_gives_the_model(tmp_path, suffix, comment, in_slicer):
    scene = viewer.load(put(tmp_path / "bone.obj", f"# {comment}\n{SQUARE}"))
    scene.landmarks = (Landmark("tip", anchor_on(scene, 0, 0, (0.25, 0.25, 0.5))),)
    save_landmarks(scene, path := tmp_path / f"a{suffix}")
    assert scene.unit == "m" and read_landmarks(path)[0].position[0] == in_slicer
    assert positions(scene, load_landmarks(scene, path)) == [(0.75, 0.5, 0)]
