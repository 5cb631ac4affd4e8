import pytest

import viewer
from tests.formats.scene_file.files import OTHER_SQUARE, SQUARE, anchor_on, put
from viewer.editor.files.landmark_files import load_landmarks, save_landmarks, sidecar_of
from viewer.formats.landmarks import SUFFIXES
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
    assert load_landmarks(other, path)[0].anchor == Anchor((0.75, 0.5, 0), detached=True)
    assert "Detached" in other.notices[0]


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
