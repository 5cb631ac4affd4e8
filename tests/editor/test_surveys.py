import numpy as np

import viewer
from tests.editor.replay import User
from tests.ui.harness import panels_of
from viewer.editor.overlay.values import data_rows
from viewer.editor.surveys import classes


def survey():
    data = {"return_number": [1] * 4, "withheld": [0] * 4, "classification": np.array([2, 5, 5, 6], np.uint8)}
    scene = viewer.Scene()
    scene.add(viewer.Mesh([(x, 0, 0) for x in range(4)], vertex_data=data))
    return scene


def hidden(user):
    return [each.number for each in classes.classes_of(user.scene) if each.is_hidden]


def test_a_class_stays_hidden_under_any_colours_until_it_is_shown_or_undone():
    user = User(survey())
    user.click(user.pixel_of(1, 0, 0))
    rows = [[name for name, _ in data_rows(user.scene, user.editor.hit, each)] for each in (False, True)]
    assert rows == [["classification", "return_number"], ["withheld"]]
    assert data_rows(user.scene, user.editor.hit)[0][1] == "5 high vegetation"
    user.choose("hide_class")
    user.scene.color_by("z")
    assert hidden(user) == [5] and user.scene.hidden_elements(0).tolist() == [False, True, True, False]
    classes.isolate(user.editor, 6)
    classes.set_hidden(user.editor, 5, False)
    assert hidden(user) == [2]
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert hidden(user) == [5]


def test_one_click_on_an_eye_hides_its_class():
    user = User(survey())
    with panels_of(user) as panels:
        panels.frames()
        left, top, _, _ = next(each for name, each in panels.rectangles.items() if "Classes" in name)
        panels.click(left + 17, top + 38)
    assert hidden(user) == [2] and user.problems == []
