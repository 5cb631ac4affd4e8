import threading

import viewer
from tests.editor.replay import User, sheet_text
from viewer.editor.events import Picked, ViewChanged
from viewer.editor.files import reloading
from viewer.geometry.transforms import translation
from viewer.scene import events


def test_posts_and_changes_from_another_thread_wake_the_host_and_run_in_the_next_step(user):
    controller, ran, woken, heard = user.controller, [], [], []
    controller.wake = lambda: woken.append(True)
    controller.events.connect(lambda event: heard.append((type(event), threading.current_thread())))

    def elsewhere():
        controller.post(lambda: ran.append(threading.current_thread()))
        user.scene["side"].name = "left"

    (thread := threading.Thread(target=elsewhere)).start()
    thread.join()
    assert woken and not ran and not heard and controller.idle_seconds() == 0
    assert controller.step(0)
    assert ran == [threading.current_thread()] and heard == [(events.Renamed, threading.current_thread())]


def test_a_click_and_a_turn_are_announced(user):
    heard = []
    user.controller.events.connect(heard.append)
    user.click((400, 300))
    user.drag((100, 100), (150, 100))
    assert list(map(type, heard)) == [Picked, events.SelectionChanged, ViewChanged]
    assert heard[0].hit.object == "front"


def test_the_editor_outlives_what_a_script_removes(user):
    user.click((400, 300))
    user.keys("H", "Ctrl+Z")
    user.click((400, 300))
    user.scene.remove("front")
    user.wait()
    assert user.editor.hit is None and user.selected == [] and user.editor.workspace.outline.rows == [1, 2]
    user.keys("Ctrl+Y", "Shift+H", "Ctrl+A", "I")
    user.click((400, 300))
    assert user.problems == [] and user.selected == ["back"]


def test_after_a_reload_the_work_is_still_in_the_callers_scene(sheet):
    scene = viewer.load(sheet)
    user = User(scene)
    sheet.write_text(sheet_text(z=1.5))
    user.let_time_pass()
    user.keys("P")
    user.click((420, 300))
    assert user.scene is scene and viewer.position_of(scene, scene.landmarks[0].anchor)[2] == 1.5


def test_what_a_script_changes_during_a_reload_is_kept(sheet):
    user = User(scene := viewer.load(sheet))
    sheet.write_text(sheet_text(z=1.5))
    reloading.reload(user.editor)
    scene[0].transform = translation((0, 0, 1))
    user.wait()
    assert scene.bounds[1, 2] == 2.5
