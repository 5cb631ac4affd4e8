"""What takes long on a large scene is done in jobs, and never in the thread that draws."""

import threading

import numpy as np
import pytest

import viewer
from tests.benchmarks.inputs import bumpy_sphere
from tests.drawing.pictures import scene_of
from tests.editor.replay import User
from viewer.editor.features import solids
from viewer.editor.files import reloading
from viewer.geometry.transforms import rotation, translation
from viewer.picking.acceleration.accelerator import Accelerator
from viewer.scene.objects.paths import Paths
from viewer.scene.selection import Selection
from viewer.scene.shapes.primitives import box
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


def crowd(count):
    """A crate on the axis, and many more far to the side, all under one turned group."""
    scene, places = viewer.Scene(), np.tile(np.eye(4), (count, 1, 1))
    places[1:, :3, 3] = np.random.default_rng(0).uniform(50, 90, (count - 1, 3))
    scene.add(None, "group", rotation((0, 0, 1), 90))
    scene.add_many([box()] * count, ["crate"] * count, places, parents=0)
    return scene


def test_the_picker_follows_a_move_of_very_many_objects_in_a_job(monkeypatch):
    user, in_a_frame, build = User(crowd(21_000)), [], Accelerator._build_tlas

    def noted(accelerator):
        in_a_frame.append(threading.current_thread() is threading.main_thread())
        build(accelerator)

    user.click((400, 300))
    monkeypatch.setattr(Accelerator, "_build_tlas", noted)
    before = user.scene.world_from_object.copy()
    user.scene.selection = Selection.of("object", np.arange(1, 21_001))
    user.editor.tools.move.preview_move((2, 0, 0))
    user.editor.pointer.move((600, 300))
    assert user.controller.overlay.hover().hit is None
    user.controller.overlay.overlay_shapes()
    assert in_a_frame == []
    user.editor.history.commit()
    user.controller.overlay.hover()
    user.wait()
    assert user.controller.overlay.hover().hit.object_id == 1
    assert in_a_frame == [False]
    np.testing.assert_allclose(
        user.scene.world_from_object[1:], translation((2, 0, 0)) @ before[1:], atol=1e-12
    )
    np.testing.assert_allclose(user.scene.boxes[1:].mean(axis=1), before[1:, :3, 3] + (2, 0, 0), atol=1e-12)


def test_descendants_are_found_among_very_many_objects():
    scene = crowd(3000)
    assert sorted(scene.with_descendants(np.arange(2000))) == list(range(3001))
    assert scene.with_descendants(np.arange(2000, 0, -1)).tolist() == list(range(2000, 0, -1))


def test_a_reload_makes_the_paths_in_its_job(monkeypatch, tmp_path):
    viewer.save(crowd(3), tmp_path / "crowd.json")
    user, in_a_frame, catch_up = User.opening(tmp_path / "crowd.json"), [], Paths.catch_up

    def noted(*arguments):
        in_a_frame.append(threading.current_thread() is threading.main_thread())
        catch_up(*arguments)

    monkeypatch.setattr(Paths, "catch_up", noted)
    reloading.reload(user.editor, then=lambda: user.scene.paths)
    user.wait()
    assert user.scene.paths == ["group", "group/crate", "group/crate[2]", "group/crate[3]"]
    assert in_a_frame and not any(in_a_frame)
