"""Curves along the surface, and their semilandmarks."""

from threading import get_ident

import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, User, sheet_text
from viewer.cli import main
from viewer.editor.files import data_set
from viewer.formats.landmarks import read_landmarks, read_protocol
from viewer.picking.paths import surface_path
from viewer.scene.curves.plans import CurvePlan
from viewer.scene.shapes.primitives import box

CORNERS = (300, 400), (500, 400), (500, 200)


@pytest.fixture
def picker():
    scene = viewer.Scene()
    scene.add(box((2, 2, 2)), "cube")
    return viewer.Picker(scene)


def places(landmarks):
    return np.array([each.anchor.position for each in landmarks])


def test_semilandmarks_are_evenly_spaced_over_an_edge(picker):
    curve = viewer.curve("edge", map(picker.closest, [(0, 0.2, 1), (1, 0.2, 0)]), semilandmarks=5)
    found = viewer.semilandmarks(picker, curve)
    assert [each.name for each in found] == [f"edge {number}" for number in range(1, 6)]
    assert np.allclose(places(found), [(0, 0.2, 1), (0.5, 0.2, 1), (1, 0.2, 1), (1, 0.2, 0.5), (1, 0.2, 0)])


def test_a_closed_curve_gives_its_start_once_and_follows_its_object(picker):
    around = [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)]
    curve = viewer.curve("belt", map(picker.closest, around), closed=True, semilandmarks=8)
    assert np.allclose(places(viewer.semilandmarks(picker, curve))[::2], around)
    picker.scene[0].transform = np.diag([3.0, 3, 3, 1])
    assert np.allclose(places(viewer.semilandmarks(picker, curve))[-1], (-3, 0, 3))


def test_a_curve_is_saved_with_its_scene_and_exported_as_points(picker, tmp_path):
    scene = picker.scene
    scene.measurements = [viewer.curve("c", map(picker.closest, [(0, 0, 1), (1, 0, 0)]), semilandmarks=3)]
    viewer.save(scene, tmp_path / "scene.json")
    viewer.save_landmarks(viewer.load(tmp_path / "scene.json"), tmp_path / "a.pp")
    assert np.allclose(
        [each.position for each in read_landmarks(tmp_path / "a.pp")], [(0, 0, 1), (1, 0, 1), (1, 0, 0)]
    )
    scene.measurements *= 2
    with pytest.raises(viewer.SaveError, match="same name"):
        viewer.save_landmarks(scene, tmp_path / "a.pp")


@pytest.mark.parametrize(
    ("points", "settings", "words"),
    [(1, {}, "2 points"), (2, {"closed": True}, "3 points"), (2, {"semilandmarks": 1}, "from 2")],
)
def test_too_few_points_are_refused(picker, points, settings, words):
    with pytest.raises(ValueError, match=words):
        viewer.curve("c", [picker.closest((0, 0, 1))] * points, **settings)


def test_a_template_holds_curves(tmp_path):
    (tmp_path / "a.txt").write_text(
        "1. nose\n2. mid line (curve 20)\n3. orbit [Closed curve]\n4. ear (left)\n"
    )
    curves = [CurvePlan("mid line", False, 20), CurvePlan("orbit", True, 10)]
    assert read_protocol(tmp_path / "a.txt") == (["nose", "ear (left)"], curves)


@pytest.fixture
def user(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.obj").write_text(sheet_text())
    user = User.opening(tmp_path)
    user.editor.tools.snapping.enabled = False
    user.keys("P")
    return user


def test_a_curve_is_drawn_dragged_and_undone(user):
    tool = user.editor.tools.landmark
    tool.curves.begin(closed=False)
    for pixel in (*CORNERS, (300, 200)):
        user.click(pixel)
    user.keys("Delete", "Enter")
    assert user.scene.landmarks == () and tool.active_curve is None
    user.drag(CORNERS[2], (500, 250), (500, 300))
    assert user.editor.tools.measure.readings()[0].values["length"] == pytest.approx(3)
    user.keys("Ctrl+Z")
    assert user.editor.tools.measure.readings()[0].values["length"] == pytest.approx(4)
    assert len(tool.overlay_shapes()[0].points) == 10


def drawn(user, pixels):
    user.editor.tools.landmark.curves.begin(closed=False)
    for pixel in pixels:
        user.click(pixel)
    user.keys("Enter")
    return lambda: [user.pixel_of(*each.position) for each in user.scene.measurements[0].anchors]


def test_points_are_inserted_and_deleted_in_the_middle_of_a_curve(user):
    pixels = drawn(user, CORNERS)
    user.click((400, 402))
    user.drag((500, 300), (520, 300), (550, 300))
    assert pixels() == [CORNERS[0], (400, 402), CORNERS[1], (550, 300), CORNERS[2]]
    user.click(CORNERS[1])
    user.keys("Delete")
    assert pixels() == [CORNERS[0], (400, 402), (550, 300), CORNERS[2]]
    user.keys("Delete", "Delete", "Delete")
    assert pixels() == [(550, 300), CORNERS[2]] and "needs 2 points" in user.note
    user.keys(*["Ctrl+Z"] * 5)
    assert pixels() == list(CORNERS) and user.scene.landmarks == ()


def test_the_line_of_a_curve_that_is_not_chosen_is_only_chosen(user):
    pixels = drawn(user, CORNERS)
    user.click((300, 200))
    user.click((400, 400))
    assert pixels() == list(CORNERS) and len(user.scene.landmarks) == 1
    user.keys("Delete")
    assert user.scene.measurements == ()


def test_a_curve_follows_the_landmark_that_it_ends_on(user):
    user.click(CORNERS[2])
    pixels = drawn(user, CORNERS)
    user.drag(CORNERS[2], (520, 220), (550, 250))
    assert pixels()[-1] == user.pixel_of(*user.landmarks["L1"]) == (550, 250)
    user.keys("Ctrl+Z")
    assert pixels()[-1] == user.pixel_of(*user.landmarks["L1"]) == CORNERS[2]


def test_the_next_specimen_is_seen_from_the_same_side(user):
    user.drag((700, 100), (720, 140), (740, 180))
    turned = user.editor.viewport.camera.basis
    user.keys("Page Down")
    assert user.scene.names[0] == "b" and np.allclose(user.editor.viewport.camera.basis, turned)


def test_no_path_is_searched_in_the_windows_thread(user, monkeypatch):
    threads, search = [], surface_path.geodesic
    monkeypatch.setattr(
        surface_path, "geodesic", lambda *given: threads.append(get_ident()) or search(*given)
    )
    drawn(user, CORNERS)
    user.drag((500, 300), (520, 300), (550, 300))
    assert threads and get_ident() not in threads


def test_a_study_carries_its_templates_curves(user, tmp_path):
    (tmp_path / "names.txt").write_text("rim (curve 3)\nnose\n")
    data_set.use_template(user.editor, tmp_path / "names.txt")
    for pixel in ((400, 250), *CORNERS):
        user.click(pixel)
    user.keys("Page Down")
    user.editor.viewport.camera = FACE_ON
    user.click((400, 250))
    user.keys("Enter", "Ctrl+S")
    assert user.editor.tools.landmark.is_complete
    data_set.keep_listed(user.editor)
    user.wait()
    assert [row.lacks for row in data_set.specimen_rows(user.editor)] == [[], ["rim"]]
    assert main(["landmarks", str(tmp_path), "-o", str(tmp_path / "all.tps")]) == 0
    lines = (tmp_path / "all.tps").read_text().splitlines()
    assert lines[0] == lines[7] == "LM3=4" and lines[9:12] == ["NA NA NA"] * 3
    assert np.allclose(np.loadtxt(lines[2:5]), [(-1, -1, 0), (1, -1, 0), (1, 1, 0)], atol=0.006)
    assert main(["landmarks", str(tmp_path / "a.obj"), "-o", str(tmp_path / "a.csv")]) == 0
    assert [each.name for each in read_landmarks(tmp_path / "a.csv")] == ["nose", "rim 1", "rim 2", "rim 3"]
