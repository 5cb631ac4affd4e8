import json
import shutil

import pytest

from tests.window.desktop import Desktop


@pytest.fixture
def make_desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("the real window is tested on Xvfb, through xdotool")
    return Desktop


@pytest.fixture
def desktop(make_desktop):
    with make_desktop() as made:
        yield made


@pytest.fixture
def crates(tmp_path):
    """Two dark boxes, one behind the other, seen face-on at 100 pixels to the unit in a 600-pixel window."""
    path = tmp_path / "crates.json"
    objects = [
        {"name": "front", "shape": "box", "size": [2, 2, 2], "color": "#305070"},
        {"name": "back", "shape": "box", "size": [1, 1, 1], "position": [0, 0, -3], "color": "#305070"},
    ]
    camera = {"eye": [0, 0, 10], "target": [0, 0, 0], "ortho_height": 6}
    path.write_text(json.dumps({"version": 1, "camera": camera, "objects": objects}))
    return path
