"""What takes long on a large mesh is done in jobs, and never in the thread that draws."""

import threading

import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import scene_of
from tests.editor.replay import User
from viewer.editor.features import solids
from viewer.scene.solids import solid


@pytest.fixture
def built_in_a_frame(monkeypatch):
    """For each solid that is found, whether that held up a frame."""
    found, closed_shells = [], solid.closed_shells

    def noted(vertices, *arguments):
        if len(vertices) > 100:
            found.append(threading.current_thread() is threading.main_thread())
        return closed_shells(vertices, *arguments)

    monkeypatch.setattr(solids, "_MOST_IN_A_FRAME", 100)
    monkeypatch.setattr(solid, "closed_shells", noted)
    return found


def ball():
    return scene_of(viewer.Mesh(*bumpy_sphere(2000)))


def test_the_first_section(built_in_a_frame):
    user = User(ball())
    user.choose("section_along_z")
    user.click((400, 300))
    assert user.picks[-1].kind == "cap"
    assert built_in_a_frame == [False]


def test_the_first_distance(built_in_a_frame):
    user = User(ball())
    user.choose("measure_distance")
    user.click((395, 300))
    user.click((405, 300))
    user.editor.tools.measure.readings()
    user.wait()
    assert user.editor.tools.measure.readings()[0].values["distance"] > 0.05
    assert built_in_a_frame == [False]


def test_a_scene_that_opens_or_reloads_with_a_section(built_in_a_frame, tmp_path):
    scene = ball()
    scene.sections = [viewer.Section((0, 0, 0), (0, 0, 1))]
    viewer.save(scene, tmp_path / "cut.json")
    user = User.opening(tmp_path / "cut.json")
    assert solids.solids_are_quick(user.scene)
    user.keys("F5")
    user.click((400, 300))
    assert user.picks[-1].kind == "cap"
    assert built_in_a_frame == [False, False]
