"""Reprs, key names, and a widget with no kernel."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

import viewer
from viewer.app import offscreen
from viewer.app.notebook.browser_input import key_name

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 1, 2]]


def shown(thing):
    return DisplayFormatter().format(thing)[0]


def test_a_scene_shows_its_picture():
    scene = viewer.Scene()
    scene.add(viewer.Sphere(1), color="red")
    picture = np.array(Image.open(io.BytesIO(shown(scene)["image/png"])))
    assert np.array_equal(picture, viewer.render(scene, size=picture.shape[1::-1]))


def test_a_scene_that_cannot_be_drawn_shows_its_text(monkeypatch, capsys):
    monkeypatch.setattr(offscreen, "_MOST_DEVICES", 1)
    monkeypatch.setitem(offscreen._EGL, "libegl", "no such library")
    scene = viewer.Scene()
    scene.add(viewer.Sphere(1))
    assert shown(scene) == {"text/plain": "Scene(1 objects)"} and capsys.readouterr() == ("", "")


def test_a_hits_table_keeps_the_users_text_as_text():
    scene, name = viewer.Scene(), '<img src="x"> & $y$'
    scene.add(viewer.Mesh(*TRIANGLE, vertex_data={"<b>": [0.0, 4.0, 0.0]}), name)
    table = ElementTree.fromstring(shown(viewer.Picker(scene).cast((0.25, 0.5, 1), (0, 0, -1)))["text/html"])
    rows = {row[0].text: "".join(row[1].itertext()) for row in table.iter("tr")}
    assert rows["object"] == name and rows["point"] == "0.25, 0.5, 0" and rows["data['<b>']"] == "1"
    assert "uv" not in rows


@pytest.mark.parametrize(
    "key, code, name",
    [
        ("a", "KeyQ", "A"),  # French
        ("&", "Digit1", "1"),
        ("ф", "KeyA", "A"),
        ("!", "Digit1", "1"),
        ("1", "Numpad1", "1"),
        (">", "Period", "."),
        (" ", "Space", "Space"),
        ("PageUp", "PageUp", "Page Up"),
        ("F2", "F2", "F2"),
    ],
)
def test_keys_have_the_windows_names(key, code, name):
    assert key_name(key, code) == name


def test_a_widget_has_a_windows_interface_and_leaves_a_picture_in_the_file():
    view = viewer.widget(viewer.Mesh(*TRIANGLE))
    assert [name for name in dir(viewer.Window) if name[0] != "_" and not hasattr(view, name)] == []
    assert view.step() and {"image/png", "application/vnd.jupyter.widget-view+json"} < shown(view).keys()
    view.close()
    assert not view.step()


@pytest.mark.parametrize("opener", ["widget", "Window", "show"])
def test_a_size_in_the_cameras_place_is_refused(opener):
    with pytest.raises(TypeError, match="the size comes after it"):
        getattr(viewer, opener)(viewer.Sphere(1), (800, 600))
