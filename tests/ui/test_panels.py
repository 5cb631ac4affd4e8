from itertools import combinations

import pytest
from imgui_bundle import imgui

import viewer
from tests.editor.replay import User, sheet_text
from tests.ui.harness import panels_of
from viewer.editor.commands.actions import ACTIONS
from viewer.resources import WELCOME

TOOLS = [id for id in ACTIONS if id.endswith("_tool")]


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "sheet.obj").write_text(sheet_text())
    return path


def assert_nothing_collides(panels, when):
    width, height = panels.screen.window
    rectangles = dict(panels.rectangles)
    assert panels.user.problems == []
    for name, (left, top, right, bottom) in rectangles.items():
        assert 0 <= left < right <= width, (when, name)
        assert 0 <= top < bottom <= height, (when, name)
    for (name, one), (other_name, other) in combinations(rectangles.items(), 2):
        apart = (
            one.right <= other.left
            or other.right <= one.left
            or one.bottom <= other.top
            or other.bottom <= one.top
        )
        assert apart or name[:5] == other_name[:5] == "axes/", (when, name, other_name)


def test_no_panel_covers_another_with_everything_open():
    size, user = (800, 600), User.opening(WELCOME)
    scene, editor = user.scene, user.editor
    with panels_of(user, size) as panels:
        editor.viewport.camera = scene.opening_camera(size)
        panels.frames()
        assert_nothing_collides(panels, "at first")
        scene.color_by(next(iter(scene.fields)))
        editor.panels.explain = editor.panels.outliner = True
        user.choose("check_mesh")
        user.choose("section_along_x")
        scene.sections = [viewer.Section((1e6, 0, 0), (1, 0, 0))]
        view = viewer.Picker(scene).pick_many(editor.viewport.camera, size)
        for number in sorted(set(view.object_id.ravel().tolist()) - {-1}):
            rows, columns = (view.object_id == number).nonzero()
            user.choose("select_tool")
            user.click((int(columns[len(rows) // 2]), int(rows[len(rows) // 2])))
            for tool in TOOLS if number == view.object_id.max() else ["measure_tool"]:
                user.choose(tool)
                editor.prompts.note("A message that is long enough to need more than one line. " * 2)
                panels.frames()
                assert {"hit", "explain", "legend", "Objects", "messages"} <= panels.rectangles.keys()
                assert_nothing_collides(panels, (scene.names[number], tool))


def test_the_menu_of_a_right_click_runs_the_entry_that_is_clicked(sheet):
    user = User.opening(sheet)
    with panels_of(user) as panels:
        panels.click(300, 250, "right")
        assert user.editor.panels.context
        panels.click(350, 265)
        assert user.editor.tools.current is user.editor.tools.measure
        assert user.readings[0].values["area"] == pytest.approx(16)
        assert user.editor.panels.context is None


def test_enter_confirms_every_dialog(sheet):
    user, answers = User.opening(sheet), []
    with panels_of(user) as panels:
        user.editor.prompts.ask("Sure?", "", {"Yes": lambda: answers.append("yes"), "No": lambda: None})
        panels.frames()
        panels.press("Enter")
        assert answers == ["yes"]
        for action in ("help", "about_scene"):
            user.choose(action)
            panels.frames()
            panels.press("Enter")
            assert user.editor.panels.sheet is None

        user.editor.host.has_desktop = False
        user.editor.prompts.ask_where_to_save("Save", sheet.with_name("new.csv"), [".csv"], answers.append)
        panels.frames()
        panels.click(400, 380)  # The name's field loses the keyboard.
        panels.press("Enter")
        assert answers == ["yes", sheet.with_name("new.csv")]


def test_what_is_typed_into_the_search_does_not_reach_the_dialog_that_it_opens(sheet):
    user = User.opening(sheet)
    user.editor.host.has_desktop = False
    with panels_of(user) as panels:
        panels.frames()
        for letter in "save scene":  # ImGui hands these out over several frames.
            imgui.get_io().add_key_event(imgui.Key.left_arrow, letter in "aec")
            imgui.get_io().add_input_characters_utf8(letter)
        user.keys("Ctrl+P", *"SAVE", "Space", *"SCENE", "Enter")
        proposed = user.editor.prompts.file_request.start
        panels.frames(12)
        panels.press("Enter")
        assert user.editor.document.scene_file == proposed


def test_the_search_closes_on_a_click_outside_but_not_on_one_made_before_it_opened(sheet):
    user = User.opening(sheet)
    with panels_of(user) as panels:
        panels.click(400, 400)
        for is_down in (True, False):
            imgui.get_io().add_mouse_button_event(0, is_down)
        user.keys("Ctrl+P", *"ORTHO")
        panels.frames()
        panels.click(300, 88)
        assert user.editor.viewport.camera.ortho_height is None
        user.keys("Ctrl+P")
        panels.click(400, 500)
        assert user.editor.panels.commands is None
        assert len(user.picks) == 1


def test_the_menu_stays_when_imgui_hears_of_the_right_click_late(sheet):
    user = User.opening(sheet)
    with panels_of(user) as panels:
        panels.frames()
        for is_down in (True, False) * 3:  # ImGui takes a frame for each.
            imgui.get_io().add_key_event(imgui.Key.a, is_down)
        imgui.get_io().add_mouse_pos_event(300, 250)
        for is_down in (True, False):
            imgui.get_io().add_mouse_button_event(1, is_down)
        user.drag((300, 250), button="right")
        panels.frames(12)
        assert user.editor.panels.context
