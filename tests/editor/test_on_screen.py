"""A click meets what was drawn, whatever a script has done since."""

import time

import numpy as np
import pytest

import viewer
from tests.editor.replay import User, crates
from viewer.editor.scripting.on_screen import DrawnScene
from viewer.geometry.transforms import translation
from viewer.scene.shapes.primitives import box


@pytest.fixture
def user():
    user = User(crates())
    user.editor.document.from_caller = True
    return user


def draw(user):
    user.editor.pointer.drawn = DrawnScene.of(user.scene, user.editor.pointer.drawn)


def shift(part, offset):
    part.shape = part.shape.with_vertices(part.shape.vertices + offset)


@pytest.mark.parametrize(
    "change",
    [
        lambda user: shift(user.scene[0], (0, 5, 1)),
        lambda user: setattr(user.scene[0], "transform", translation((0, 5, 0))),
        lambda user: setattr(user.scene[0], "shape", viewer.Sphere(3)),
        lambda user: user.scene.add(box((4, 4, 4))),
        lambda user: user.scene.remove(0),
        lambda user: setattr(user.view, "camera", viewer.Camera((10, 0, 0), (0, 0, 0))),
    ],
    ids=["vertices", "transform", "another shape", "added", "removed", "camera"],
)
def test_listeners_hear_of_the_surface_that_was_drawn(user, change):
    draw(user)
    change(user)
    user.click((420, 310))
    (hit,) = user.picks
    assert hit.object == "front" and np.allclose(hit.point, (0.205, -0.105, 1)) and not user.problems


def test_that_holds_among_many_objects(user):
    user.scene.add_many([box((1, 1, 1))] * 6000, ["far"] * 6000, [translation((9, 9, 9))] * 6000)
    user.wait()
    draw(user)
    shift(user.scene[0], (0, 0, 1))
    user.click((420, 310))
    assert user.picks[0].point[2] == 1


def test_a_landmark_snaps_to_the_drawn_corner_and_follows_it(user):
    user.keys("P")
    draw(user)
    shift(user.scene[0], (0, 1.5, 0))
    user.click((497, 203))
    assert list(user.landmarks.values()) == [(1, 2.5, 1)]


def test_landmarks_that_a_listener_places_are_no_unsaved_work(user):
    def mark(hit):
        user.scene.landmarks = [*user.scene.landmarks, viewer.Landmark("a", viewer.anchor_of(hit))]

    user.view.on_pick(mark)
    user.click((420, 310))
    shift(user.scene[0], (0, 0, 1))
    user.wait()
    assert len(user.scene.landmarks) == 1 and not user.editor.document.unsaved


def test_a_mesh_counts_as_deforming_from_its_second_shape_until_it_rests(user, monkeypatch):
    deforming, now = user.editor.workspace.deforming, time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now)
    for is_deforming in (False, True):
        shift(user.scene[0], (0, 0, 1))
        user.wait()
        assert (0 in deforming) == is_deforming and 1 not in deforming
    now += 1
    assert deforming.is_over
    user.wait()
    assert not deforming
