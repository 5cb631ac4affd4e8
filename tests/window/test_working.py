import csv
import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import viewer
from viewer.scene.annotations.anchoring import position_of

SMALL = ("--size", 800, 600, "--print-picks")


def copied_rows(window, count):
    def rows():
        window.keys("ctrl+shift+c")
        found = list(csv.DictReader(io.StringIO(window.clipboard)))
        return len(found) == count and found

    return window.wait(rows, f"{count} selected rows", patience=60)


def test_a_box_takes_what_is_visible_or_all_through(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(150, 500)
    window.keys("2", "b")
    window.drag((530, 170), (400, 300), (270, 430))
    assert {row["object"] for row in copied_rows(window, 1)} == {"front"}
    window.keys("t")
    window.settled_picture()
    window.drag((530, 170), (400, 300), (270, 430))
    assert {row["object"] for row in copied_rows(window, 12)} == {"front", "back"}


def test_tab_steps_to_what_lies_behind_and_esc_never_quits(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(410, 280)
    window.keys("Tab", "Tab", "c")
    assert json.loads(window.wait(lambda: window.clipboard, "the hit"))["object"] == "back"
    window.keys("Escape", "Escape", "Escape")
    assert window.pick(410, 280)["object"] == "front"


def test_a_gizmo_drag_moves_along_its_axis_and_is_one_undo_step(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(350, 350)
    window.keys("g")
    window.settled_picture()
    window.drag((450, 300), (460, 310), (480, 320), pause=0.3)
    window.wait_for_title("*")
    window.keys("ctrl+s")
    window.wait(lambda: "*" not in window.title, "the save")
    offset = viewer.load(crates)["front"].transform[:3, 3]
    assert offset[0] == pytest.approx(0.3, abs=0.02)
    assert offset[1:].tolist() == [0, 0]

    window.keys("ctrl+z")
    assert window.pick(310, 390)["local_point"] == pytest.approx([-0.895, -0.905, 1])


def test_tab_leads_through_the_typed_amounts_and_no_digit_is_lost(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(350, 350)
    window.keys("g")
    window.settled_picture()
    window.click(200, 93)
    window.settled_picture()
    window.type("0,5\t12\t-3")
    window.keys("Return")
    window.wait_for_title("*")
    window.settled_picture()
    window.keys("ctrl+s")
    window.wait(lambda: "*" not in window.title, "the save")
    assert viewer.load(crates)["front"].transform[:3, 3].tolist() == [0.5, 12, -3]


def test_closing_asks_first_and_a_kill_loses_nothing(desktop, crates, own_state_folder):
    window = desktop.open(crates, *SMALL)
    window.keys("p")
    point = window.pick(350, 340)["point"]
    window.wait_for_title("*")
    window.keys("ctrl+q")
    window.settled_picture()
    window.keys("Escape")
    window.wait(lambda: list(own_state_folder.glob("unsaved/*.origin")), "the copy")
    assert window.process.poll() is None
    window.kill()
    assert viewer.load(crates).landmarks == ()

    window = desktop.open(*SMALL)
    window.settled_picture()
    window.keys("Return")
    window.wait_for_title("crates.json *")
    window.keys("ctrl+s")
    window.wait(lambda: "*" not in window.title, "the save")
    assert window.quit() == 0

    scene = viewer.load(crates)
    assert [list(position_of(scene, each.anchor)) for each in scene.landmarks] == [point]
    assert list(own_state_folder.glob("unsaved/*")) == []


def test_a_changed_file_reloads_under_the_same_camera(desktop, tmp_path):
    path = tmp_path / "sheet.obj"
    text = "v -2 -2 {0}\nv 2 -2 {0}\nv 0 2 {0}\nf 1 2 3\n"
    path.write_text(text.format(0))
    window = desktop.open(path, *SMALL, "--eye", 0, 0, 9, "--target", 0, 0, 0, "--ortho-height", 6)
    before = window.pick(400, 300)["point"]
    path.write_text(text.format(0.5))
    after = window.wait(lambda: (point := window.pick(400, 300)["point"])[2] and point, "the reload")
    assert after == pytest.approx([*before[:2], 0.5])


def test_a_screenshot_holds_the_view_and_its_marks_but_no_panels(desktop, crates):
    for program in ("zenity", "kdialog", "matedialog", "qarma"):
        if shutil.which(program):
            pytest.skip("the system's own dialog would open")
    window = desktop.open(crates, *SMALL)
    window.pick(350, 350)
    window.keys("F12")
    window.settled_picture()
    window.type("shot")
    window.keys("Return")
    window.wait(crates.with_name("shot.png").exists, "the screenshot")
    picture = np.array(Image.open(crates.with_name("shot.png")))
    assert picture.shape == (600, 800, 3)
    assert picture[350, 350].min() > 235, "the marker"
    assert picture[:150].max() < 120, "no text of the menus or the readout"


def test_a_broken_file_on_the_command_line_ends_in_one_line(desktop, tmp_path):
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 77\n")
    command = [sys.executable, "-m", "viewer", tmp_path / "bad.obj"]
    done = subprocess.run(command, env=desktop.environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "bad.obj, line 2" in done.stderr


SCRIPT = """
import sys, viewer
scene = viewer.load(sys.argv[1])
def fail(hit):
    print(hit.object, flush=True)
    raise RuntimeError("the caller's fault")
for _ in range(2):
    selected = viewer.show(scene, size=(800, 600), on_pick=fail)
    picture = viewer.render(scene, selected.camera, (40, 30))
    print([each.name for each in selected.objects], picture.shape, flush=True)
"""


def test_show_runs_twice_returns_the_selection_and_outlives_a_failing_callback(desktop, crates):
    window = desktop.open(crates, program=(sys.executable, "-c", SCRIPT))
    for keys, expected in (((), "front"), (("Tab", "Tab"), "back")):
        window.find()
        window.click(410, 280)
        assert window.next_line() == "front"
        assert np.ptp(window.settled_picture()) > 200
        window.keys(*keys, "ctrl+q")
        assert window.next_line() == f"['{expected}'] (30, 40, 3)"
    assert window.process.wait(60) == 0
    assert window.errors.count("RuntimeError: the caller's fault") == 2
