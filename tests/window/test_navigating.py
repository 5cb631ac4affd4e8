import sys

import pytest

# As on macOS and Windows during a resize, GLFW's wait does not return.
BLOCKED_WAIT = """
import sys, viewer
from viewer.app.desktop.shared_glfw import glfw

def never_return(*_):
    print("blocked", flush=True)
    while True:
        glfw.wait_events()

window = viewer.Window(sys.argv[1], size=(800, 600))

@window.on_pick
def block(hit):
    glfw.wait_events_timeout = glfw.poll_events = never_return

window.run()
"""


def test_the_picture_follows_a_resize_while_glfw_keeps_waiting(desktop, crates):
    window = desktop.open(crates, program=(sys.executable, "-c", BLOCKED_WAIT))
    window.click(400, 500)
    assert window.next_line() == "blocked"
    for width, height in ((1500, 900), (1900, 700)):
        window.xdotool("windowsize", window.id, width, height)

        def box_is_in_the_middle(width=width, height=height):
            picture = window.picture().astype(int)
            if picture.shape[:2] != (height, width):
                return False
            _, green, blue = picture[height // 2 + 30, width // 2 + 30]
            return blue > 80 and blue > green + 15

        window.wait(box_is_in_the_middle, "a picture of the new size", 30)
    assert window.errors == ""


def test_flying_scrolling_sideways_and_quitting_with_a_click_unanswered(desktop, crates):
    window = desktop.open(crates, "--size", 800, 600, "--print-picks")
    assert window.pick(400, 300)["point"][0] == pytest.approx(0.005)
    window.xdotool("click", 6)
    assert window.pick(400, 300)["point"][0] == pytest.approx(-0.195)
    window.xdotool("keydown", "shift", "click", 4, "keyup", "shift")
    assert window.pick(400, 300)["point"][1] == pytest.approx(0.195)
    window.keys("shift+y")
    start = window.pick(400, 300)["distance"]
    window.xdotool("keydown", "w")
    window.wait(lambda: (hit := window.pick(400, 300)) is None or hit["distance"] < start - 1, "the flight")
    window.xdotool("keyup", "w")
    window.kill()

    window = desktop.open(crates, "--size", 800, 600, "--print-picks")
    window.click(400, 300)
    assert window.quit() == 0
    assert '"front"' in window.next_line()
