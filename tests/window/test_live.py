import json
import os
import pty
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from tests.window.desktop import until

SHEET = """
import json, sys, threading, time
import numpy as np
import viewer
mesh = viewer.Mesh([[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]], [[0, 1, 2], [0, 2, 3]])
camera, size = viewer.Camera((0, 0, 10), (0, 0, 0), ortho_height=6), (800, 600)
def say(*facts): print(json.dumps(facts))
"""


@pytest.fixture
def script(desktop, tmp_path):
    def run(text):
        (tmp_path / "script.py").write_text(SHEET + textwrap.dedent(text))
        return desktop.open(tmp_path / "script.py", program=(sys.executable, "-u"))

    return run


def heard(window):
    return json.loads(window.next_line())


def test_a_script_hears_keys_controls_and_selections_and_is_no_unsaved_work(script):
    window = script("""
        with viewer.Window(mesh, camera, size) as window:
            window.on_select(lambda selected: say("selected", selected.faces.tolist()))
            window.bind("space", lambda: window.select(0, faces=[1]))
            window.bind("F2", lambda: 1 / 0)
            marks = [viewer.Landmark("a", viewer.Anchor((0, 0, 0)))]
            window.add_button("Mark", lambda: setattr(window.scene, "landmarks", marks) or say("marked"))
            window.add_slider("Steps", 0, 10, on_change=say)
            window.draw_lines("path", [(-1, -1, 0), (-1, -2, 0)], "#00ff00", width=5)
            say([hit.face for hit in window.ask_for_points(2, "Two corners")])
            while window.step():
                pass
        say(window.closed, len(window.scene.landmarks))
    """)
    window.click(500, 300)
    window.click(150, 500)
    window.click(320, 260)
    until(lambda: heard(window) == [[0, 1]], "the points")
    assert window.settled_picture()[480, 300].tolist() == [0, 255, 0]
    window.keys("F2", "space")
    until(lambda: heard(window) == ["selected", [1]], "the selection")
    window.click(170, 74)
    assert heard(window) == ["marked"]
    window.click(172, 122)
    assert heard(window) == [5]
    assert window.quit() == 0 and heard(window) == [True, 1]


def test_a_script_hears_what_the_pointer_passes_over(script):
    window = script("""
        with viewer.Window(mesh, camera, size) as window:
            window.on_hover(lambda hit: say(hit and hit.face))
            while window.step():
                pass
    """)
    for pixel, face in (((550, 400), 0), ((250, 200), 1), ((700, 300), None)):
        window.move(*pixel)
        until(lambda face=face: heard(window) == [face], f"face {face}")


def test_a_click_meets_the_surface_that_was_drawn(script):
    window = script("""
        with viewer.Window(mesh, camera, size, on_pick=lambda hit: say(hit.point[2])) as window:
            part, picks = window.scene[0], []
            window.on_pick(picks.append)
            while not picks:
                window.step()
            for _ in range(10):
                window.step()
            part.shape = mesh.with_vertices(mesh.vertices + (0, 0, 1))
            say("moved")
            time.sleep(3)
            while window.step():
                pass
    """)
    assert window.pick(450, 350) == [0] and heard(window) == ["moved"]
    assert window.pick(450, 350) == [0]
    window.settled_picture()
    assert window.pick(450, 350) == [1]


def test_another_threads_change_appears_with_no_input(script):
    window = script("""
        window = viewer.Window(mesh, camera, size)
        threading.Timer(2, setattr, (window.scene[0], "color", "red")).start()
        window.run()
    """)
    window.wait(lambda: (pixel := window.picture()[350, 450])[0] > 150 and pixel[1] < 80, "a red sheet")
    assert window.quit() == 0 and not window.errors


def test_it_lives_between_ipythons_prompts(desktop, tmp_path):
    pytest.importorskip("IPython")
    (tmp_path / "start.py").write_text(SHEET)
    keyboard, terminal = pty.openpty()
    environment = desktop.environment | {"TERM": "xterm", "IPYTHONDIR": str(tmp_path)}
    command = [sys.executable, "-m", "IPython", "-i", tmp_path / "start.py"]
    with subprocess.Popen(
        command, stdin=terminal, stdout=terminal, stderr=terminal, env=environment, cwd=tmp_path
    ) as shell:
        try:
            os.write(keyboard, b"w = viewer.Window(mesh, on_pick=lambda hit: open(hit.kind, 'w').close())\r")
            found = until(lambda: desktop.run("xdotool", "search", "--name", " - pickview$"), "the window")
            desktop.run("xdotool", "mousemove", "--window", found, 640, 360, "click", 1)
            until((tmp_path / "triangle").exists, "the click")
        finally:
            shell.kill()
    os.close(keyboard), os.close(terminal)


def test_the_window_honours_an_opencv_camera_to_the_pixel(script):
    k = np.array([[520.0, 0, 431.5], [0, 470.0, 268.0], [0, 0, 1]])
    window = script(f"""
        pose = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 8]]
        camera = viewer.Camera.from_intrinsics({k.tolist()}, pose, size)
        with viewer.Window(mesh, camera, size, on_pick=lambda hit: hit and say(*hit.point)) as window:
            window.scene[0].color = "red"
            window.run()
    """)
    window.move(700, 560)
    picture = window.wait(lambda: (found := window.picture())[268, 431, 0] > 150 and [found], "the sheet")[0]
    across, down = (
        np.flatnonzero(picture[268, 200:, 0] > 110) + 200,
        np.flatnonzero(picture[60:500, 431, 0] > 110),
    )
    # The corners at -2 and 2 project to u = 301.5 and 561.5, and to v = 150.5 and 385.5.
    assert np.allclose([*across[[0, -1]], *down[[0, -1]] + 60], [302, 561, 151, 385], atol=1)
    assert np.allclose(window.pick(350, 320), 8 * np.linalg.inv(k) @ (350, 320, 1) * (1, -1, 0))
