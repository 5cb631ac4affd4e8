import threading

import numpy as np
import pytest

import viewer
from tests.editor.replay import SHIFT, User, crates
from viewer.editor.commands import themes
from viewer.editor.commands.actions import ACTIONS, MENUS
from viewer.editor.commands.context_menu import context_menu
from viewer.editor.commands.dispatch import press_key
from viewer.editor.commands.searching import find_commands
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box

FRONT, SIDE, NOTHING = (410, 280), (700, 290), (100, 100)


def right_click(user, pixel):
    user.drag(pixel, button="right")
    return [each.label for each in context_menu(user.editor, None).entries if each]


def test_a_right_click_offers_what_applies_to_the_thing_under_it(user):
    offered = right_click(user, FRONT)
    assert user.selected == ["front"]
    assert {"Measure this", "Hide selection", "Colour", "Copy coordinates"} <= set(offered)
    assert not {"Pin the value", "Show all", "Delete this landmark", "Frame all"} & set(offered)
    user.choose("Add a landmark here")
    assert right_click(user, FRONT)[0] == "Delete this landmark"
    user.choose("Delete this landmark")
    assert user.scene.landmarks == ()
    assert right_click(user, NOTHING)[0] == "Frame all"
    assert user.picks == []


def test_a_right_click_keeps_a_larger_selection_and_a_right_drag_only_pans(user):
    user.click(FRONT)
    user.click(SIDE, SHIFT)
    camera = user.editor.viewport.camera
    user.drag(FRONT, (450, 280), (410, 281), button="right")
    assert user.editor.panels.context is None
    assert user.editor.viewport.camera != camera
    right_click(user, FRONT)
    assert user.selected == ["front", "side"]


def test_a_measurement_is_deleted_by_a_right_click_on_it(user):
    right_click(user, FRONT)
    user.choose("Measure volume and area")
    assert user.readings[0].values["volume"] == pytest.approx(8)
    assert right_click(user, user.pixel_of(0, 0, 0))[0] == "Delete this measurement"
    user.choose("Delete this measurement")
    assert user.scene.measurements == ()


def test_the_search_finds_every_command_by_its_label(user):
    for action in (action for menu in MENUS for action in menu.actions()):
        assert action in [match.action for match in find_commands(user.editor, MENUS, action.label)]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("transparent", "see_through"),
        ("color red", "colour_red"),
        ("ORTH", "orthographic"),
        ("measure", "measure_tool"),
    ],
)
def test_the_best_match_comes_first(user, query, id):
    user.click(FRONT)
    assert find_commands(user.editor, MENUS, query)[0].action is ACTIONS[id]


def test_keys_typed_into_the_search_run_nothing_until_enter(user):
    user.click(FRONT)
    user.keys("Ctrl+P", *"HIDX", "Backspace", "E", "Space", "Shift+S", "Down", "Up")
    assert user.editor.panels.commands.query == "hide s"
    assert user.scene.visible.all()
    user.keys("Enter")
    assert not user.scene["front"].visible
    assert user.editor.panels.commands is None


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_command_found_during_a_job_follows_it_unless_that_is_cancelled(user, cancelled):
    editor, release = user.editor, threading.Event()
    user.click(FRONT)
    job = editor.jobs.start("Working", release.wait)
    for key in ("Ctrl+P", *"HIDE", "Enter"):
        press_key(editor, key)
    was_waiting = editor.panels.commands is None and user.scene["front"].visible
    if cancelled:
        editor.jobs.cancel(job)
    release.set()
    user.wait()
    assert was_waiting and user.scene["front"].visible == cancelled


def test_a_cloud_is_not_offered_as_see_through():
    (scene := viewer.Scene()).add(viewer.Mesh(np.eye(3)), "cloud")
    user = User(scene)
    user.keys("Ctrl+A")
    assert ACTIONS["colour_red"].available(user.editor) and not ACTIONS["see_through"].available(user.editor)


def test_colour_and_opacity_are_undone_saved_and_kept_through_a_reload(sheet):
    user = User.opening(sheet)
    user.click(FRONT)
    user.keys("Shift+X")
    part = user.scene[0]
    assert (part.color, part.opacity) == (None, 0.3)
    user.keys("Ctrl+Shift+S")
    user.choose_file(saved := sheet.with_name("scene.json"))
    assert [(each.color, each.opacity) for each in viewer.load(saved) if each.shape] == [(None, 0.3)]
    user.choose("Blue")
    user.keys("F5")
    assert part.color == pytest.approx((0x55 / 255, 0x90 / 255, 0xE0 / 255, 0.3))
    assert user.editor.document.unsaved
    user.keys("Ctrl+Z")
    assert (part.color, part.opacity) == (None, 0.3)
    user.click(FRONT)
    user.keys("Shift+X")
    assert np.isnan(user.scene.colors).all()


def test_the_theme_is_remembered(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PICKVIEW_STATE", str(tmp_path))
    for expected in ("light", "dark"):
        user.choose("Light theme")
        themes.recall_theme((later := User()).editor)
        assert user.editor.viewport.style.background == later.editor.viewport.style.background == expected


def test_looking_into_a_model_is_no_unsaved_work_but_is_in_the_copied_command(sheet):
    user = User.opening(sheet)
    user.click(FRONT)
    user.keys("H", "Shift+H", "Shift+B", "O", "5")
    user.choose("Along X")
    assert len(user.scene.sections) == 1
    assert not user.editor.document.shows_its_files
    user.keys("Ctrl+Q")
    assert user.editor.host.closed


def test_a_group_is_measured_whole_and_again_after_saving(tmp_path):
    scene = crates()
    group = scene.add(None, "pair")
    scene["back"].parent = scene["side"].parent = scene.add(None, "inner", parent=group)
    user = User(scene)
    user.click(SIDE)
    for label in ("Select its group", "Select its group", "Measure volume and area"):
        user.choose(label)
    user.keys("Ctrl+Shift+S")
    user.choose_file(tmp_path / "scene.json")
    for each in (user, User.opening(tmp_path / "scene.json")):
        (reading,) = each.readings
        assert (reading.subject, reading.values["volume"]) == ("pair", pytest.approx(2))


def test_selected_faces_that_close_have_a_volume():
    small, large = box((1, 1, 1)), box((1, 2, 3))
    vertices = np.vstack([np.add(small.vertices, (3, 0, 0)), large.vertices])
    scene = viewer.Scene()
    faces = np.vstack([small.triangles, large.triangles + len(small.vertices)])
    scene.add(viewer.Mesh(vertices, faces), "two", translation((0, 0, 1)))
    user = User(scene)
    user.keys("Shift+L")
    user.click(FRONT)
    user.choose("Measure volume and area")
    assert user.readings[0].values["volume"] == pytest.approx(6)
