"""Undo takes back what the user did last, whatever has happened to the files since."""

import json
import tracemalloc

import numpy as np
import pytest

import viewer
from tests.editor.replay import SHIFT, User
from tests.formats.scene_file.files import cube, put_assembly, put_obj
from viewer.editor.commands import unit_menus
from viewer.editor.overlay.readout import Scale
from viewer.editor.state.history import MOST_SELECTIONS, History, assignment, hiding

LEFT, RIGHT, NOWHERE = (410, 280), (610, 280), (100, 100)


def nodes(height):
    return [
        {"name": "a", "mesh": 0, "translation": [0, 0, height]},
        {"name": "b", "mesh": 0, "translation": [2, 0, 0]},
    ]


def move(user, pixel):
    user.keys("G")
    user.click(pixel)
    user.editor.tools.move.apply_typed([0, 0, 1])
    user.wait()


def pick_from(user, entries, *labels):
    for label in labels:
        entry = next(each for each in entries if each.label.startswith(label))
        entries = getattr(entry, "entries", ())
    entry.run(user.editor)
    user.wait()


@pytest.fixture
def cubes(tmp_path):
    return put_obj(tmp_path / "cubes.obj", cube("a"), cube("b", (2, 0, 0)), unit="mm")


def test_a_stray_click_is_undone_and_is_no_unsaved_work(cubes):
    user = User.opening(cubes)
    user.click(LEFT)
    user.click(RIGHT, SHIFT)
    for stray in (lambda: user.click(NOWHERE), lambda: user.keys("Esc")):
        stray()
        assert user.selected == [] and not user.editor.document.unsaved
        user.keys("Ctrl+Z")
        assert user.selected == ["a", "b"]


def test_clicks_neither_pile_up_nor_cost_what_could_be_redone(cubes):
    user = User.opening(cubes)
    move(user, LEFT)
    user.keys("Ctrl+Z", "Q")
    for _ in range(MOST_SELECTIONS):
        user.click(RIGHT)
        user.click(LEFT)
    assert len(user.editor.history.done) == MOST_SELECTIONS
    user.keys("Ctrl+Y")
    assert user.scene["a"].transform[2, 3] == 1


@pytest.mark.parametrize("saved", [False, True])
def test_undoing_a_move_gives_the_placement_of_the_new_file(tmp_path, saved):
    user = User.opening(path := put_assembly(tmp_path / "a.gltf", nodes(0)))
    move(user, LEFT)
    if saved:
        user.keys("Ctrl+S")
        user.choose_file(tmp_path / "work.json")
    for height in (5, 7):
        put_assembly(path, nodes(height)[::-1])
        user.keys("F5")
    assert user.scene["a"].transform[2, 3] == 1 and user.editor.document.unsaved != saved
    user.keys("Ctrl+Z")
    assert user.scene["a"].transform[2, 3] == 7 and user.editor.document.unsaved == saved
    user.keys("Ctrl+Y")
    assert user.scene["a"].transform[2, 3] == 1 and user.scene["b"].transform[2, 3] == 0


def test_a_writer_that_pauses_costs_no_work_and_no_history(cubes):
    user, whole = User.opening(cubes), cubes.read_text()
    move(user, RIGHT)
    user.keys("P")
    user.click(RIGHT)
    placed = user.landmarks
    cubes.write_text(whole[: whole.index("o b")])
    user.let_time_pass()
    user.keys("F5")
    assert any(text.startswith("Detached") for text in user.problems), "it stays until it is dismissed"
    user.click(LEFT)
    cubes.write_text(whole)
    user.let_time_pass()
    assert user.scene.landmarks[0].anchor.object_id == 1 and user.landmarks["L1"] == placed["L1"]
    assert user.scene["b"].transform[2, 3] == 1 and not user.problems
    user.keys(*["Ctrl+Z"] * 3)
    assert not user.landmarks and user.scene["b"].transform[2, 3] == 0 and not user.editor.document.unsaved
    user.keys(*["Ctrl+Y"] * 2)
    assert user.landmarks == placed and user.scene.landmarks[0].anchor.object_id == 1


def test_what_an_outside_overwrite_removed_is_one_undo_away(cubes, tmp_path):
    user = User.opening(cubes)
    move(user, RIGHT)
    user.keys("P")
    user.click(LEFT)
    user.click(RIGHT)
    user.keys("Ctrl+S")
    user.choose_file(path := tmp_path / "work.json")
    placed = user.landmarks
    path.write_text(json.dumps({"version": 1, "objects": [{"file": "cubes.obj", "inline": True}]}))
    user.let_time_pass()
    assert not user.landmarks and "Undo" in user.problems[-1] and not user.editor.document.unsaved
    user.keys("Ctrl+Z")
    assert user.landmarks == placed and user.scene["b"].transform[2, 3] == 1 and user.editor.document.unsaved
    user.keys("Ctrl+Z")
    assert list(user.landmarks) == ["L1"]


def test_hidden_and_selected_faces_are_undone_on_a_reordered_mesh(cubes):
    user = User.opening(cubes)
    user.editor.history.apply(hiding(user.scene, "Hide", {1: np.arange(12) == 0}))
    user.keys("2")
    user.click(LEFT)
    chosen = user.scene.selection.keys.tolist()
    user.click(NOWHERE)
    put_obj(
        cubes, *((name, vertices, faces[::-1]) for name, vertices, faces in (cube("b", (2, 0, 0)), cube("a")))
    )
    user.keys("F5", "Ctrl+Z")
    assert user.scene.selection.keys.tolist() == [(1 << 32) + 11 - row for row in chosen]
    assert np.flatnonzero(user.scene.element_masks[0]).tolist() == [11]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert not user.scene.element_masks


def test_a_files_unit_is_set_from_the_menu_and_undone_after_a_reload(cubes, tmp_path):
    user = User.opening(cubes, put_obj(tmp_path / "scan.obj", cube("c")))
    pick_from(user, unit_menus.file_unit_entries(user.editor), "scan.obj", "Inches")
    user.keys("F5")
    assert user.scene.bounds[1, 1] == 12.7 and user.editor.document.unsaved
    pick_from(user, unit_menus.readout_unit_entries(user.editor), "Inches")
    assert Scale.of(user.scene).length(25.4) == "1.00000 in"
    user.keys("Ctrl+Z")
    assert user.scene.bounds[1, 1] == 0.5 and not user.editor.document.unsaved


def test_the_history_grows_with_the_landmarks_and_not_with_their_square():
    history = History(scene := viewer.Scene())
    scene.landmarks = [viewer.Landmark(str(number), None) for number in range(5000)]
    tracemalloc.start()
    for number in range(100):
        history.apply(
            assignment(scene, "Add", "landmarks", (*scene.landmarks, viewer.Landmark(number, None)))
        )
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 200_000
    history.undo()
    assert len(scene.landmarks) == 5099
