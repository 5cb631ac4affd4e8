import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from viewer.resources import DEMO

SMALL = ("--size", 800, 600, "--print-picks")


def pickview(*arguments):
    command = [sys.executable, "-m", "viewer", *map(str, arguments)]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def marker_centre(picture, x, y):
    """The middle of the white dot near a pixel."""
    rows, columns = np.nonzero(picture[y - 5 : y + 6, x - 5 : x + 6].min(axis=2) > 235)
    assert len(rows) > 4, "no marker is near"
    return x - 5 + columns.mean(), y - 5 + rows.mean()


def test_a_click_gives_the_command_lines_hit_and_changes_the_picture(desktop):
    window = desktop.open("--print-picks")
    window.wait_for_title("welcome.json")
    assert window.pick(700, 60) is None
    before = window.settled_picture()

    hit = window.pick(610, 330)

    assert hit["object"] == "ball behind the hole"
    assert hit == pickview("pick", DEMO, "--pixel", 610, 330)
    after = window.settled_picture()
    assert (before[280:380, 560:660] != after[280:380, 560:660]).any(axis=2).mean() > 0.5, "no highlight"
    assert (before[40:200, 1000:1250] != after[40:200, 1000:1250]).any(axis=2).mean() > 0.9, "no readout"
    assert window.quit() == 0
    assert window.errors == ""


def test_a_click_made_at_once_is_answered_when_the_picker_is_ready(desktop, crates):
    window = desktop.open(crates, *SMALL)
    assert window.pick(420, 290)["point"] == pytest.approx([0.205, 0.095, 1])


def test_drags_and_panels_are_not_clicks(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(400, 300)
    window.settled_picture()

    window.drag((350, 350), (380, 380), (350, 350))
    window.click(700, 150)  # the readout
    window.click(400, 10)  # the menu bar
    window.click(400, 590)  # the status line

    assert window.pick(320, 220)["point"] == pytest.approx([-0.795, 0.795, 1])


def test_the_copied_command_reproduces_a_click_after_orbit_pan_zoom_and_hiding(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.pick(400, 300)
    window.keys("h", "o")
    window.drag((400, 300), (430, 320))
    window.drag((300, 450), (310, 440), button=3)
    window.xdotool("mousemove", "--window", window.id, 410, 290, "click", 4)
    hit = window.pick(410, 290)
    assert hit["object"] == "back"

    window.keys("c")
    assert json.loads(window.wait(lambda: window.clipboard, "the hit")) == hit
    window.keys("shift+c")
    window.wait(lambda: window.clipboard.startswith("pickview"), "the command")
    assert pickview(*shlex.split(window.clipboard)[1:]) == hit


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_the_marker_sits_under_the_cursor_at_any_scale_and_after_a_resize(make_desktop, crates, scale):
    with make_desktop(scale) as desktop:
        window = desktop.open(crates, "--print-picks")
        assert window.geometry[2:] == (1280 * scale, 720 * scale)
        for width, height in (window.geometry[2:], (int(1000 * scale), int(560 * scale))):
            window.xdotool("windowsize", window.id, width, height)
            x, y = width // 2 - 70, height // 2 - 20
            assert window.pick(x, y) == pickview("pick", crates, "--pixel", x, y, "--size", width, height)
            assert marker_centre(window.settled_picture(), x, y) == pytest.approx((x, y), abs=0.75)


def test_an_idle_window_does_no_work(desktop, crates):
    window = desktop.open(crates, *SMALL)
    window.keys("m")  # a click of this tool is answered once all compiling is done
    window.pick(400, 300)
    window.settled_picture()

    def ticks():
        fields = Path(f"/proc/{window.process.pid}/stat").read_text().split()
        return int(fields[13]) + int(fields[14])

    def rests():
        before = ticks()
        time.sleep(2)
        return ticks() - before <= 1

    window.wait(rests, "two seconds without work", patience=20)


def test_with_no_display_one_line_says_what_still_works(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.delenv("XDG_RUNTIME_DIR", raising=False)
    if sys.platform != "linux":
        pytest.skip("only Linux can lack a display")
    done = subprocess.run([sys.executable, "-m", "viewer"], capture_output=True, text=True)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "display" in done.stderr and "pick" in done.stderr
