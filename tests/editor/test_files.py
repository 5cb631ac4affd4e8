import errno
import gc
import json
import os
import threading
import weakref

import numpy as np
import pytest

import viewer
from tests.editor.replay import FACE_ON, User, sheet_text
from viewer import progress
from viewer.editor.commands.dispatch import press_key
from viewer.editor.files import data_set, dropping, opening, recents

SPOT, OTHER = (430, 240), (500, 370)


def with_landmark(path):
    user = User.opening(path)
    user.keys("P")
    user.click(SPOT)
    return user


def test_saving_and_opening_restores_the_work_and_leaves_the_model_alone(sheet, tmp_path):
    user = with_landmark(sheet)
    user.keys("M")
    user.click(SPOT)
    user.click(OTHER)
    user.keys("Ctrl+A")
    user.editor.tools.move.apply_typed([0.1, 0, 0])
    user.choose("Along X")
    user.keys("Ctrl+S")
    user.choose_file(tmp_path / "work")
    assert not user.editor.document.unsaved
    user.let_time_pass()
    assert user.note == "Saved work.json", "its own save is no reason to reload"

    again = User()
    opening.open_files(again.editor, [tmp_path / "work.json"])
    again.wait()
    assert again.landmarks == user.landmarks
    assert again.scene.sections == user.scene.sections
    assert again.editor.viewport.camera == FACE_ON
    assert again.editor.tools.measure.readings()[0].values == user.editor.tools.measure.readings()[0].values
    assert sheet.read_text() == sheet_text()
    assert recents.recent_files() == [tmp_path / "work.json", sheet]


def test_leaving_unsaved_work_asks_first(sheet):
    user = with_landmark(sheet)
    user.choose("Open the demo")
    user.answer("Cancel")
    user.keys("Ctrl+Q")
    user.answer("Save scene")
    user.editor.prompts.choose_files([])
    assert not user.editor.host.closed
    assert len(user.landmarks) == 1
    user.keys("Ctrl+Q")
    user.answer("Save beside the model")
    assert user.editor.host.closed
    assert User.opening(sheet).landmarks == user.landmarks


def test_a_full_disk_keeps_the_old_file_the_work_and_the_window(sheet, tmp_path, monkeypatch):
    user = with_landmark(sheet)
    user.keys("Ctrl+S")
    user.choose_file(tmp_path / "work.json")
    saved = (tmp_path / "work.json").read_bytes()
    user.click(OTHER)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    user.keys("Ctrl+Q")
    user.answer("Save scene")
    assert "work.json" in user.problems[0]
    assert (tmp_path / "work.json").read_bytes() == saved
    assert user.editor.document.unsaved and not user.editor.host.closed


def test_an_existing_file_is_replaced_only_when_the_user_says_so(sheet, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    user = with_landmark(sheet)
    user.choose("CSV…")
    user.choose_file(tmp_path / "out")
    assert (tmp_path / "out.csv").read_text() == "precious"
    user.answer("Replace")
    assert "L1" in (tmp_path / "out.csv").read_text()


def test_a_broken_file_gives_a_message_and_the_scene_stays(sheet, tmp_path):
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 77\n")
    user = User.opening(sheet)
    dropping.take(user.editor, [tmp_path / "bad.obj"])
    user.wait()
    assert "bad.obj" in user.problems[0]
    user.click(SPOT)
    assert user.selected == ["sheet"]


def test_dropped_models_open_together_and_a_dropped_list_adds_landmarks(sheet, tmp_path):
    (tmp_path / "upper.obj").write_text(sheet_text(1))
    (tmp_path / "points.csv").write_text("name;x;y;z\ntip;0,5;0,25;1\n")
    user = User()
    for paths in ([sheet, tmp_path / "upper.obj"], [tmp_path / "points.csv"]):
        dropping.take(user.editor, paths)
        user.wait()
    assert user.scene.names == ["sheet", "upper"]
    assert user.landmarks == {"tip": (0.5, 0.25, 1)}


def test_a_reload_keeps_camera_selection_edits_and_undo(sheet):
    user = with_landmark(sheet)
    user.keys("Q")
    user.click(OTHER)
    sheet.write_text(sheet_text(0.5))
    user.let_time_pass(looks=1)
    assert user.landmarks["L1"][2] == 0, "a file that has only just changed may still be growing"
    user.let_time_pass()
    assert user.landmarks["L1"][2] == user.editor.hit.point[2] == pytest.approx(0.5)
    assert (user.selected, user.editor.viewport.camera) == (["sheet"], FACE_ON)
    assert user.editor.document.unsaved
    user.keys("Ctrl+Z")
    assert user.selected == [] and "L1" in user.landmarks
    user.keys("Ctrl+Z")
    assert user.landmarks == {}


@pytest.mark.parametrize("half", ["", *(sheet_text(faces=faces) for faces in ("", "f 1 2 9", "f 1 2 3"))])
def test_a_half_written_file_leaves_the_old_scene(sheet, half):
    user = User.opening(sheet)
    sheet.write_text(half)
    user.let_time_pass()
    assert user.problems and user.editor.workspace.pick(user.editor.viewport, SPOT).point[2] == 0
    sheet.write_text(sheet_text(1))
    user.let_time_pass()
    assert not user.problems and user.editor.workspace.pick(user.editor.viewport, SPOT).point[
        2
    ] == pytest.approx(1)


def test_new_topology_detaches_landmarks_until_the_old_one_is_back(sheet):
    user = with_landmark(sheet)
    before = user.landmarks
    sheet.write_text(sheet_text(1, "f 1 2 4\nf 2 3 4\n"))
    user.let_time_pass()
    assert user.landmarks == before
    assert user.scene.landmarks[0].anchor.detached and "L1" in user.problems[0]
    assert user.editor.document.unsaved
    sheet.write_text(sheet_text(2))
    user.let_time_pass()
    assert user.landmarks["L1"][2] == pytest.approx(2)


def test_reloading_again_and_again_lets_go_of_the_old_scenes(sheet):
    user, scenes = with_landmark(sheet), weakref.WeakSet()
    for _ in range(12):
        user.keys("F5")
        user.click(OTHER)
        scenes.add(user.scene)
    user.picks.clear()
    gc.collect()
    assert len(scenes) <= 2


def test_a_template_leads_through_a_folder_and_saves_beside_each_model(tmp_path):
    for number in (1, 2, 10):
        (tmp_path / f"scan{number}.obj").write_text(sheet_text(number / 10))
    (tmp_path / "scan3.obj").write_text("f 1 2 3")
    (tmp_path / "names.txt").write_text("nose\nchin\n")
    user = User.opening(tmp_path)
    data_set.use_template(user.editor, tmp_path / "names.txt")
    for name in ("scan1.obj", "scan2.obj", "scan10.obj"):
        if user.editor.prompts.questions:
            user.answer("Skip it")
        assert user.editor.document.title == name
        user.editor.viewport.camera = FACE_ON
        user.click(SPOT)
        user.click(OTHER)
        user.keys("Page Down" if name != "scan10.obj" else "Ctrl+Q")
    assert user.editor.host.closed

    for number in (1, 2, 10):
        found = User.opening(tmp_path / f"scan{number}.obj").landmarks
        assert list(found) == ["nose", "chin"]
        assert found["chin"] == pytest.approx((1.005, -0.705, number / 10))


def test_a_data_sets_names_and_up_axis_hold_in_its_folder_and_nowhere_else(sheet):
    sheet.with_name("sheet2.obj").write_text(sheet_text(1))
    user = with_landmark(sheet)
    user.choose("+Z")
    user.keys("Page Down")
    assert (user.scene.up, list(user.landmarks)) == ((0, 0, 1), ["L1"])
    user.choose("Open the demo")
    assert (user.scene.up, user.landmarks) == ((0, 1, 0), {})


def test_an_unreadable_landmarks_file_is_not_written_over_unasked(sheet):
    sidecar = sheet.with_name("sheet.obj.landmarks.json")
    sidecar.write_text("{ cut short")
    user = with_landmark(sheet)
    assert sidecar.name in user.problems[0]
    user.keys("Page Down")
    user.answer("Cancel")
    assert sidecar.read_text() == "{ cut short"


def test_work_of_a_running_window_is_not_offered_but_that_of_a_stopped_one_is(sheet):
    first, second = with_landmark(sheet), User()
    second.controller.recovery.offer()
    assert not second.editor.prompts.questions
    first.controller.recovery.let_go()
    second.controller.recovery.offer()
    second.answer("Recover")
    assert second.landmarks == first.landmarks
    assert second.editor.document.unsaved and second.editor.document.model == sheet
    sheet.write_text(sheet_text(1))
    second.let_time_pass()
    assert second.landmarks["L1"][2] == pytest.approx(1)
    second.keys("Ctrl+Q")
    second.answer("Save beside the model")
    assert User.opening(sheet).landmarks == second.landmarks


def test_a_scene_made_in_python_is_recovered_too():
    scene = viewer.Scene()
    scene.add(viewer.Mesh(np.eye(3) * 2, [[0, 1, 2]]), "made")
    first, second = User(scene), User()
    first.keys("P")
    first.click(SPOT)
    first.controller.recovery.let_go()
    second.controller.recovery.offer()
    second.answer("Recover")
    assert (second.scene.names, second.landmarks) == (["made"], first.landmarks)


def test_a_scene_file_edited_elsewhere_reloads(tmp_path):
    path = tmp_path / "scene.json"
    text = json.dumps({"version": 1, "objects": [{"shape": "sphere", "radius": 7}]})
    path.write_text(text)
    user = User.opening(path)
    path.write_text(text.replace("7", "1.25"))
    user.let_time_pass()
    assert user.scene.bounds[1, 0] == 1.25
    assert not user.editor.document.unsaved


def test_esc_cancels_long_work_and_edits_wait_meanwhile(user):
    started, results = threading.Event(), []

    def endless():
        while True:
            started.set()
            progress.report("turning")

    job = user.editor.jobs.start("Working", endless, results.append)
    started.wait()
    press_key(user.editor, "Shift+B")
    user.keys("Esc")
    assert job.ended.wait(10)
    assert results == [] and not user.scene.cull_backfaces


def saved_with_landmark(sheet):
    user = with_landmark(sheet)
    user.keys("Ctrl+S")
    user.choose_file(sheet.with_name("work.json"))
    return user, sheet.with_name("work.json")


@pytest.mark.parametrize("looks", [0, 2], ids=["unnoticed", "reloaded"])
def test_a_scene_saved_by_another_window_is_not_written_over_unasked(sheet, looks):
    first, path = saved_with_landmark(sheet)
    second = User.opening(path)
    second.keys("P")
    second.click((300, 300))
    first.click(OTHER)
    first.keys("Ctrl+S")
    second.let_time_pass(looks)
    assert bool(second.problems) == bool(looks)
    second.keys("Ctrl+S")
    assert User.opening(path).landmarks == first.landmarks
    second.answer("Replace")
    assert User.opening(path).landmarks == second.landmarks != first.landmarks
    second.keys("F5", "Ctrl+S")
    assert not second.editor.prompts.waiting


@pytest.mark.parametrize("both_move", [False, True])
def test_changes_of_two_windows_are_joined_unless_they_clash(sheet, both_move):
    first, path = saved_with_landmark(sheet)
    second = User.opening(path)
    first.click(OTHER)
    for user, offset in [(second, 0.5), (first, 0.25)][: 1 + both_move]:
        user.keys("Ctrl+A")
        user.editor.tools.move.apply_typed([0, 0, offset])
    first.keys("Ctrl+S")
    second.let_time_pass()
    assert [z for _, _, z in second.landmarks.values()] == pytest.approx([0.5, 0.5])
    second.keys("Ctrl+S")
    assert second.editor.prompts.waiting == bool(second.problems) == both_move


def test_landmarks_saved_by_another_window_are_not_written_over_unasked(sheet):
    first, second = with_landmark(sheet), with_landmark(sheet)
    first.click(OTHER)
    first.keys("Page Down")
    second.editor.data_set.annotating = True
    second.keys("Ctrl+Q")
    second.answer("Save beside the model")
    second.answer("Cancel")
    second.keys("Ctrl+Q")
    second.answer("Discard")
    assert second.editor.host.closed
    assert User.opening(sheet).landmarks == first.landmarks


@pytest.mark.parametrize("saved_since", [False, True])
def test_recovered_work_does_not_replace_newer_work_unasked(sheet, saved_since):
    killed, path = saved_with_landmark(sheet)
    killed.click(OTHER)
    killed.controller.recovery.let_go()
    if saved_since:
        User.opening(path).keys("Shift+B", "Ctrl+S")
    user = User()
    user.controller.recovery.offer()
    user.answer("Recover")
    user.keys("Ctrl+S")
    assert user.editor.prompts.waiting == saved_since


def test_landmarks_that_cannot_be_saved_are_discarded_with_one_answer(sheet, monkeypatch):
    user = with_landmark(sheet)
    user.editor.data_set.annotating = True
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    user.keys("Ctrl+Q")
    user.answer("Discard")
    assert user.editor.host.closed


@pytest.mark.parametrize("recovered", [False, True])
def test_landmarks_beside_a_model_are_in_its_coordinates_however_it_was_moved(sheet, recovered):
    user = with_landmark(sheet)
    user.keys("Ctrl+A")
    user.editor.tools.move.apply_typed([10, 20, 30])
    if recovered:
        user.controller.step(0)
        user.controller.recovery.let_go()
        user = User()
        user.controller.recovery.offer()
        user.answer("Recover")
    user.choose("Save landmarks beside the model")
    (saved,) = json.loads(sheet.with_name("sheet.obj.landmarks.json").read_text())["landmarks"]
    assert saved["position"] == pytest.approx((0.305, 0.595, 0))
    assert user.landmarks["L1"] == pytest.approx((10.305, 20.595, 30))
    assert not User.opening(sheet).problems


def test_stepping_goes_on_from_a_model_that_was_deleted(tmp_path):
    for number in (1, 2, 3):
        (tmp_path / f"scan{number}.obj").write_text(sheet_text())
    user = User.opening(tmp_path / "scan2.obj")
    (tmp_path / "scan2.obj").unlink()
    user.keys("Page Down")
    assert user.editor.document.title == "scan3.obj"


def test_dropped_json_is_told_apart_by_what_it_holds(sheet):
    user, scene_file = saved_with_landmark(sheet)
    exported = sheet.with_name("points.json")
    user.choose("JSON…")
    user.choose_file(exported)
    other = User.opening(sheet)
    dropping.take(other.editor, [exported])
    other.wait()
    assert (other.editor.document.title, other.landmarks) == ("sheet.obj", user.landmarks)
    other.keys("Ctrl+Z")
    dropping.take(other.editor, [scene_file])
    other.wait()
    assert other.editor.document.title == "work.json"


def test_only_what_befell_the_users_work_stays_on_screen(sheet):
    sheet.write_text("mtllib gone.mtl\n" + sheet_text())
    _, path = saved_with_landmark(sheet)
    user = User.opening(path)
    assert "gone.mtl" in user.note and not user.problems
    sheet.write_text("mtllib gone.mtl\n" + sheet_text(faces="f 1 2 4\n"))
    (problem,) = User.opening(path).problems
    assert problem.startswith("Detached") and "L1" in problem


def test_the_up_axis_outlasts_every_reload(sheet):
    user = User.opening(sheet)
    user.keys("F5")
    user.choose("+Z")
    user.keys("F5")
    assert user.scene.up == (0, 0, 1)


def test_a_model_opens_when_its_landmarks_file_is_named_too(sheet):
    user = with_landmark(sheet)
    user.choose("Save landmarks beside the model")
    assert User.opening(*sheet.parent.glob("sheet.*")).landmarks == user.landmarks


def test_recovered_work_waits_for_its_missing_model(sheet):
    first, second = with_landmark(sheet), User()
    first.controller.recovery.let_go()
    away = sheet.rename(sheet.with_name("away.obj"))
    second.controller.recovery.offer()
    second.answer("Recover")
    assert "Missing" in second.problems[0] and second.landmarks == first.landmarks
    second.answer("Locate…")
    second.choose_file(away)
    assert second.landmarks == first.landmarks and second.scene.landmarks[0].anchor.object_id == 0
    assert second.editor.document.unsaved and second.editor.document.opened == [away] and not second.problems


def test_a_model_that_stands_in_for_a_missing_one_is_not_taken_quietly(sheet):
    path = sheet.with_name("scene.json")
    path.write_text(json.dumps({"version": 1, "objects": [{"file": "gone/sheet.obj"}]}))
    assert "gone/sheet.obj" in User.opening(path).problems[0]
