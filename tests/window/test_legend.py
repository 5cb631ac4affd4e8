import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import viewer
from viewer.cli import main

VIEW = ("--size", 800, 600, "--eye", 0, 0, 10, "--target", 0, 0, 0, "--ortho-height", 6)
"""100 pixels to the unit."""


@pytest.fixture
def bar(tmp_path):
    """Twenty squares from x = -1 to 1. The heat runs from 0 to 100, and the zone is 1 on the left."""
    rows = [f"{x / 10 - 1} {y} 0 {5 * x}" for x in range(21) for y in (-2, 0)]
    faces = [f"4 {2 * x} {2 * x + 2} {2 * x + 3} {2 * x + 1} {1 + (x >= 10)}" for x in range(20)]
    properties = "".join(f"property double {name}\n" for name in ("x", "y", "z", "heat"))
    (path := tmp_path / "bar.ply").write_text(
        f"ply\nformat ascii 1.0\nelement vertex 42\n{properties}element face 20\n"
        "property list uchar int vertex_indices\nproperty uchar zone\nend_header\n" + "\n".join(rows + faces)
    )
    return path


def hue_of(color):
    return np.divide(color, np.linalg.norm(color))


def test_typed_limits_change_the_colours_and_a_marked_range_hides(desktop, bar):
    window, scene = desktop.open(bar, *VIEW, "--print-picks"), viewer.load(bar)
    heat = window.pick(450, 450)["data"]["heat"]
    assert heat == pytest.approx(75.25)
    window.keys("Escape")
    window.settled_picture()
    window.click(220, 170)
    window.type("300")
    window.keys("Return")
    scene.color_by("heat", limits=(0, 300))
    assert hue_of(window.settled_picture()[450, 450]) == pytest.approx(
        hue_of(scene.legend.colors_of(heat)), abs=0.03
    )

    window.drag((100, 110), (110, 110), (130, 110), pause=0.2)  # From a heat of 52 to one of 93.
    window.settled_picture()
    window.click(172, 252)  # Hide
    window.settled_picture()
    assert window.pick(450, 450) is None and window.pick(350, 450)["data"]["zone"] == 1

    window.keys("j")
    window.settled_picture()
    window.click(70, 97)  # The eye of the first class.
    window.settled_picture()
    assert window.pick(350, 450) is None and window.pick(450, 450)["data"]["zone"] == 2
    assert window.quit() == 0 and not window.errors


def test_the_command_line_lists_draws_and_hides_fields(bar, tmp_path, capsys):
    def run(*words, status=0):
        assert main([str(word) for word in words]) == status
        return capsys.readouterr()[status]

    fields = json.loads(run("info", bar, "--json"))["fields"]
    assert [(each["name"], each["on"], each["type"], each["range"]) for each in fields] == [
        ("heat", "vertex", "float64", [0, 100]),
        ("zone", "face", "uint8", [1, 2]),
    ]
    assert "heat: 0 to 100" in run("info", bar)
    run("render", bar, "-o", tmp_path / "a.png", *VIEW, "--color-by", "ZONE")
    (scene := viewer.load(bar)).color_by("zone")
    picture = np.array(Image.open(tmp_path / "a.png"))
    for zone, x in ((1, 350), (2, 450)):
        color = scene.legend.colors_of(zone)
        assert hue_of(picture[450, x]) == pytest.approx(hue_of(color), abs=0.03)
        assert (picture[:100, :200] == color).all(axis=2).sum() > 20  # Its swatch.
    assert run("pick", bar, "--pixel", 450, 450, *VIEW, "--hide", 70, "inf") == "null\n"
    assert "choose from heat, zone" in run("render", bar, "-o", "b.png", "--color-by", "cold", status=1)


def test_a_mistyped_field_ends_the_window_with_one_line(desktop, bar):
    command = [sys.executable, "-m", "viewer", bar, "--color-by", "cold"]
    ended = subprocess.run(command, env=desktop.environment, capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1 and ended.stderr.count("\n") == 1 and "choose from heat" in ended.stderr
