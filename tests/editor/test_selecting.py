import json

import pytest

import viewer
from tests.editor.replay import CONTROL, FACE_ON, SHIFT, SIZE, User, crates, sheet_text
from viewer.editor.commands import actions, selecting
from viewer.editor.files import exporting, opening
from viewer.editor.overlay.contents import Overlay
from viewer.editor.overlay.readout import Scale
from viewer.editor.state.document import Document
from viewer.editor.state.outline import Outline
from viewer.picking.elements.selections import selection_table

FRONT, SIDE, NOTHING = (410, 280), (700, 310), (100, 100)


def test_clicks_select_add_toggle_and_clear(user):
    user.click(FRONT)
    user.click(SIDE, SHIFT)
    assert user.selected == ["front", "side"]
    user.click(FRONT, CONTROL)
    user.click(NOTHING, SHIFT)
    assert user.selected == ["side"]
    user.keys("Ctrl+I")
    assert user.selected == ["front", "back"]
    user.click(NOTHING)
    assert user.selected == []
    user.keys("Ctrl+A")
    assert len(user.selected) == 3
    assert [hit and hit.object for hit in user.picks] == ["front", "side", "front", None, None]


def test_a_click_is_the_pickers_own_hit_and_one_key_copies_it(user):
    user.click(FRONT)
    user.keys("C")
    assert user.picks == [viewer.Picker(user.scene).pick(FACE_ON, FRONT, SIZE)]
    assert json.loads(user.copied[0])["point"] == pytest.approx([0.105, 0.195, 1])


def test_an_early_click_waits_and_keeps_the_view_it_was_made_in():
    user = User()
    opening.show_document(user.editor, Document(crates()), lambda *_: FACE_ON)
    user.editor.pointer.press(SIDE)
    user.editor.pointer.release()
    assert user.picks == []
    user.keys("X")
    assert user.selected == ["side"]


def test_tab_steps_through_every_crossing(user):
    user.click(FRONT)
    assert [hit.distance for hit in user.editor.workspace.click.crossings] == pytest.approx(
        [9, 11, 12.5, 13.5]
    )
    user.keys("Tab", "Tab")
    assert user.selected == ["back"]
    user.keys("Shift+Tab", "Shift+Tab", "Shift+Tab")
    assert user.editor.hit.point[2] == pytest.approx(-3.5)


def test_a_face_is_the_files_polygon_and_can_be_reached_by_number(sheet):
    sheet.write_text(sheet_text(faces="v 3 0 0\nf 1 2 3 4\nf 2 5 3\n"))
    user = User.opening(sheet)
    user.keys("2")
    user.click(FRONT)
    assert len(user.editor.scene.selection) == 2
    user.keys("3")
    user.click((560, 140))
    assert list(selection_table(user.scene, user.editor.scene.selection)["vertex"]) == [2]

    assert selecting.go_to(user.editor, "face", 1)
    assert user.editor.hit.face == user.editor.workspace.pick(user.editor.viewport, (400, 300)).face == 1
    assert not selecting.go_to(user.editor, "vertex", 5)
    assert "5" in user.note


@pytest.mark.parametrize(
    ("key", "path"),
    [("B", [(280, 180), (520, 420)]), ("L", [(280, 180), (520, 180), (520, 420), (280, 420)])],
)
def test_regions_take_what_is_visible_or_all_through(user, key, path):
    user.keys(key)
    user.drag(*path)
    assert user.selected == ["front"]
    user.keys("2")
    user.drag(*path)
    assert len(user.editor.scene.selection) == 2
    user.keys("T")
    user.drag(*path)
    assert len(user.editor.scene.selection) == 24
    assert user.editor.viewport.camera == FACE_ON


def test_hide_isolate_and_show_all_change_the_pick_and_can_be_undone(user):
    def seen():
        return [
            (hit := user.editor.workspace.pick(user.editor.viewport, pixel)) and hit.object
            for pixel in (FRONT, SIDE)
        ]

    user.click(FRONT)
    user.keys("H")
    assert seen() == ["back", "side"]
    assert user.editor.hit is None
    user.click(FRONT)
    user.keys("I")
    assert seen() == ["back", None]
    user.keys("Shift+H")
    assert seen() == ["front", "side"]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert seen() == ["back", "side"]


def test_hover_highlights_without_selecting(user):
    overlay = Overlay(user.editor)
    user.editor.pointer.move(SIDE)
    first = overlay.hover().selection
    user.editor.pointer.move((SIDE[0] + 1, SIDE[1]))
    assert overlay.hover().selection is first
    assert first.objects.tolist() == [2]
    assert user.selected == []


def test_the_outline_folds_searches_and_reveals():
    scene = viewer.Scene()
    root = scene.add(name="root")
    group = scene.add(name="Größe", parent=root)
    scene.add_many([None] * 300, [f"볼트 {number}" for number in range(300)], parents=group.id)
    outline = Outline(scene)
    assert outline.rows == [0, 1]
    outline.reveal(100)
    assert len(outline.rows) == 302
    outline.search("GRÖSSE")
    assert outline.rows == [1]
    outline.search("299 볼트")
    assert outline.rows == [301]


def test_esc_backs_out_one_step_at_a_time(user):
    user.click(FRONT)
    user.keys("M")
    user.click(FRONT)
    user.keys("Esc")
    assert user.editor.tools.current.anchors == ()
    user.keys("Esc")
    assert (user.editor.tools.current, user.selected) == (user.editor.tools.select, ["front"])
    user.keys("Esc", "Esc")
    assert user.selected == []
    assert not user.editor.host.closed


def test_no_two_actions_share_an_id_or_a_key():
    every = [action for menu in actions.MENUS for action in menu.actions()]
    chords = [chord for action in every for chord in action.chords]
    assert len(every) == len({action.id for action in every})
    assert len(chords) == len(set(chords))


@pytest.mark.parametrize("make_scene", [viewer.Scene, crates])
def test_every_action_runs_with_and_without_a_scene(make_scene):
    user = User(make_scene())
    for label in actions.ACTIONS:
        user.click(FRONT)
        user.choose(label)
        Overlay(user.editor).overlay_shapes()
        assert user.problems == [], label
        user.editor.prompts.questions.clear()
        user.editor.prompts.choose_files([])


@pytest.mark.parametrize(
    ("size", "value", "text"),
    [
        (2, 0.1234567, "0.12346"),
        (300, 4830557.0314, "4830557.031"),
        (2e-6, 1.234567e-6, "1.23457e-6"),
        (2, -1e-17, "0.00000"),
    ],
)
def test_digits_follow_the_scale(size, value, text):
    assert Scale(size).number(value) == text


def test_a_thin_length_keeps_its_digits():
    assert Scale(2, "mm").length(1e-7) == "1e-07 mm"


def test_too_many_rows_for_the_clipboard_are_left_to_export(user, monkeypatch):
    monkeypatch.setattr(exporting, "MAX_COPIED_ROWS", 3)
    user.keys("Ctrl+A", "Ctrl+Shift+C", "3", "Ctrl+A", "Ctrl+Shift+C")
    assert [text.count("\n") for text in user.copied] == [4]
    assert "Export selection" in user.problems[0]


def test_the_readout_of_an_orthographic_click_stays_true_through_an_edit(user):
    user.click(user.pixel_of(3.3, 0.3, 0))
    user.keys("Shift+B")
    assert user.editor.hit.distance == pytest.approx(9.5)


def test_culling_takes_a_back_face_out_of_the_readout(user):
    user.click((430, 240))
    user.keys("Tab")
    assert user.editor.hit.front is False
    user.keys("Shift+B")
    assert user.editor.hit is None


def test_a_hidden_group_comes_back_with_one_click_on_its_eye():
    scene = viewer.Scene()
    scene.add(viewer.Sphere(1), "ball", parent=scene.add(name="group"))
    user = User(scene)
    selecting.select_object(user.editor, 0)
    user.keys("H")
    assert not scene.shown.any()
    selecting.toggle_visible(user.editor, 0)
    assert scene.shown.all()
