"""A folder of scans, worked through in the window and exported as a study."""

import csv
import json
import shutil
import subprocess

import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, SHIFT, User, sheet_text
from viewer.cli import main
from viewer.editor.files import data_set, exporting
from viewer.editor.specimens.sidecars import read_beside, write_beside
from viewer.editor.state.document import Document
from viewer.editor.state.history import placement
from viewer.editor.tools.landmark import with_template
from viewer.formats.common.notices import Outcome, outcome_of
from viewer.formats.common.sidecar import sidecar_of
from viewer.formats.landmarks import read_landmarks
from viewer.geometry.transforms import rotation, scaling, translation

A, B, C = (450, 220), (330, 280), (500, 380)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for number in (1, 2, 10):
        (folder / f"scan{number}.obj").write_text(sheet_text(number / 10))
    return folder


@pytest.fixture
def user(folder, tmp_path):
    (tmp_path / "names.txt").write_text("nose\nchin\n")
    user = User.opening(folder)
    data_set.use_template(user.editor, tmp_path / "names.txt")
    user.editor.tools.snapping.enabled = False
    return user


def move(user, matrix):
    objects = user.scene.with_descendants([0])[:1]
    user.editor.history.apply(placement(user.scene, "Move", objects, matrix[None]))
    user.wait()


def step(user, key="Page Down"):
    user.keys(key)
    user.editor.viewport.camera = FACE_ON


def stored(path):
    return {entry.name: entry.position for entry in read_landmarks(path)}


def export(user, label, path):
    user.choose(label)
    title = user.editor.prompts.file_request.title
    user.choose_file(path)
    return title


@pytest.mark.parametrize("through_a_scene_file", [False, True])
def test_a_turned_scan_exports_in_its_own_coordinates(user, tmp_path, through_a_scene_file):
    user.click(A)
    on_the_file = user.landmarks["nose"]
    move(user, translation((5, 0, 0)) @ rotation((1, 2, 3), 70))
    if through_a_scene_file:
        viewer.save(user.scene, tmp_path / "turned.json")
        user = User.opening(tmp_path / "turned.json")
    assert "scan1.obj" in export(user, "MeshLab (.pp)…", tmp_path / "a.pp")
    assert stored(tmp_path / "a.pp")["nose"] == pytest.approx(on_the_file, abs=1e-12)
    assert user.landmarks["nose"] != pytest.approx(on_the_file)


def test_a_model_that_a_scene_file_places_exports_in_its_own_coordinates(folder, tmp_path):
    group = {"name": "jig", "position": [0, 0, 2], "children": [{"file": "scans/scan1.obj", "scale": 2}]}
    (tmp_path / "jig.json").write_text(json.dumps({"version": 1, "objects": [group]}))
    user = User.opening(tmp_path / "jig.json")
    user.keys("P")
    user.click(A)
    export(user, "CSV…", tmp_path / "a.csv")
    x, y, _ = user.landmarks["L1"]
    assert stored(tmp_path / "a.csv")["L1"] == pytest.approx((x / 2, y / 2, 0.1))


def test_a_turned_scans_selection_exports_where_the_file_has_it(user, folder, tmp_path):
    move(user, rotation((1, 2, 3), 70))
    user.keys("3", "Ctrl+A")
    corners = sorted(viewer.load(folder / "scan1.obj")[0].shape.vertices.tolist())
    export(user, "Export selection as a mesh or cloud…", tmp_path / "part.ply")
    assert sorted(viewer.load(tmp_path / "part.ply")[0].shape.vertices.tolist()) == corners
    export(user, "Export selection…", tmp_path / "part.csv")
    rows = csv.DictReader((tmp_path / "part.csv").read_text().splitlines())
    assert sorted([float(row[axis]) for axis in "xyz"] for row in rows) == corners


@pytest.mark.parametrize(("size", "frame"), [(1, "scan1.obj"), (2, "world")])
def test_measurements_export_with_the_values_on_the_screen(user, tmp_path, size, frame):
    user.choose("Distance")
    user.click((400, 200))
    user.click((500, 200))
    move(user, rotation((1, 2, 3), 70) @ scaling(size))
    assert frame in export(user, "Export measurements…", tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert float(row["value"]) == pytest.approx(size)
    assert (row["name"], row["parts"]) == ("Distance", "scan1")


@pytest.mark.parametrize("units", [{}, {"unit": "in"}, {"file_unit": "cm"}, {"unit": "m", "file_unit": "cm"}])
def test_a_sidecar_holds_the_files_own_numbers_in_any_unit(tmp_path, units):
    (model := tmp_path / "a.obj").write_text("# units: mm\n" + sheet_text())
    (tmp_path / "a.csv").write_text("on,1,0.5,0.01\noff,1,0.5,9\n")
    main(["landmarks", str(model), "--from", str(tmp_path / "a.csv"), "-o", str(sidecar_of(model))])
    document = Document(scene := viewer.load(model, **units), [model])
    assert read_beside(document) == [] and Outcome.FOLLOWED not in map(outcome_of, scene.notices)
    half_width = scene.bounds[1, 0] / 2
    found = [viewer.position_of(scene, each.anchor)[2] / half_width for each in scene.landmarks]
    assert found == pytest.approx([0.01, 9])
    write_beside(document)
    assert json.loads(sidecar_of(model).read_text())["unit"] == "mm"
    assert stored(sidecar_of(model)) == {
        "on": pytest.approx((1, 0.5, 0.01)),
        "off": pytest.approx((1, 0.5, 9)),
    }


def test_a_sidecar_finds_its_point_in_a_cloud_that_was_sorted_anew(tmp_path):
    points = np.random.default_rng(0).normal(size=(500, 3))
    np.savetxt(model := tmp_path / "a.xyz", points)
    document = Document(scene := viewer.load(model), [model])
    scene.landmarks = [viewer.Landmark("a", viewer.anchor_of(viewer.Picker(scene).closest(points[7])))]
    write_beside(document)
    np.savetxt(model, points[::-1])
    read_beside(document := Document(viewer.load(model), [model]))
    assert document.scene.landmarks[0].anchor.element == 492


def test_several_models_export_in_the_world(folder, tmp_path):
    user = User.opening(folder / "scan1.obj", folder / "scan2.obj")
    user.keys("P")
    user.click(A)
    assert "world" in export(user, "CSV…", tmp_path / "a.csv")


def test_points_are_imported_onto_a_turned_scan(user, tmp_path):
    move(user, rotation((1, 0, 0), 90))
    (tmp_path / "a.csv").write_text("chin,1,1.5,0.1\n")
    exporting.import_landmarks(user.editor, tmp_path / "a.csv")
    user.wait()
    assert list(user.landmarks) == ["nose", "chin"] and user.landmarks["chin"] == pytest.approx(
        (1, -0.1, 1.5)
    )


def test_a_point_just_under_the_surface_can_be_dragged(user, tmp_path):
    (tmp_path / "a.csv").write_text("nose,1,1,0.06\n")
    exporting.import_landmarks(user.editor, tmp_path / "a.csv")
    user.wait()
    user.drag(user.pixel_of(1, 1, 0), (450, 300), (400, 300))
    assert user.landmarks["nose"] == pytest.approx((0, 0, 0.1), abs=0.01)


def test_the_window_offers_to_mirror(tmp_path):
    (tmp_path / "a.obj").write_text("v 1 1 0\nv 3 1 0\nv 1 3 0\nf 1 2 3\n")
    (tmp_path / "a.csv").write_text("tip,-1.5,-1.25,0\n")
    user = User.opening(tmp_path / "a.obj")
    exporting.import_landmarks(user.editor, tmp_path / "a.csv")
    user.wait()
    user.answer("Mirror them")
    assert user.landmarks == {"tip": (1.5, 1.25, 0)} and user.problems == []


def test_delete_keeps_a_templates_name_for_the_next_click(user):
    user.click(A)
    user.keys("Delete", "Delete")
    user.click(B)
    assert [(each.name, bool(each.anchor)) for each in user.scene.landmarks] == [
        ("nose", True),
        ("chin", False),
    ]


def test_a_click_after_the_last_name_adds_nothing_unless_shift_is_held(user):
    for pixel in (A, B, C):
        user.click(pixel)
    assert list(user.landmarks) == ["nose", "chin"] and "Shift" in user.note
    user.click(C, SHIFT)
    assert list(user.landmarks) == ["nose", "chin", "L3"]
    user.keys("Delete")
    assert list(user.landmarks) == ["nose", "chin"]


def test_measurements_come_back_with_their_scan(user):
    for _ in range(2):
        user.choose("Measure")
        user.click(A)
        user.click(B)
        before = user.scene.measurements
        step(user)
        assert not user.editor.prompts.waiting and user.scene.measurements == ()
        step(user, "Page Up")
        assert user.scene.measurements == before
    assert len(before) == 2 and not user.editor.document.unsaved


def test_saving_and_stepping_go_on_after_another_edit(user, folder):
    user.click(A)
    nose = user.landmarks["nose"]
    move(user, rotation((0, 0, 1), 30))
    user.keys("Ctrl+S")
    assert not user.editor.prompts.waiting and stored(sidecar_of(folder / "scan1.obj"))["nose"] == nose
    step(user)
    user.answer("Go on")
    move(user, scaling(2))
    step(user)
    assert user.editor.document.title == "scan10.obj" and not user.editor.prompts.waiting


def test_saving_beside_a_scan_that_was_renamed_says_so(user, folder):
    user.click(A)
    (folder / "scan1.obj").rename(folder / "other.obj")
    user.keys("Ctrl+S")
    assert "scan1.obj is gone" in user.note and stored(sidecar_of(folder / "scan1.obj"))["nose"]


def test_stepping_goes_on_after_the_scene_is_saved(user, folder, tmp_path):
    move(user, rotation((0, 0, 1), 30))
    export(user, "Save scene as…", tmp_path / "turned.json")
    user.click(A)
    user.keys("Ctrl+S")
    assert stored(tmp_path / "turned.json")["nose"] and stored(sidecar_of(folder / "scan1.obj"))["nose"]
    step(user)
    assert user.editor.document.title == "scan2.obj" and list(user.landmarks) == ["nose", "chin"]


@pytest.mark.parametrize("key", ["Page Down", "Ctrl+S"])
def test_a_click_that_waits_for_the_picker_is_saved(user, folder, key):
    user.editor.workspace.queries_ready = False
    user.click(A)
    user.keys(key)
    assert not sidecar_of(folder / "scan1.obj").exists()
    user.editor.workspace.queries_ready = True
    user.wait()
    assert stored(sidecar_of(folder / "scan1.obj"))["nose"][2] == pytest.approx(0.1)
    assert user.editor.document.title == ("scan2.obj" if key == "Page Down" else "scan1.obj")


def test_a_template_orders_landmarks_and_repeated_names():
    first, second, other = (viewer.Landmark(name, viewer.Anchor((x, 0, 0))) for x, name in enumerate("aaz"))
    unplaced = viewer.Landmark("a", None)
    assert with_template([other, first, second], ["a", "a", "a"]) == (first, second, unplaced, other)


@pytest.fixture
def begun(user):
    """The first scan is complete, the second has its nose, unsaved, and the third nothing."""
    user.click(A)
    user.click(B)
    step(user)
    user.click(C)
    return user


def test_the_list_says_what_each_specimen_lacks(begun):
    data_set.title_of(begun.editor)
    begun.wait()
    assert data_set.title_of(begun.editor) == "scan2.obj (2 of 3)"
    assert [row.lacks for row in data_set.specimen_rows(begun.editor)] == [[], ["chin"], ["nose", "chin"]]


def test_a_study_as_one_table(begun, folder, tmp_path, capfd):
    export(begun, "All specimens as one CSV…", path := tmp_path / "all.csv")
    rows = [
        (row["specimen"], row["name"], row["z"][:3]) for row in csv.DictReader(path.read_text().splitlines())
    ]
    assert rows == [
        ("scan1", "nose", "0.1"),
        ("scan1", "chin", "0.1"),
        ("scan2", "nose", "0.2"),
        ("scan2", "chin", ""),
        ("scan10", "nose", ""),
        ("scan10", "chin", ""),
    ]
    assert not main(["landmarks", str(folder)])
    printed = capfd.readouterr()
    assert printed.out == path.read_text() and "missing in: scan2.obj, scan10.obj" in printed.err
    assert viewer.load_landmarks(begun.scene, path) == begun.scene.landmarks


def test_a_study_as_slicers_files(begun, tmp_path):
    export(begun, "All specimens as a folder for 3D Slicer…", tmp_path / "all")
    assert len(list((tmp_path / "all").iterdir())) == 3
    assert stored(tmp_path / "all" / "scan2.mrk.json") == {"nose": begun.landmarks["nose"], "chin": None}


def test_a_study_as_tps(begun, tmp_path):
    export(begun, "All specimens as TPS…", tmp_path / "all.tps")
    count, nose, *rest = (tmp_path / "all.tps").read_text().splitlines()[5:10]
    assert tuple(map(float, nose.split())) == begun.landmarks["nose"]
    assert [count, *rest] == ["LM3=2", "NA NA NA", "SCALE=1", "ID=scan2"]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_reads_every_row_of_a_fiducial_list(begun, tmp_path):
    export(begun, "3D Slicer (.fcsv)…", tmp_path / "a.fcsv")
    program = 'rows <- read.csv("a.fcsv", skip = 3, header = FALSE); cat(dim(rows), is.na(rows[, 2]))'
    printed = subprocess.run(
        ["Rscript", "-e", program], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert printed.stdout == "2 16 FALSE TRUE"


def test_an_unreadable_sidecar_stops_the_study(begun, folder, tmp_path):
    sidecar_of(folder / "scan10.obj").write_text("{")
    export(begun, "All specimens as TPS…", tmp_path / "all.tps")
    assert "scan10.obj" in begun.problems[0] and not (tmp_path / "all.tps").exists()
